//! Runs untrusted programs on Linux, with or without root: a [`Policy`] and a [`Command`] go in,
//! and a [`Report`] comes out.
//!
//! ```no_run
//! use std::time::Duration;
//! use assize_sandbox::{Command, Output, Policy, Sandbox};
//!
//! fn main() -> Result<(), assize_sandbox::Error> {
//!     assize_sandbox::init();
//!
//!     let sandbox = Sandbox::builder().build()?;
//!     let policy = Policy::system().cpu_time(Duration::from_secs(1)).memory_bytes(64 << 20);
//!     let command = Command::new("/bin/echo").arg("hello").stdout(Output::capture(1024));
//!     let finished = sandbox.spawn(&policy, command)?.wait()?;
//!     assert!(finished.report.success());
//!     assert_eq!(finished.stdout.head(), b"hello\n");
//!     Ok(())
//! }
//! ```
//!
//! Three kinds of process take part:
//!
//! - The **caller** may have threads. It holds a pool of launchers, and drains each run's output.
//! - A **launcher** is small and has one thread. It keeps what is slow to make, starts one run at a
//!   time, and enforces the limits from outside. When its socket closes, it ends its run and exits.
//! - The **run** holds its three standard streams and nothing else.

mod accounting;
mod attempt;
mod backend;
mod channel;
mod command;
mod error;
mod gift;
mod identity;
mod input;
mod launcher;
mod mediator;
mod output;
mod policy;
mod pool;
mod procfs;
mod report;
mod running;
mod sandbox;
mod scratch;
mod seccomp;
#[allow(unsafe_code)]
mod sys;
mod wire;

pub use accounting::Accounting;
pub use attempt::{Access, Attempt, FileAccess};
pub use backend::Backend;
pub use command::Command;
pub use error::{Error, ErrorKind};
pub use input::{Input, Spool};
pub use launcher::init;
pub use output::{Captured, Output};
pub use policy::{Layer, Policy};
pub use report::{Enforcement, Lap, Report, Status, Violation};
pub use running::{Finished, Handle, Running};
pub use sandbox::{Builder, Sandbox};
pub use scratch::Scratch;
