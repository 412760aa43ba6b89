//! Reading a run's processes in `/proc`. Any of them may vanish at any moment, which reads as `None`.

mod files;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use syscalls::Sysno;

pub(crate) use self::files::{MAPS_BUDGET, size_on_disk};

/// The numbered entries of a folder: the processes of `/proc`, or the threads of one.
pub(crate) fn numbered(folder: impl AsRef<Path>) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The number after `key` at the start of a line, in a file such as `status` or `memory.stat`.
pub(crate) fn field(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_ascii_whitespace();
        (words.next()? == key).then(|| words.next()?.parse().ok())?
    })
}

/// The folder of a process or of one thread.
#[derive(Debug)]
pub(crate) struct Task(PathBuf);

/// CPU time, in steps of a clock tick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CpuTime {
    pub own: Duration,
    pub reaped_children: Duration,
    /// The part of both that was spent in the kernel.
    pub system: Duration,
}

/// What the scheduler has given one thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scheduling {
    pub running: Duration,
    pub queued: Duration,
}

/// One process's memory, in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Memory {
    pub anonymous: u64,
    pub mapped_files: u64,
    pub page_tables: u64,
}

/// What a thread is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Busy,
    AwaitingInput,
    AwaitingSomethingElse,
}

impl Task {
    pub fn process(pid: u32) -> Self {
        Self(format!("/proc/{pid}").into())
    }

    /// A thread as a tracer or a listener names it. In a PID namespace `/proc` has other numbers, so
    /// while a run lives, the launcher's current folder is its own `/proc`.
    pub fn caller(thread: u32) -> Self {
        Self(thread.to_string().into())
    }

    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    pub fn threads(&self) -> Vec<Self> {
        let folder = self.0.join("task");
        numbered(&folder).into_iter().map(|id| Self(folder.join(id.to_string()))).collect()
    }

    /// A main thread that has exited shows no memory and no files. This is one that goes on.
    pub fn living(self) -> Self {
        if self.memory().is_some() {
            return self;
        }
        self.threads().into_iter().find(|thread| thread.memory().is_some()).unwrap_or(self)
    }

    /// The id of the process that a thread belongs to.
    pub fn process_id(&self) -> Option<u32> {
        field(&self.read("status")?, "Tgid:")?.try_into().ok()
    }

    /// Lossy, because a run chooses its threads' names.
    fn read(&self, name: &str) -> Option<String> {
        fs::read(self.0.join(name)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The fields of `stat` from the state on. The name before them may hold anything.
    fn stat(&self) -> Option<Vec<String>> {
        let text = self.read("stat")?;
        Some(text.rsplit_once(')')?.1.split_ascii_whitespace().map(str::to_owned).collect())
    }

    pub fn cpu_time(&self) -> Option<CpuTime> {
        let fields = self.stat()?;
        let ticks = |index: usize| fields.get(index)?.parse::<u64>().ok();
        let sum = |first, second| {
            let ticks = ticks(first)? + ticks(second)?;
            Some(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
        };
        Some(CpuTime { own: sum(11, 12)?, reaped_children: sum(13, 14)?, system: sum(12, 14)? })
    }

    pub fn scheduling(&self) -> Option<Scheduling> {
        let text = self.read("schedstat")?;
        let mut times = text.split(' ').map(|word| word.parse().ok().map(Duration::from_nanos));
        Some(Scheduling { running: times.next()??, queued: times.next()?? })
    }

    /// `None` also for a main thread that has exited while others go on.
    pub fn memory(&self) -> Option<Memory> {
        let status = self.read("status")?;
        let bytes = |key| field(&status, key).map(|kibibytes| kibibytes << 10);
        Some(Memory {
            anonymous: bytes("RssAnon:")? + bytes("VmSwap:").unwrap_or(0),
            mapped_files: bytes("RssFile:")?,
            page_tables: bytes("VmPTE:")?,
        })
    }

    /// Anonymous memory, with pages shared after a fork divided among their users. This is slow.
    pub fn anonymous_share(&self) -> Option<u64> {
        let rollup = self.read("smaps_rollup")?;
        // Before Linux 5.3 files are included.
        let share = field(&rollup, "Pss_Anon:").or_else(|| field(&rollup, "Pss:"))?;
        Some((share + field(&rollup, "SwapPss:").unwrap_or(0)) << 10)
    }

    /// The name of the system call that a thread is in: empty if it is running, and `None` if it has
    /// gone or the host hides it.
    fn system_call(&self) -> Option<&'static str> {
        let number = self.read("syscall")?.split(' ').next()?.parse().ok();
        Some(number.and_then(Sysno::new).map_or("", |call| call.name()))
    }

    pub fn may_be_starting_a_task(&self) -> bool {
        match self.system_call() {
            Some(name) => ["", "clone", "fork", "vfork"].contains(&name),
            None => self.0.exists(),
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.stat().is_some_and(|fields| fields.first().is_some_and(|state| state == "S"))
    }

    pub fn activity(&self) -> Activity {
        const READS: &[&str] = &[
            "read",
            "readv",
            "poll",
            "ppoll",
            "select",
            "pselect6",
            "epoll_wait",
            "epoll_pwait",
            "epoll_pwait2",
        ];
        match self.stat().as_deref() {
            Some([state, ..]) if state == "S" => {}
            Some([state, ..]) if state == "Z" => return Activity::AwaitingSomethingElse,
            _ => return Activity::Busy,
        }
        match self.system_call() {
            // Where the host hides the call, any sleep has to count as waiting for input.
            None => Activity::AwaitingInput,
            Some(name) if READS.contains(&name) => Activity::AwaitingInput,
            Some("") => Activity::Busy,
            Some(_) => Activity::AwaitingSomethingElse,
        }
    }
}
