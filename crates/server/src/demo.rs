//! A contest to look at: made-up teams hand in the example problems' own solutions, and those are really judged.

use std::fs::File;
use std::io::Seek;
use std::sync::Arc;
use std::time::Duration;

use assize_contest::{Clarification, Contest, Group, Medals, Phase, Team, key_of};
use assize_model::Upload;
use assize_store::{Edit, InContest, NewSubmission, Note, Role, Signal, Switch};

use crate::contests::placement;
use crate::fault::Result;
use crate::net::Caller;
use crate::{Server, accounts, problems};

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

/// A problem for the demonstration.
#[derive(Debug)]
pub struct Exhibit {
    /// Its id.
    pub id: String,
    /// Its package.
    pub zip: File,
    /// What the teams hand in, right or wrong. With none, it goes into the archive and not into the contest.
    pub solutions: Vec<Upload>,
}

impl Server {
    /// Opens sign-up, and starts a contest that plays itself. It is refused where there is anything to disturb.
    pub async fn start_demo(self: &Arc<Self>, exhibits: Vec<Exhibit>) -> Result<()> {
        if self.store.contest_id(KEY).await?.is_some() {
            return Ok(());
        } else if !self.store.problems(false, 0, 1).await?.is_empty()
            || self.store.accounts(0, 2).await?.iter().any(|account| account.name != "admin")
        {
            return Err(crate::Fault::conflict(
                "--demo would open sign-up on a server that is in use: give it a new folder, or none",
            ));
        }
        let (mut placed, mut solutions) = (Vec::new(), Vec::new());
        for Exhibit { id, zip: mut packed, solutions: own } in exhibits {
            let mut zip = self.store.blobs.draft()?;
            packed.rewind().and_then(|()| std::io::copy(&mut packed, &mut zip))?;
            let version =
                problems::import(&self.store, &self.languages, &id, Some(true), zip).await?;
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
        self.store.switch(Switch::SignUp, true).await?;

        // The teams share an account, so all of them together get no more turns in the queue than a visitor does.
        let account = accounts::add(
            &self.store,
            "demo-teams",
            Role::Participant,
            &accounts::random_password(),
        )
        .await?;
        let (app, player) = (
            Arc::clone(self),
            Caller { id: account.id, name: account.name, role: account.role, is_service: false },
        );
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
            let is_done = |version: &assize_store::Version| {
                version.prepared.is_some() || version.fault.is_some()
            };
            self.watch(
                PAUSE,
                |signal| matches!(signal, Signal::Problem(_)),
                || self.version(Some(*version)),
                is_done,
            )
            .await?;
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
