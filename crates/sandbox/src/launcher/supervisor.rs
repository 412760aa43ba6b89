//! Watching one run from outside, until it ends or has to be ended.

use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::scheduling;
use crate::accounting::Meter;
use crate::backend::Tree;
use crate::error::{Result, Step};
use crate::policy::Limits;
use crate::seccomp::{self, Notice};
use crate::sys::monotonic_time;
use crate::wire::{self, Outcome, Request};
use crate::{Status, sys};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
/// A shorter run is not worth the cost of finding out how long it was queued.
const BRIEF: Duration = Duration::from_millis(100);
/// However busy the host is, a run gets at most this many times its wall limit.
const MOST_PATIENCE: u32 = 10;

pub(super) fn supervise(
    tree: &mut dyn Tree,
    meter: &mut dyn Meter,
    limits: &Limits,
    socket: &UnixStream,
) -> Result<Outcome> {
    let watch = Watch { tree, meter, limits, socket, kill_when_starved: false };
    let stopped_for = watch.until_the_end()?;
    let ended_at = monotonic_time();
    let wall_time = ended_at.saturating_sub(tree.started_at());
    let mut queued_time = Duration::ZERO;
    // Processes take their figures with them when they die, so look once more where that matters.
    if limits.wall_time_excuses_load && wall_time > BRIEF {
        queued_time = scheduling::delay_by_others(&tree.pids(), meter.sample(tree)?.cpu_time);
    } else if limits.child_programs {
        meter.sample(tree)?;
    }
    let exit = tree.end()?;
    let usage = meter.total(tree, &exit)?;

    let status = match stopped_for {
        Some(forbidden @ Status::Forbidden(_)) => forbidden,
        _ if usage.out_of_memory => Status::MemoryLimit,
        _ if usage.cpu_time > limits.cpu_time => Status::TimeLimit,
        // It may have ended by itself just before we acted.
        Some(Status::Killed) if exit.signal != Some(libc::SIGKILL) => exit.status(),
        Some(status) => status,
        None => exit.status(),
    };
    Ok(Outcome {
        status,
        exit_code: exit.code,
        signal: exit.signal,
        cpu_time: usage.cpu_time,
        wall_time,
        queued_time,
        memory: usage.memory,
        ended_at,
    })
}

struct Watch<'a> {
    tree: &'a dyn Tree,
    meter: &'a mut dyn Meter,
    limits: &'a Limits,
    socket: &'a UnixStream,
    kill_when_starved: bool,
}

impl Watch<'_> {
    /// Returns the reason to end the run, or `None` if its first process has ended.
    fn until_the_end(mut self) -> Result<Option<Status>> {
        let mut next_check = self.tree.started_at() + self.pause(Duration::ZERO, Duration::ZERO);
        loop {
            let [exited, notice, request] = self.wait_until(next_check)?;
            if exited {
                return Ok(None);
            }
            if notice && let Some(status) = self.handle_notice()? {
                return Ok(Some(status));
            }
            if request {
                // A closed socket means that the caller has gone.
                let Ok((Request::KillWhenStarved, _)) = wire::receive(self.socket) else {
                    return Ok(Some(Status::Killed));
                };
                self.kill_when_starved = true;
            } else if monotonic_time() < next_check {
                continue;
            }

            let usage = self.meter.sample(self.tree)?;
            let elapsed = monotonic_time().saturating_sub(self.tree.started_at());
            if usage.out_of_memory {
                return Ok(Some(Status::MemoryLimit));
            } else if usage.cpu_time > self.limits.cpu_time {
                return Ok(Some(Status::TimeLimit));
            } else if self.is_past_wall_limit(elapsed, usage.cpu_time) {
                return Ok(Some(Status::WallLimit));
            } else if self.kill_when_starved && scheduling::is_starved(&self.tree.pids()) {
                return Ok(Some(Status::Killed));
            }
            next_check = monotonic_time() + self.pause(elapsed, usage.cpu_time);
        }
    }

    fn wait_until(&self, deadline: Duration) -> Result<[bool; 3]> {
        let mut fds = [
            PollFd::from_borrowed_fd(self.tree.exit_notifier(), PollFlags::IN),
            PollFd::from_borrowed_fd(self.tree.seccomp_listener(), PollFlags::IN),
            PollFd::new(self.socket, PollFlags::IN),
        ];
        let timeout = Timespec::try_from(deadline.saturating_sub(monotonic_time())).ok();
        poll(&mut fds, timeout.as_ref()).step("watch the run")?;
        let [exit, listener, socket] = fds.each_ref().map(PollFd::revents);
        if listener == PollFlags::HUP && exit.is_empty() {
            // The listener hangs up a moment before the exit shows. Do not spin meanwhile.
            poll(&mut fds[..1], timeout.as_ref()).step("watch the run")?;
        }
        Ok([!fds[0].revents().is_empty(), listener.contains(PollFlags::IN), !socket.is_empty()])
    }

    fn handle_notice(&mut self) -> Result<Option<Status>> {
        let listener = self.tree.seccomp_listener();
        let Some(call) = sys::seccomp::receive(listener).step("read a system call")? else {
            return Ok(None);
        };
        match seccomp::interpret(&call) {
            Notice::Forbidden(violation) => Ok(Some(Status::Forbidden(violation))),
            Notice::SharedMapping(bytes) => {
                self.meter.note_shared_mapping(bytes);
                sys::seccomp::resume(listener, &call).step("resume a system call")?;
                Ok(None)
            }
        }
    }

    fn is_past_wall_limit(&self, elapsed: Duration, cpu_time: Duration) -> bool {
        let limit = self.limits.wall_time;
        let excused = || {
            self.limits.wall_time_excuses_load
                && elapsed < limit.saturating_mul(MOST_PATIENCE)
                && elapsed - limit < scheduling::delay_by_others(&self.tree.pids(), cpu_time)
        };
        elapsed >= limit && !excused()
    }

    /// How long the run can go unchecked.
    fn pause(&self, elapsed: Duration, cpu_time: Duration) -> Duration {
        if self.kill_when_starved {
            return SHORTEST_PAUSE;
        }
        let cpu_left = self.limits.cpu_time.saturating_sub(cpu_time);
        let wall_left = self.limits.wall_time.checked_sub(elapsed).unwrap_or(Duration::MAX);
        self.meter.interval().min(cpu_left).min(wall_left).max(SHORTEST_PAUSE)
    }
}
