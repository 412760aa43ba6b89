//! The caller's launchers. Each serves one run at a time, and is kept for the next.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Result, Step};
use crate::launcher;
use crate::wire::{self, Setup};

#[derive(Debug)]
pub(crate) struct Pool {
    executable: PathBuf,
    pub setup: Setup,
    idle: Mutex<Vec<Launcher>>,
}

impl Pool {
    pub fn new(executable: PathBuf, setup: Setup) -> Self {
        Self { executable, setup, idle: Mutex::default() }
    }

    /// Under namespaces, a launcher has either an empty network or the host's, for all its runs.
    pub fn take(&self, host_network: bool) -> Result<Launcher> {
        let host_network = host_network || self.setup.backend.shares_host();
        loop {
            let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            let fitting = idle.iter().rposition(|launcher| launcher.host_network == host_network);
            let taken = fitting.map(|index| idle.remove(index));
            drop(idle);
            let Some(mut launcher) = taken else { return self.start(host_network) };
            if matches!(launcher.process.try_wait(), Ok(None)) {
                return Ok(launcher);
            }
        }
    }

    pub fn put_back(&self, launcher: Launcher) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
    }

    fn start(&self, host_network: bool) -> Result<Launcher> {
        let (ours, theirs) = UnixStream::pair().step("make a launcher's socket")?;
        let process = process::Command::new(&self.executable)
            .arg0(launcher::NAME)
            .arg(launcher::FLAG)
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .step(format_args!("start the launcher {}", self.executable.display()))?;
        let launcher = Launcher { socket: Arc::new(ours), process, host_network };
        let setup = Setup { host_network, ..self.setup.clone() };
        wire::send(&launcher.socket, &setup, &[]).step("reach the launcher")?;
        wire::receive::<Result<()>>(&launcher.socket).step("hear from the launcher")?.0?;
        Ok(launcher)
    }
}

/// Dropping a launcher ends its run, and returns once it has cleaned up.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub socket: Arc<UnixStream>,
    process: Child,
    host_network: bool,
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // Either call fails only if the launcher has gone already.
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
