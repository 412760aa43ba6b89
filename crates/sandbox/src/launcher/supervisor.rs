//! Watching one run from outside, until it ends or has to be ended.

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::scheduling;
use super::tree::{Snapshot, Tree};
use crate::accounting::{Meter, Usage};
use crate::channel::Event;
use crate::error::Result;
use crate::mediator::Mediator;
use crate::procfs::Task;
use crate::sys::monotonic_time;
use crate::wire::{self, Outcome, Request};
use crate::{Lap, Status, Violation};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
/// How often a scratch folder on the host is measured.
const SCRATCH_INTERVAL: Duration = Duration::from_millis(5);
/// A shorter run is not worth the cost of finding out how long it was queued.
const BRIEF: Duration = Duration::from_millis(100);
/// However busy the host is, a run gets at most this many times its wall limit.
const MOST_PATIENCE: u32 = 10;

pub(super) struct Supervisor<'a> {
    tree: &'a mut Tree,
    mediator: Mediator<'a>,
    meter: &'a mut dyn Meter,
    socket: &'a UnixStream,
    kill_when_starved: bool,
    /// How long the run has waited for our answers.
    mediation_time: Duration,
    /// The most time in the kernel that its processes have shown.
    system_time: Duration,
    /// The peak of what no cgroup limits: a scratch folder on disk, with the largest process.
    scratch_memory: u64,
    scratch_overflowed: bool,
    laps: Vec<Lap>,
    /// The CPU and wall time at which the current lap began.
    lap_start: (Duration, Duration),
}

impl<'a> Supervisor<'a> {
    pub fn new(
        tree: &'a mut Tree,
        mediator: Mediator<'a>,
        meter: &'a mut dyn Meter,
        socket: &'a UnixStream,
    ) -> Self {
        Self {
            tree,
            mediator,
            meter,
            socket,
            kill_when_starved: false,
            mediation_time: Duration::ZERO,
            system_time: Duration::ZERO,
            scratch_memory: 0,
            scratch_overflowed: false,
            laps: Vec::new(),
            lap_start: Default::default(),
        }
    }

    pub fn see_to_the_end(mut self) -> Result<Outcome> {
        let stopped_for = self.watch()?;
        let (ended_at, limits) = (monotonic_time(), self.tree.limits);
        let wall_time = ended_at.saturating_sub(self.tree.started_at());
        let mut queued_time = Duration::ZERO;
        // Processes take their figures with them when they die, so look once more where that matters.
        if limits.wall_time_excuses_load && wall_time > BRIEF {
            let cpu_time = self.sample()?.cpu_time;
            queued_time = self.delay(cpu_time);
        } else if limits.child_programs {
            self.sample()?;
        }
        let (exit, last) = self.tree.end()?;
        self.system_time = self.system_time.max(exit.system_time);
        let usage = self.meter.total(&last, &exit)?;
        let usage = self.adjust(usage, &last);
        self.end_lap(usage, wall_time);

        let status = match stopped_for {
            Some(forbidden @ Status::Forbidden(_)) => forbidden,
            _ if usage.out_of_memory => Status::MemoryLimit,
            _ if usage.cpu_time > limits.cpu_time => Status::TimeLimit,
            _ if self.scratch_overflowed => Status::ScratchLimit,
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
            laps: self.laps,
            ended_at,
            attempts: self.mediator.into_attempts(),
            scratch: self.tree.site.scratch.path.clone(),
        })
    }

    /// Returns the reason to end the run, or `None` if its first process has ended.
    fn watch(&mut self) -> Result<Option<Status>> {
        let mut next_check = self.tree.started_at() + self.pause(Duration::ZERO, Duration::ZERO);
        loop {
            let timeout = next_check.saturating_sub(monotonic_time());
            let has_request = self.mediator.wait(self.socket.as_fd(), timeout)?;
            let woke_at = monotonic_time();
            match self.mediator.channel.next(self.tree.first())? {
                Some(Event::Exited) => return Ok(None),
                Some(event) => {
                    if let Some(violation) = self.mediate(event, woke_at)? {
                        return Ok(Some(Status::Forbidden(violation)));
                    }
                }
                None => {}
            }
            if !has_request && woke_at < next_check {
                continue;
            }

            let usage = self.sample()?;
            let elapsed = monotonic_time().saturating_sub(self.tree.started_at());
            match has_request.then(|| wire::receive(self.socket)) {
                None => {}
                Some(Ok((Request::KillWhenStarved, _))) => self.kill_when_starved = true,
                Some(Ok((Request::Lap { cpu_time, wall_time }, _))) => {
                    self.end_lap(usage, elapsed);
                    self.tree.limits.cpu_time = usage.cpu_time.saturating_add(cpu_time);
                    self.tree.limits.wall_time = elapsed.saturating_add(wall_time);
                }
                // A closed socket means that the caller has gone.
                Some(_) => return Ok(Some(Status::Killed)),
            }
            if let Some(status) = self.reason_to_stop(usage, elapsed) {
                return Ok(Some(status));
            }
            next_check = monotonic_time() + self.pause(elapsed, usage.cpu_time);
        }
    }

    fn end_lap(&mut self, usage: Usage, elapsed: Duration) {
        let (cpu_time, wall_time) =
            std::mem::replace(&mut self.lap_start, (usage.cpu_time, elapsed));
        self.laps.push(Lap {
            cpu_time: usage.cpu_time.saturating_sub(cpu_time),
            wall_time: elapsed.saturating_sub(wall_time),
            memory_bytes: usage.memory,
        });
    }

    fn mediate(&mut self, event: Event, woke_at: Duration) -> Result<Option<Violation>> {
        let violation = self.mediator.handle(event, self.tree, self.meter)?;
        self.mediation_time += monotonic_time() - woke_at;
        Ok(violation)
    }

    fn sample(&mut self) -> Result<Usage> {
        let snapshot = self.tree.snapshot()?;
        let usage = self.meter.sample(&snapshot)?;
        Ok(self.adjust(usage, &snapshot))
    }

    fn adjust(&mut self, usage: Usage, snapshot: &Snapshot) -> Usage {
        let cpu_time = usage.cpu_time.saturating_sub(self.cost_of_stops(snapshot));
        Usage { cpu_time, ..self.with_scratch(usage, snapshot) }
    }

    /// Stopping for the supervisor takes time in the kernel, which is not the run's own. It is about
    /// half of what we spend on answering. Only system time is forgiven, so stops buy no computing.
    fn cost_of_stops(&mut self, snapshot: &Snapshot) -> Duration {
        if self.mediation_time < SHORTEST_PAUSE {
            return Duration::ZERO;
        }
        let times = snapshot.pids.iter().filter_map(|&pid| Task::process(pid).cpu_time());
        self.system_time = self.system_time.max(times.map(|time| time.system).sum());
        self.system_time.min(self.mediation_time / 2)
    }

    /// A scratch folder on the host has no size of its own, and counts as memory all the same.
    fn with_scratch(&mut self, usage: Usage, snapshot: &Snapshot) -> Usage {
        let (level, limits) = (snapshot.scratch, &self.tree.limits);
        if self.tree.has_scratch_on_host() {
            self.scratch_overflowed |= level.bytes > limits.scratch || level.is_uncountable;
            let memories = snapshot.pids.iter().filter(|_| level.bytes > 0);
            let memories = memories.filter_map(|&pid| Task::process(pid).living().memory());
            let largest = memories.map(|memory| memory.anonymous).max().unwrap_or(0);
            self.scratch_memory = self.scratch_memory.max(level.bytes.saturating_add(largest));
        }
        Usage {
            memory: usage.memory.max(self.scratch_memory),
            out_of_memory: usage.out_of_memory || self.scratch_memory > limits.memory,
            ..usage
        }
    }

    fn reason_to_stop(&mut self, usage: Usage, elapsed: Duration) -> Option<Status> {
        if usage.out_of_memory {
            Some(Status::MemoryLimit)
        } else if usage.cpu_time > self.tree.limits.cpu_time {
            Some(Status::TimeLimit)
        } else if self.scratch_overflowed {
            Some(Status::ScratchLimit)
        } else if self.is_past_wall_limit(elapsed, usage.cpu_time) {
            Some(Status::WallLimit)
        } else if self.kill_when_starved && scheduling::is_starved(&self.tree.pids()) {
            Some(Status::Killed)
        } else {
            None
        }
    }

    fn is_past_wall_limit(&mut self, elapsed: Duration, cpu_time: Duration) -> bool {
        let limit = self.tree.limits.wall_time;
        let is_excusable = self.tree.limits.wall_time_excuses_load
            && elapsed < limit.saturating_mul(MOST_PATIENCE);
        elapsed >= limit && !(is_excusable && elapsed - limit < self.delay(cpu_time))
    }

    /// How long the run could have gone on, and was kept waiting by other work or by us.
    fn delay(&mut self, cpu_time: Duration) -> Duration {
        scheduling::delay_by_others(&self.tree.pids(), cpu_time) + self.mediation_time
    }

    /// How long the run can go unchecked.
    fn pause(&self, elapsed: Duration, cpu_time: Duration) -> Duration {
        if self.kill_when_starved {
            return SHORTEST_PAUSE;
        }
        let limits = &self.tree.limits;
        let cpu_left = limits.cpu_time.saturating_sub(cpu_time);
        let wall_left = limits.wall_time.checked_sub(elapsed).unwrap_or(Duration::MAX);
        let scratch =
            if self.tree.has_scratch_on_host() { SCRATCH_INTERVAL } else { Duration::MAX };
        self.meter.interval().min(scratch).min(cpu_left).min(wall_left).max(SHORTEST_PAUSE)
    }
}
