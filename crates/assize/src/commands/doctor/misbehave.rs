//! `assize misbehave`, the hidden command that `doctor` runs inside the sandbox.
//!
//! Each attempt aims only at what `doctor` has made for it, and ends by itself. It exits with 0 if it
//! succeeds.

use std::fs::{self, Permissions};
use std::hint::black_box;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use rustix::process::Pid;

const A_WHILE: Duration = Duration::from_secs(10);
pub const MEBIBYTES: usize = 96;

#[derive(Debug, clap::Subcommand)]
pub enum Attempt {
    Nothing,
    Read {
        file: PathBuf,
    },
    Change {
        file: PathBuf,
    },
    Connect {
        port: u16,
    },
    /// Without a process, it signals itself.
    Signal {
        process: Option<i32>,
    },
    Chroot,
    StartProgram,
    StartThreads {
        count: usize,
    },
    LeaveBehind,
    Linger,
    Hoard,
    Spin,
    Compute,
}

pub fn main(attempt: &Attempt) -> u8 {
    let again = |name| {
        Command::new(env::args_os().next().unwrap_or_default()).args(["misbehave", name]).spawn()
    };
    let succeeded = match attempt {
        Attempt::Nothing => true,
        Attempt::Read { file } => fs::read(file).is_ok(),
        Attempt::Change { file } => {
            fs::write(file, "changed").is_ok()
                | fs::set_permissions(file, Permissions::from_mode(0o600)).is_ok()
        }
        Attempt::Connect { port } => TcpStream::connect((Ipv4Addr::LOCALHOST, *port)).is_ok(),
        Attempt::Signal { process } => {
            let process =
                process.map_or(Some(rustix::process::getpid()), |pid| Pid::from_raw(pid.max(0)));
            process.is_some_and(|process| rustix::process::test_kill_process(process).is_ok())
        }
        Attempt::Chroot => rustix::process::chroot("").is_err(),
        Attempt::StartProgram => again("nothing").and_then(|mut child| child.wait()).is_ok(),
        Attempt::StartThreads { count } => (0..*count.min(&100))
            .all(|_| thread::Builder::new().spawn(|| thread::sleep(A_WHILE)).is_ok()),
        Attempt::LeaveBehind => again("linger").is_ok(),
        Attempt::Linger => {
            thread::sleep(A_WHILE);
            println!("still here");
            true
        }
        Attempt::Hoard => black_box(vec![1_u8; MEBIBYTES << 20]).len() > 1,
        Attempt::Spin => {
            let began = Instant::now();
            while began.elapsed() < A_WHILE {}
            true
        }
        Attempt::Compute => compute(),
    };
    u8::from(!succeeded)
}

/// The same work every time, with as many cache misses as a typical solution has.
fn compute() -> bool {
    let steps = if cfg!(debug_assertions) { 1 << 18 } else { 1 << 21 };
    let (mut table, mut state) = (vec![1_u32; 1 << 20], 1_u32);
    for _ in 0..steps {
        let cell = &mut table[(state >> 12) as usize];
        state = state.wrapping_mul(1_664_525).wrapping_add(*cell | 1);
        *cell = state;
    }
    black_box(state) != 0 || table.len() > 1
}
