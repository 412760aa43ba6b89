//! Each visitor's place in a course. A role on the site gives none, but for an administrator's.

mod hand_in;
mod roster;

use assize_contest::collate;
use assize_course::{Assignment, Identity, Person, Progress, Rank, Rules};
use assize_model::Viewer;
use assize_store::{Course, CourseEdit, Enrolling, Note, Role};
use axum::http::StatusCode;
use jiff::Timestamp;

pub(crate) use self::hand_in::{unwrap, wanted_files};
pub(crate) use self::roster::{Change, Plan};
use crate::Server;
use crate::contests::namesakes;
use crate::fault::{Fault, Result};
use crate::net::Caller;
use crate::problems::Draft;
use crate::submissions::Target;

/// A course as one visitor finds it at one moment.
#[derive(Debug, Clone)]
pub(crate) struct Visit {
    pub course: Course,
    /// Whose pages these are. In a preview, that is a student.
    pub person: Person,
    /// The id of the member of staff whose preview this is.
    pub previewer: Option<i64>,
    /// Those that they may know of.
    pub assignments: Vec<Assignment>,
    pub now: Timestamp,
}

impl Visit {
    pub fn is_staff(&self) -> bool {
        self.person.rank > Rank::Student
    }

    pub fn is_teacher(&self) -> bool {
        self.person.rank == Rank::Teacher
    }

    /// Whether staff are at it as themselves, even if in a preview. What they hand in counts for nothing.
    pub fn is_trying(&self) -> bool {
        self.is_staff() || self.previewer == Some(self.person.account)
    }

    /// Whether they are looking over a student's shoulder, and so may change nothing.
    pub fn is_watching(&self) -> bool {
        self.previewer.is_some() && !self.is_trying()
    }

    pub fn check_rank(&self, least: Rank) -> Result<()> {
        let refusal = format!("only this course's {}s may do this", least.name());
        (self.person.rank >= least).then_some(()).ok_or(Fault::new(StatusCode::FORBIDDEN, refusal))
    }

    pub fn assignment(&self, key: &str) -> Result<&Assignment> {
        self.assignments.iter().find(|one| one.key == key).ok_or(Fault::missing("assignment"))
    }

    /// Which tests they are told of.
    pub fn viewer(&self, progress: &Progress<'_>) -> Viewer {
        if self.is_staff() { Viewer::STAFF } else { progress.viewer() }
    }

    /// What the addresses of the course's own pages start with.
    pub fn home(&self) -> String {
        format!("/courses/{}", self.course.slug)
    }

    /// The same, within any preview.
    pub fn root(&self) -> String {
        match self.previewer {
            Some(_) => format!("{}/as/{}", self.home(), self.person.account),
            None => self.home(),
        }
    }
}

impl Caller {
    fn as_person(&self, rank: Rank) -> Person {
        let identity = Identity { name: self.name.clone(), ..Identity::default() };
        Person { account: self.id, login: self.name.clone(), rank, identity }
    }
}

impl Server {
    /// `preview` is the id of a student whom staff would see it as, or their own.
    pub(crate) async fn visit(
        &self,
        caller: &Caller,
        slug: &str,
        preview: Option<&str>,
    ) -> Result<Visit> {
        let (now, missing) = (crate::now(), || Fault::missing("course"));
        let course = self.store.course(caller.id, slug).await?.ok_or_else(missing)?;
        let person = match (self.store.person(course.id, caller.id).await?, caller.role) {
            (Some(own), Role::Admin) => Person { rank: Rank::Teacher, ..own },
            (None, Role::Admin) => caller.as_person(Rank::Teacher),
            (own, _) => own.ok_or_else(missing)?,
        };
        let assignments = self.store.assignments(course.id).await?;
        let mut visit = Visit { course, person, previewer: None, assignments, now };
        if let Some(id) = preview {
            visit.check_rank(Rank::Assistant)?;
            match id.parse().unwrap_or(0) {
                id if id == caller.id => visit.person.rank = Rank::Student,
                id => visit.person = self.student(&visit, id).await?,
            }
            visit.previewer = Some(caller.id);
        }
        let (is_staff, is_trying) = (visit.is_staff(), visit.is_trying());
        visit
            .assignments
            .retain(|one| is_staff || one.is_released(now) || is_trying && one.version.is_some());
        Ok(visit)
    }

    /// All of a course's, by name.
    pub(crate) async fn people(&self, visit: &Visit) -> Result<Vec<Person>> {
        let mut all = self.store.people(visit.course.id).await?;
        all.sort_by(|a, b| {
            collate(&a.identity.name, &b.identity.name).then(a.account.cmp(&b.account))
        });
        Ok(all)
    }

    /// Those of them who get grades.
    pub(crate) async fn students(&self, visit: &Visit) -> Result<Vec<Person>> {
        let mut all = self.people(visit).await?;
        all.retain(|one| one.rank == Rank::Student);
        Ok(all)
    }

    pub(crate) async fn student(&self, visit: &Visit, account: i64) -> Result<Person> {
        let found = self.store.person(visit.course.id, account).await?;
        found.filter(|one| one.rank == Rank::Student).ok_or(Fault::missing("student"))
    }

    /// Where attempts are limited, runs on the visible tests would get round that, unless those are mere samples.
    pub(crate) async fn assignment_target(&self, assignment: &Assignment) -> Result<Target> {
        let target = self.target_at(assignment.version, assignment.rules.languages.clone()).await?;
        let are_samples = || {
            let tests = Viewer::PARTICIPANT.tests(&target.problem.definition);
            tests.iter().all(|test| test.name.starts_with("sample/"))
        };
        Ok(Target {
            offers_samples: assignment.rules.attempts.is_none() || are_samples(),
            ..target
        })
    }

    /// The jury may, and so may whoever teaches one already.
    pub(crate) async fn may_add_course(&self, caller: &Caller) -> Result<bool> {
        let own = self.store.courses(caller.id, false).await?;
        Ok(caller.is_staff() || own.iter().any(|course| course.rank == Some(Rank::Teacher)))
    }

    /// Makes one that the caller teaches, and returns its slug.
    pub(crate) async fn add_course(&self, caller: &Caller, name: &str) -> Result<String> {
        let Person { login, rank, identity, .. } = caller.as_person(Rank::Teacher);
        let teacher = Enrolling { login, hash: None, is_own_wish: false, rank, identity };
        for slug in namesakes(&assize_contest::key_of(name)) {
            if self.store.course(caller.id, &slug).await?.is_none() {
                let note = Note { account: &caller.name, text: "Made the course" };
                self.store.add_course(&slug, name, note, vec![CourseEdit::Enrol(teacher)]).await?;
                return Ok(slug);
            }
        }
        Err(Fault::conflict("every id is taken"))
    }

    /// Stores a problem as the course's own, and returns its version's id and the edit that sets it to the class.
    pub(crate) async fn assign(
        &self,
        course: i64,
        key: String,
        mut draft: Draft,
        rules: Rules,
    ) -> Result<(i64, CourseEdit)> {
        // No other problem's id has a slash.
        let slug = format!("{course}/{}", assize_store::secret());
        draft.course = Some(course);
        let version = draft.add(&self.store, &slug, None).await?;
        Ok((version.id, CourseEdit::Assign(key, version.problem_id, rules)))
    }
}
