//! A course to look at: numbered students hand in the examples' own solutions.

use std::sync::Arc;
use std::time::Duration;

use assize_course::{Identity, Rank, Rules};
use assize_store::{CourseEdit, Enrolling, Note};

use super::Exhibit;
use crate::Server;
use crate::fault::Result;
use crate::net::Caller;

/// Its id, and its join code.
const KEY: &str = "demo";
const STUDENTS: usize = 12;
const DAY: Duration = Duration::from_hours(24);
const PATIENCE: Duration = Duration::from_mins(5);

impl Server {
    pub(super) async fn start_course(self: &Arc<Self>, exhibits: [Exhibit; 2]) -> Result<()> {
        let (mut edits, mut class) = (vec![CourseEdit::JoinCode(Some(KEY.to_owned()))], Vec::new());
        for number in 1..=STUDENTS {
            let student = self.add_actor(&format!("student{number:02}")).await?;
            let identity = Identity {
                name: format!("Student {number:02}"),
                section: ["Morning", "Afternoon"][number % 2].to_owned(),
                ..Identity::default()
            };
            let (login, rank) = (student.name.clone(), Rank::Student);
            edits.push(CourseEdit::Enrol(Enrolling {
                login,
                hash: None,
                is_own_wish: true,
                rank,
                identity,
            }));
            class.push(student);
        }
        let note = Note { account: "admin", text: "Started the demonstration" };
        let (course, now) =
            (self.store.add_course(KEY, "Demo course", note, edits).await?, crate::now());
        let usual = Rules { release: Some(now), ..Rules::new("") };
        let rules = [
            Rules {
                due: Some(now + DAY * 3),
                late: Some(now + DAY * 5),
                attempts: Some(5),
                points: Some(10.0),
                ..usual.clone()
            },
            Rules {
                due: Some(now + DAY * 10),
                team_size: 2,
                points: Some(15.0),
                manual_points: 5.0,
                ..usual
            },
        ];
        for (exhibit, rules) in exhibits.into_iter().zip(rules) {
            let draft = self.read_exhibit(&exhibit).await?;
            let rules = Rules { name: draft.name.clone().unwrap_or_default(), ..rules };
            let (version, edit) = self.assign(course, exhibit.id.clone(), draft, rules).await?;
            self.store.edit_course(course, None, vec![edit]).await?;
            let (app, class) = (Arc::clone(self), class.clone());
            tokio::spawn(async move { app.work_on(version, &exhibit, &class).await });
        }
        Ok(())
    }

    /// Some hand in nothing, and some try twice. What this host cannot judge only leaves a gap.
    async fn work_on(&self, version: i64, exhibit: &Exhibit, class: &[Caller]) -> Result<()> {
        self.once_prepared(version, PATIENCE).await?;
        for (number, student) in class.iter().enumerate() {
            let visit = self.visit(student, KEY, None).await?;
            for upload in
                exhibit.solutions.iter().cycle().skip(number / 2).take([1, 2, 1, 2, 0][number % 5])
            {
                _ = self.hand_in_work(student, &visit, &exhibit.id, upload.clone(), None).await;
            }
        }
        Ok(())
    }
}
