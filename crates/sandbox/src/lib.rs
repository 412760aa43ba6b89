#![doc = include_str!("../README.md")]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("assize-sandbox needs Linux, on x86-64 or 64-bit Arm");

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
