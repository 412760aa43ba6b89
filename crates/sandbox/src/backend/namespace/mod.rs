//! Isolation by namespaces.
//!
//! A launcher lives in namespaces of its own (see [`home`]), and lends its empty network to one run
//! after another. Each run gets new PID and IPC namespaces, and a copy of a mount [`template`] with a
//! new scratch folder and `/proc`.
//!
//! The run's PID 1 only sleeps: killing it kills the run. The program is PID 2, so that signals work
//! as usual, but it is the launcher's own child, so that its exit is seen without a go-between.

mod home;
mod identity;
mod template;

use std::os::fd::BorrowedFd;
use std::rc::Rc;

use rustix::thread::UnshareFlags;

use self::home::Home;
use self::template::Template;
use super::recent::Recent;
use super::{Isolation, Site, Walls};
use crate::error::{Result, Step};
use crate::sys;
use crate::wire::{Job, Setup};

pub(super) struct Namespaces {
    home: Home,
    sampled: bool,
    templates: Recent<Template>,
}

impl Namespaces {
    pub fn enter(setup: &Setup) -> Result<Self> {
        let home = Home::enter(setup.host_network)?;
        sys::seccomp::check_allowed(true).step("listen to a seccomp filter")?;
        let sampled = setup.is_sampled();
        Ok(Self { home, sampled, templates: Recent::new() })
    }
}

impl Isolation for Namespaces {
    fn leave_last_site(&mut self) -> Result<()> {
        self.home.come_back()
    }

    fn prepare(&mut self, job: &Job, _: BorrowedFd<'_>) -> Result<Site> {
        let identity = self.home.identity;
        let build = || Template::build(&job.files, self.sampled, &self.home);
        let template = self.templates.get(&job.files, build)?;
        let scratch = template.enter_copy(job.limits.scratch + job.gift_bytes, identity)?;
        sys::process::unshare(UnshareFlags::NEWIPC).step("make an IPC namespace")?;
        let (init, tasks_of_our_own) = (self.home.start_init()?, identity.tasks_of_our_own());
        Ok(Site {
            walls: Walls::Namespaces { init, tasks_of_our_own },
            layout: Rc::clone(&template.layout),
            scratch,
            identity: identity.to_assume(),
        })
    }
}
