//! The launcher process: it takes jobs from its socket, one at a time, until the socket closes.
//!
//! Runs are started from here and never from the caller, because forking a process that has threads
//! is unsound, and because a child's peak memory begins at its parent's size.

mod scheduling;
mod supervisor;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::accounting::Meter;
use crate::backend::Isolation;
use crate::error::{Result, Step};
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
}

impl Launcher {
    fn new(setup: &Setup) -> Result<Self> {
        // The meter notes our process id, which the backend may hide.
        let meter = setup.accounting.meter()?;
        let isolation = setup.backend.enter(setup.accounting.kind())?;
        Ok(Self { isolation, meter })
    }

    fn run(&mut self, job: &Job, streams: Vec<OwnedFd>, socket: &UnixStream) -> Result<()> {
        let streams = streams.try_into().map_err(|_| Error::setup("a job lacks its streams"))?;
        let placement = self.meter.prepare(job.limits.memory)?;
        let mut tree = self.isolation.start(job, streams, placement)?;
        let outcome = supervisor::supervise(&mut *tree, &mut *self.meter, &job.limits, socket)?;
        let scratch = job.keep_scratch.then(|| tree.scratch().as_fd());
        wire::send(socket, &Ok::<_, Error>(outcome), scratch.as_slice()).step("send the report")
        // The tree is taken down here, while the caller is busy with the report.
    }
}
