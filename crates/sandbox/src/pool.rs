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
    setup: Setup,
    idle: Mutex<Vec<Launcher>>,
}

impl Pool {
    pub fn new(executable: PathBuf, setup: Setup) -> Self {
        Self { executable, setup, idle: Mutex::default() }
    }

    pub fn take(&self) -> Result<Launcher> {
        loop {
            let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
            let Some(mut launcher) = idle else { return self.start() };
            if matches!(launcher.process.try_wait(), Ok(None)) {
                return Ok(launcher);
            }
        }
    }

    pub fn put_back(&self, launcher: Launcher) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
    }

    fn start(&self) -> Result<Launcher> {
        let (ours, theirs) = UnixStream::pair().step("make a launcher's socket")?;
        let process = process::Command::new(&self.executable)
            .arg0(launcher::NAME)
            .arg(launcher::FLAG)
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C must not reach it: it has to outlive us, to clean up.
            .process_group(0)
            .spawn()
            .step(format_args!("start the launcher {}", self.executable.display()))?;
        let launcher = Launcher { socket: Arc::new(ours), process };
        wire::send(&launcher.socket, &self.setup, &[]).step("reach the launcher")?;
        wire::receive::<Result<()>>(&launcher.socket).step("hear from the launcher")?.0?;
        Ok(launcher)
    }
}

/// Dropping a launcher ends its run, and returns once it has cleaned up.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub socket: Arc<UnixStream>,
    process: Child,
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // Either call fails only if the launcher has gone already.
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
