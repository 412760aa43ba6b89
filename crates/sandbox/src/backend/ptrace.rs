//! Isolation by a tracer, for kernels that have neither namespaces nor Landlock to offer.
//!
//! The filter holds every call that names a file, and [`mediator`](crate::mediator) checks it.

use std::os::fd::BorrowedFd;
use std::rc::Rc;

use super::host::Host;
use super::layout::Layout;
use super::recent::Recent;
use super::{Isolation, Site, Walls};
use crate::error::{Result, Step};
use crate::launcher::check_tracing;
use crate::sys;
use crate::wire::{Job, Setup};

pub(super) struct Ptrace {
    host: Host,
    layouts: Recent<Rc<Layout>>,
}

impl Ptrace {
    pub fn enter(setup: &Setup) -> Result<Self> {
        let host = Host::enter(setup)?;
        check_tracing()?;
        sys::seccomp::check_allowed(false).step("install a seccomp filter")?;
        Ok(Self { host, layouts: Recent::new() })
    }
}

impl Isolation for Ptrace {
    fn prepare(&mut self, job: &Job, _: BorrowedFd<'_>) -> Result<Site> {
        let layout = self.layouts.get(&job.files, || self.host.layout(&job.files).map(Rc::new))?;
        let (scratch, identity) = (self.host.scratch()?, self.host.identity);
        Ok(Site { walls: Walls::Checks, layout: Rc::clone(layout), scratch, identity })
    }
}
