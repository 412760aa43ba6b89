//! Why a run is making no progress: the host is busy, or the run is waiting for input.

use std::time::Duration;

use crate::procfs::{Activity, Task};

fn threads(pids: &[u32]) -> Vec<Task> {
    pids.iter().flat_map(|&pid| Task::process(pid).threads()).collect()
}

/// How long other work has kept the run from a processor. Time that a thread spent queued behind
/// the run's own threads does not count.
pub(super) fn delay_by_others(pids: &[u32], cpu_time: Duration) -> Duration {
    let threads = threads(pids);
    let delays = threads.iter().filter_map(Task::scheduling).map(|thread| {
        let siblings = cpu_time.saturating_sub(thread.running);
        thread.queued.saturating_sub(siblings)
    });
    delays.max().unwrap_or_default()
}

/// Whether the run is asleep, with a thread that waits for input.
pub(super) fn is_starved(pids: &[u32]) -> bool {
    let look = || -> Vec<_> {
        threads(pids).iter().map(|thread| (thread.activity(), thread.scheduling())).collect()
    };
    let first = look();
    let any = |wanted| first.iter().any(|&(activity, _)| activity == wanted);
    // Threads are read one by one, and one may wake another meanwhile. A second look shows that.
    any(Activity::AwaitingInput) && !any(Activity::Busy) && first == look()
}
