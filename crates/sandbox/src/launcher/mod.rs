//! The launcher process: it takes jobs from its socket, one at a time, until the socket closes.
//!
//! Runs are started from here and never from the caller, because forking a process that has threads
//! is unsound, and because a child's peak memory begins at its parent's size.

mod census;
mod scheduling;
mod start;
mod supervisor;
mod tree;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use self::start::Starter;
pub(crate) use self::start::check_tracing;
use self::supervisor::Supervisor;
pub(crate) use self::tree::{Snapshot, Tree};
use crate::accounting::Meter;
use crate::backend::{self, Isolation};
use crate::channel::Channel;
use crate::error::{Result, Step};
use crate::mediator::Mediator;
use crate::wire::{self, Job, Outcome, Request, Setup};
use crate::{Error, sys};

/// A launcher's command line.
pub(crate) const NAME: &str = "assize-launcher";
pub(crate) const FLAG: &str = "--assize-sandbox-launcher";

static CAN_BE_A_LAUNCHER: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`, before any thread is started.
///
/// A [`Sandbox`](crate::Sandbox) starts its launchers by running the current executable again. In
/// such a process this function does the launcher's work and never returns. Otherwise it returns at
/// once.
pub fn init() {
    if std::env::args_os().eq([NAME, FLAG]) {
        std::process::exit(i32::from(serve().is_err()));
    }
    CAN_BE_A_LAUNCHER.store(true, Ordering::Relaxed);
}

pub(crate) fn current_executable() -> Result<PathBuf> {
    if CAN_BE_A_LAUNCHER.load(Ordering::Relaxed) {
        return Ok("/proc/self/exe".into());
    }
    Err(Error::setup("this program cannot act as its own launcher")
        .with_remedy("call assize_sandbox::init() first in main, or name a launcher"))
}

fn serve() -> io::Result<()> {
    let socket = sys::process::forget_inheritance()?;
    // A session of our own has no terminal, and its own share of the processors. Ctrl-C does not
    // reach it, so we outlive the caller, to clean up.
    rustix::process::setsid()?;
    rustix::thread::set_name(c"assize-launcher")?;
    // Our standard error leads nowhere, so a bug has to be reported like any other failure.
    let caller = socket.try_clone()?;
    std::panic::set_hook(Box::new(move |panic| {
        let _ =
            wire::send(&caller, &Err::<(), _>(Error::setup(format!("the launcher {panic}"))), &[]);
    }));
    let (setup, _) = wire::receive::<Setup>(&socket)?;
    let mut launcher = match Launcher::new(&setup) {
        Ok(launcher) => launcher,
        Err(error) => return wire::send(&socket, &Err::<(), _>(error), &[]),
    };
    wire::send(&socket, &Ok::<_, Error>(()), &[])?;
    loop {
        let (Request::Run(job), streams) = wire::receive(&socket)? else { continue };
        if let Err(error) = launcher.run(&job, streams, &socket) {
            return wire::send(&socket, &Err::<Outcome, _>(error), &[]);
        }
    }
}

/// The order of the fields is the order of clean-up: processes first, and then their cgroup.
struct Launcher {
    isolation: Box<dyn Isolation>,
    meter: Box<dyn Meter>,
    starter: Starter,
    child_changes: OwnedFd,
}

impl Launcher {
    fn new(setup: &Setup) -> Result<Self> {
        // The meter notes our process id, which the backend may hide.
        let meter = setup.accounting.meter()?;
        let isolation = backend::enter(setup)?;
        let child_changes = sys::signals::child_changes().step("prepare to wait for programs")?;
        Ok(Self { isolation, meter, starter: Starter::new(setup)?, child_changes })
    }

    fn run(&mut self, job: &Job, mut streams: Vec<OwnedFd>, socket: &UnixStream) -> Result<()> {
        let bundle = streams.pop_if(|_| !job.gifts.is_empty());
        let streams: [OwnedFd; 3] =
            streams.try_into().map_err(|_| Error::setup("a job lacks its streams"))?;
        self.isolation.leave_last_site()?;
        let traced = self.starter.is_traced(job)?;
        let placement = self.meter.prepare(job.limits.memory)?;
        let site = self.isolation.prepare(job, streams[0].as_fd())?;
        if let Some(bundle) = bundle {
            crate::gift::unwrap(&job.gifts, bundle, &site.scratch, site.identity)
                .step("put files in the scratch folder")?;
        }
        let (mut tree, means, filter) =
            self.starter.start(job, site, traced, streams, placement)?;

        let channel = Channel::new(means, self.child_changes.as_fd());
        let mediator = Mediator::new(channel, job, filter, &tree)?;
        let outcome =
            Supervisor::new(&mut tree, mediator, &mut *self.meter, socket).see_to_the_end()?;
        let scratch = job.keep_scratch.then(|| tree.site.scratch.as_fd());
        wire::send(socket, &Ok::<_, Error>(outcome), scratch.as_slice()).step("send the report")?;
        tree.site.scratch.is_ours_to_remove &= !job.keep_scratch;
        // The tree is taken down here, while the caller is busy with the report.
        Ok(())
    }
}
