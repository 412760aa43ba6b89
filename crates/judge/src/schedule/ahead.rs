//! Running tests ahead of a reader who takes them in order, and may skip some.

use std::collections::HashMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, Scope};

use super::{Crew, lock};
use crate::error::Result;
use crate::{Cancel, Error};

/// Tasks by their numbers. Each slot has an `S`, which it keeps from task to task.
pub(crate) struct Ahead<'a, S, T> {
    pub crew: Crew<'a>,
    pub cancel: &'a Cancel,
    /// The task that the reader may want at each position. One may stand in several.
    pub order: &'a [usize],
    pub task: &'a (dyn Fn(&mut S, usize, &Cancel) -> Result<T> + Sync),
}

struct Shared<'a, S, T> {
    ahead: Ahead<'a, S, T>,
    /// The last position of each task.
    last_wanted: Vec<usize>,
    progress: Mutex<Progress<'a, T>>,
    finished: Condvar,
}

struct Progress<'a, T> {
    /// Every task before this position has been begun or skipped.
    next: usize,
    running: HashMap<usize, Cancel>,
    results: &'a mut [Option<T>],
    errors: HashMap<usize, Error>,
}

impl<'a, S: Default, T: Clone + Send> Ahead<'a, S, T> {
    /// `reader` is given the means to wait for the result at a position. `results` has a place for
    /// each task, and those that it already holds are not run.
    pub fn read<R>(
        self,
        results: &'a mut [Option<T>],
        reader: impl FnOnce(&mut dyn FnMut(usize) -> Result<T>) -> R,
    ) -> R {
        let mut last_wanted = vec![0; results.len()];
        self.order.iter().enumerate().for_each(|(position, &task)| last_wanted[task] = position);
        let progress = Mutex::new(Progress {
            next: 0,
            running: HashMap::new(),
            results,
            errors: HashMap::new(),
        });
        let shared = Shared { ahead: self, last_wanted, progress, finished: Condvar::new() };
        thread::scope(|scope| {
            let mut own_slot = Some(S::default());
            let result = reader(&mut |position| shared.take(position, &mut own_slot, scope));
            shared.skip_to(usize::MAX);
            result
        })
    }
}

impl<S: Default, T: Clone + Send> Shared<'_, S, T> {
    /// The reader does the work itself while no slot is spare. Once one is, it lends its own to a
    /// thread too, so that it is always free to notice a failure.
    fn take<'scope>(
        &'scope self,
        position: usize,
        own_slot: &mut Option<S>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Result<T> {
        let task = self.ahead.order[position];
        self.skip_to(position);
        if lock(&self.progress).results[task].is_none() {
            let waiting = self.ahead.order.len().saturating_sub(lock(&self.progress).next + 1);
            let recruits = (0..waiting).take_while(|_| self.ahead.crew.recruit()).count();
            let lent = own_slot.take_if(|_| recruits > 0);
            for _ in 0..recruits + lent.iter().len() {
                scope.spawn(|| {
                    let mut slot = S::default();
                    while self.run_next(&mut slot) {
                        if self.ahead.crew.give_way() {
                            return;
                        }
                    }
                    self.ahead.crew.leave();
                });
            }
            own_slot.as_mut().map(|slot| self.run_next(slot));
        }
        let mut progress = lock(&self.progress);
        loop {
            if let Some(result) = progress.results[task]
                .clone()
                .map(Ok)
                .or_else(|| progress.errors.remove(&task).map(Err))
            {
                return result;
            }
            progress = self.finished.wait(progress).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn skip_to(&self, position: usize) {
        let mut progress = lock(&self.progress);
        progress.next = progress.next.max(position);
        let needless =
            progress.running.iter().filter(|&(&task, _)| self.last_wanted[task] < position);
        needless.for_each(|(_, cancel)| cancel.cancel());
    }

    /// Returns false if nothing is left to begin.
    fn run_next(&self, slot: &mut S) -> bool {
        let (cancel, _hook) = self.ahead.cancel.child();
        let Some(task) = lock(&self.progress).claim(self.ahead.order, &cancel) else {
            return false;
        };
        // The reader must not be left waiting, even by a bug.
        let result = catch_unwind(AssertUnwindSafe(|| (self.ahead.task)(slot, task, &cancel)));
        let result = result.unwrap_or_else(|_| {
            Err(Error::Io { what: "run a test", cause: io::Error::other("a thread panicked") })
        });
        let mut progress = lock(&self.progress);
        progress.running.remove(&task);
        match result {
            Ok(result) => progress.results[task] = Some(result),
            Err(error) => drop(progress.errors.insert(task, error)),
        }
        self.finished.notify_one();
        true
    }
}

impl<T> Progress<'_, T> {
    fn claim(&mut self, order: &[usize], cancel: &Cancel) -> Option<usize> {
        loop {
            let &task = order.get(self.next)?;
            self.next += 1;
            if self.results[task].is_none()
                && !self.running.contains_key(&task)
                && !self.errors.contains_key(&task)
            {
                self.running.insert(task, cancel.clone());
                return Some(task);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use super::*;
    use crate::schedule::Slots;

    fn read(
        slots: usize,
        order: &[usize],
        positions: &[usize],
        task: impl Fn(usize, &Cancel) -> Result<usize> + Sync,
    ) -> Result<Vec<usize>> {
        let (slots, cancel, task) =
            (Slots::new(slots), &Cancel::default(), &|(): &mut (), number, cancel: &Cancel| {
                task(number, cancel)
            });
        let ahead = Ahead { crew: slots.crew(9), cancel, order, task };
        ahead
            .read(&mut [None; 6], |take| positions.iter().map(|&position| take(position)).collect())
    }

    #[test]
    fn a_task_runs_once_and_its_error_counts_only_if_it_is_wanted() {
        for slots in 1..=8 {
            let runs = Mutex::new([0; 6]);
            let task = |number: usize, _: &Cancel| {
                lock(&runs)[number] += 1;
                if number == 4 { Err(Error::Cancelled) } else { Ok(number * 10) }
            };
            let order = [0, 1, 4, 2, 1, 0, 5];
            assert_eq!(read(slots, &order, &[0, 3, 4, 5, 6], task).unwrap(), [0, 20, 10, 0, 50]);
            assert!(lock(&runs).iter().all(|&runs| runs <= 1));
            assert!(read(slots, &order, &[0, 2], task).is_err());
        }
    }

    #[test]
    fn a_task_that_is_skipped_is_cancelled() {
        let both_began = Barrier::new(2);
        let task = |number, cancel: &Cancel| {
            both_began.wait();
            if number == 1 {
                let (sender, cancelled) = mpsc::channel();
                let _hook = cancel.on_cancel(move || sender.send(()).unwrap());
                cancelled.recv().unwrap();
            }
            Ok(number)
        };
        assert_eq!(read(2, &[0, 1], &[0], task).unwrap(), [0]);
    }
}
