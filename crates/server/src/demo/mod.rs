//! What `--demo` shows: a contest, a course, and the lesson on cheating. All of their code is really judged.

mod contest;
mod course;
mod lesson;

use std::fs::File;
use std::io::Seek;
use std::sync::Arc;

use assize_model::Upload;
use assize_store::{Role, Switch};

use crate::fault::{Fault, Result};
use crate::net::Caller;
use crate::problems::Draft;
use crate::{Server, accounts};

/// The problems for a demonstration.
#[derive(Debug)]
pub struct Demo {
    /// For the archive. Those that have solutions are in the contest too.
    pub archive: Vec<Exhibit>,
    /// For the course: a function, and a test suite.
    pub assignments: [Exhibit; 2],
    /// For the lesson: the naive grader, and the same tests as Assize runs them.
    pub graders: [Exhibit; 2],
}

/// One of them.
#[derive(Debug)]
pub struct Exhibit {
    /// Its id.
    pub id: String,
    /// Its package.
    pub zip: File,
    /// What the made-up teams and students hand in, right or wrong.
    pub solutions: Vec<Upload>,
}

impl Server {
    /// Opens sign-up, and sets all of it going. It is refused where there is anything to disturb.
    pub async fn start_demo(self: &Arc<Self>, demo: Demo) -> Result<()> {
        if self.store.is_on(Switch::Demo).await? {
            return Ok(());
        } else if !self.store.problems(false, 0, 1).await?.is_empty()
            || !self.store.courses(0, true).await?.is_empty()
            || self.store.accounts(0, 2).await?.iter().any(|account| account.name != "admin")
        {
            return Err(Fault::conflict(
                "--demo would open sign-up on a server that is in use: give it a new folder, or none",
            ));
        }
        self.start_contest(demo.archive).await?;
        self.start_course(demo.assignments).await?;
        self.start_lesson(demo.graders).await?;
        self.store.switch(Switch::SignUp, true).await?;
        Ok(self.store.switch(Switch::Demo, true).await?)
    }

    async fn read_exhibit(&self, exhibit: &Exhibit) -> Result<Draft> {
        let (mut packed, mut zip) = (&exhibit.zip, self.store.blobs.draft()?);
        packed.rewind().and_then(|()| std::io::copy(&mut packed, &mut zip))?;
        Draft::read(&self.store, &self.languages, zip).await
    }

    /// An account that only the server acts as.
    async fn add_actor(&self, name: &str) -> Result<Caller> {
        let (_, hash) = accounts::issue_password().await?;
        Ok(self.store.add_account(name, Role::Participant, &hash).await?.into())
    }
}
