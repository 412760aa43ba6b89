//! A contest to look at: made-up teams hand in the example problems' own solutions, and those are really judged.

use std::sync::Arc;
use std::time::Duration;

use assize_contest::{Clarification, Contest, Group, Medals, Phase, Team, key_of};
use assize_model::Upload;
use assize_store::{Edit, InContest, NewSubmission, Note};

use super::Exhibit;
use crate::Server;
use crate::contests::placement;
use crate::fault::Result;
use crate::net::Caller;

const KEY: &str = "demo";
const TEAMS: [&str; 10] = [
    "Null Pointers",
    "Off by One",
    "Segment Trees",
    "Greedy Choice",
    "Stack Smashers",
    "Base Case",
    "Lazy Propagation",
    "Corner Cases",
    "Fast Input",
    "Dangling Else",
];
const WELCOME: &str = "Welcome. Sign up, enter this contest, and try a problem. The other teams are played by the server.";
/// How long it seems to have been running, and how many submissions that has brought.
const HEAD_START: (Duration, u32) = (Duration::from_hours(1), 40);
const PAUSE: Duration = Duration::from_secs(30);

impl Server {
    /// Fills the archive, and starts a contest that plays itself.
    pub(super) async fn start_contest(self: &Arc<Self>, exhibits: Vec<Exhibit>) -> Result<()> {
        let (mut placed, mut solutions) = (Vec::new(), Vec::new());
        for exhibit in exhibits {
            let draft = self.read_exhibit(&exhibit).await?;
            let (version, own) =
                (draft.add(&self.store, &exhibit.id, Some(true)).await?, exhibit.solutions);
            if !own.is_empty() {
                placed.push(placement(version.problem_id, &placed));
                solutions.push((version.id, own));
            }
        }
        let contest = Contest {
            start: Some(crate::now() - HEAD_START.0),
            freeze: Duration::from_hours(1),
            medals: Medals { gold: 1, silver: 1, bronze: 1 },
            is_open: true,
            ..Contest::new(KEY, "Demo contest")
        };
        let team = |(name, site): (&str, &str)| {
            let groups = vec![Group { key: key_of(site), name: site.to_owned() }];
            Edit::Team(Team { key: key_of(name), name: name.to_owned(), groups, ..Team::default() })
        };
        let welcome = Clarification {
            id: 0,
            from: None,
            to: None,
            reply_to: None,
            problem: None,
            text: WELCOME.to_owned(),
            time: crate::now(),
        };
        let teams =
            TEAMS.into_iter().zip(["North hall", "South hall"].into_iter().cycle()).map(team);
        let edits = teams.chain([Edit::Problems(placed), Edit::Say(welcome)]).collect();
        self.store
            .add_contest(
                &contest,
                Note { account: "admin", text: "Started the demonstration" },
                edits,
            )
            .await?;

        // The teams share an account, so all of them together get no more turns in the queue than a visitor does.
        let (app, player) = (Arc::clone(self), self.add_actor("demo-teams").await?);
        tokio::spawn(async move {
            app.stopping.run_until_cancelled(app.play(&player, &solutions)).await
        });
        Ok(())
    }

    /// `solutions` are by the ids of their problems' versions.
    async fn play(&self, player: &Caller, solutions: &[(i64, Vec<Upload>)]) -> Result<()> {
        for turn in 0_u32.. {
            let early = HEAD_START.0 / HEAD_START.1 * HEAD_START.1.saturating_sub(turn + 1);
            if turn >= HEAD_START.1 {
                tokio::time::sleep(PAUSE).await;
            }
            let attendance = self.attend(Some(player), KEY).await?;
            if attendance.phase() != Phase::Running {
                break;
            }
            // The lesser of two throws favours some teams and some problems, as a real contest does.
            let dice = blake3::hash(&turn.to_le_bytes());
            let throw = |first: usize, count: usize| {
                dice.as_bytes()[first..first + 2]
                    .iter()
                    .map(|&byte| usize::from(byte) * count / 256)
                    .min()
                    .unwrap_or(0)
            };
            let ((version, uploads), teams) =
                (&solutions[throw(0, solutions.len())], &attendance.snapshot.record.teams);
            let team = teams
                .iter()
                .find(|team| team.name == TEAMS[throw(2, TEAMS.len())])
                .map(|team| team.id);
            self.once_prepared(*version, PAUSE).await?;
            let new = NewSubmission {
                contest: Some(InContest { id: attendance.desk.id, team }),
                created_at: (attendance.now - early).as_millisecond(),
                ..player.practice(
                    KEY,
                    &uploads[usize::from(dice.as_bytes()[4]) % uploads.len()],
                    None,
                )
            };
            // A problem or a language that this host cannot judge only leaves a gap.
            if let Ok(target) = self.target_at(Some(*version), Vec::new()).await {
                _ = self.hand_in(player, &target, new).await;
            }
        }
        Ok(())
    }
}
