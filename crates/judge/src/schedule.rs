//! Running tests side by side, with the results that running them one by one would give.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::Cancel;
use crate::error::Result;

pub(crate) fn side_by_side<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Numbered tasks, of which those after the first that fails or `is_last` do not count.
pub(crate) struct Schedule<'a, T> {
    pub tasks: usize,
    pub slots: usize,
    pub cancel: &'a Cancel,
    pub is_last: &'a (dyn Fn(&T) -> bool + Sync),
    /// Is given each result that counts, in order.
    pub deliver: &'a (dyn Fn(usize, &T) + Sync),
}

struct Progress<T> {
    next: usize,
    /// Tasks from here on do not count.
    end: usize,
    running: HashMap<usize, Cancel>,
    /// Results that are ahead of their turn.
    waiting: BTreeMap<usize, Result<T>>,
    delivered: Vec<T>,
}

impl<T: Send> Schedule<'_, T> {
    /// Each slot has a thread, and an `S` that it keeps from task to task.
    pub fn run<S: Default>(
        &self,
        task: impl Fn(&mut S, usize, &Cancel) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let progress = Mutex::new(Progress {
            next: 0,
            end: self.tasks,
            running: HashMap::new(),
            waiting: BTreeMap::new(),
            delivered: Vec::new(),
        });
        let work = || {
            let mut slot = S::default();
            loop {
                let (cancel, _hook) = self.cancel.child();
                let Some(index) = lock(&progress).claim(&cancel) else { return };
                let result = task(&mut slot, index, &cancel);
                self.record(&mut lock(&progress), index, result);
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.slots.min(self.tasks) {
                scope.spawn(work);
            }
            work();
        });

        let mut progress = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        match progress.waiting.remove(&progress.delivered.len()) {
            Some(Err(error)) if progress.delivered.len() < progress.end => Err(error),
            _ => Ok(progress.delivered),
        }
    }

    fn record(&self, progress: &mut Progress<T>, index: usize, result: Result<T>) {
        progress.running.remove(&index);
        if index < progress.end && result.as_ref().map_or(true, self.is_last) {
            progress.end = index + 1;
            let needless = progress.running.iter().filter(|&(&other, _)| other > index);
            needless.for_each(|(_, cancel)| cancel.cancel());
        }
        progress.waiting.insert(index, result);

        while let turn = progress.delivered.len()
            && turn < progress.end
            && progress.waiting.get(&turn).is_some_and(Result::is_ok)
            && let Some(Ok(value)) = progress.waiting.remove(&turn)
        {
            (self.deliver)(turn, &value);
            progress.delivered.push(value);
        }
    }
}

impl<T> Progress<T> {
    fn claim(&mut self, cancel: &Cancel) -> Option<usize> {
        let index = Some(self.next).filter(|&index| index < self.end)?;
        self.next += 1;
        self.running.insert(index, cancel.clone());
        Some(index)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::Error;

    fn run(
        slots: usize,
        task: impl Fn(usize, &Cancel) -> Result<bool> + Sync,
    ) -> Result<Vec<bool>> {
        let order = Mutex::new(Vec::new());
        let deliver = |index, _: &bool| lock(&order).push(index);
        let (cancel, is_last) = (&Cancel::default(), &|passed: &bool| !passed);
        let schedule = Schedule { tasks: 6, slots, cancel, is_last, deliver: &deliver };
        let results = schedule.run(|(): &mut (), index, cancel| task(index, cancel))?;
        assert_eq!(*lock(&order), Vec::from_iter(0..results.len()));
        Ok(results)
    }

    #[test]
    fn results_end_at_the_first_failure_with_any_number_of_slots() {
        for slots in 1..=8 {
            let results = run(slots, |index, _| match index {
                4 => Err(Error::Cancelled),
                _ => Ok(index != 2),
            });
            assert_eq!(results.unwrap(), [true, true, false]);
        }
    }

    #[test]
    fn an_error_that_counts_is_returned() {
        let results = run(3, |index, _| if index == 1 { Err(Error::Cancelled) } else { Ok(true) });
        assert!(matches!(results, Err(Error::Cancelled)));
    }

    #[test]
    fn tasks_after_a_failure_are_cancelled() {
        let both_began = std::sync::Barrier::new(2);
        let results = run(2, |index, cancel| {
            both_began.wait();
            if index == 1 {
                let (sender, cancelled) = mpsc::channel();
                let _hook = cancel.on_cancel(move || sender.send(()).unwrap());
                cancelled.recv().unwrap();
            }
            Ok(false)
        });
        assert_eq!(results.unwrap(), [false]);
    }
}
