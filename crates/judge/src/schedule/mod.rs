//! Keeping every slot busy, and no more than those.
//!
//! Whoever calls the engine brings one slot. Work that can be split takes spare ones as they come
//! free, at any depth: across problems, across submissions, and across one submission's tests.

mod ahead;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};

pub(crate) use self::ahead::Ahead;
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

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The slots that nobody is using.
#[derive(Debug)]
pub(crate) struct Slots {
    spare: AtomicUsize,
    /// How many callers are waiting for one.
    waiting: Mutex<usize>,
    freed: Condvar,
}

/// One caller's slot, which is free again when this is dropped.
#[derive(Debug)]
pub struct Slot<'a>(&'a Slots);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.free();
    }
}

/// The slots that one piece of work has: its caller's, and those that it has taken since.
pub(crate) struct Crew<'a> {
    slots: &'a Slots,
    members: AtomicUsize,
    most: usize,
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { spare: AtomicUsize::new(count - 1), waiting: Mutex::new(0), freed: Condvar::new() }
    }

    pub fn occupy(&self) -> Slot<'_> {
        let mut waiting = lock(&self.waiting);
        *waiting += 1;
        waiting = self
            .freed
            .wait_while(waiting, |_| !self.take())
            .unwrap_or_else(PoisonError::into_inner);
        *waiting -= 1;
        Slot(self)
    }

    fn take(&self) -> bool {
        self.spare.fetch_update(SeqCst, SeqCst, |spare| spare.checked_sub(1)).is_ok()
    }

    fn free(&self) {
        let _waiting = lock(&self.waiting);
        self.spare.fetch_add(1, SeqCst);
        self.freed.notify_one();
    }

    /// It will never hold more than `most` slots.
    pub fn crew(&self, most: usize) -> Crew<'_> {
        Crew { slots: self, members: AtomicUsize::new(1), most }
    }
}

impl Crew<'_> {
    /// Takes a spare slot, if there is one.
    fn recruit(&self) -> bool {
        let joins = self.members.load(SeqCst) < self.most
            && *lock(&self.slots.waiting) == 0
            && self.slots.take();
        self.members.fetch_add(joins.into(), SeqCst);
        joins
    }

    /// Gives a slot back, and says whether it did. The last one stays with the caller, who has been waiting for it.
    fn leave(&self) -> bool {
        let leaves = self
            .members
            .fetch_update(SeqCst, SeqCst, |members| (members > 1).then(|| members - 1))
            .is_ok();
        if leaves {
            self.slots.free();
        }
        leaves
    }

    /// The same, if another caller is waiting for one.
    fn give_way(&self) -> bool {
        let is_wanted = *lock(&self.slots.waiting) > 0;
        is_wanted && self.leave()
    }

    /// Does two things, side by side if there is a slot for each.
    pub fn both<A: Send, B>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B,
    ) -> (A, B) {
        if !self.recruit() {
            return (first(), second());
        }
        side_by_side(|| (first(), self.leave()).0, || (second(), self.leave()).0)
    }

    /// The results in the order of `items`, or else the first error. None is begun after an error.
    pub fn map<T: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let items = Vec::from_iter(items);
        let results = Mutex::new(Vec::with_capacity(items.len()));
        let map =
            Map { crew: self, items: Mutex::new(items.into_iter().enumerate()), task, results };
        thread::scope(|scope| map.work(scope));
        let mut results = map.results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

struct Map<'a, T, F, R> {
    crew: Crew<'a>,
    items: Mutex<std::iter::Enumerate<std::vec::IntoIter<T>>>,
    task: F,
    results: Mutex<Vec<(usize, Result<R>)>>,
}

impl<T: Send, F: Fn(T) -> Result<R> + Sync, R: Send> Map<'_, T, F, R> {
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        loop {
            let mut items = lock(&self.items);
            let Some((place, item)) = items.next() else { break };
            if items.len() > 0 && self.crew.recruit() {
                scope.spawn(|| self.work(scope));
            }
            drop(items);
            let result = (self.task)(item);
            if result.is_err() {
                lock(&self.items).by_ref().for_each(drop);
            }
            lock(&self.results).push((place, result));
            if self.crew.give_way() {
                return;
            }
        }
        self.crew.leave();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::Error;

    #[test]
    fn nested_work_uses_every_slot_and_no_more() {
        let (slots, all_at_once) = (Slots::new(4), Barrier::new(4));
        let inner =
            |outer| slots.crew(9).map(0..2, |inner| Ok((all_at_once.wait(), outer * 2 + inner).1));
        assert_eq!(slots.crew(9).map(0..2, inner).unwrap().concat(), [0, 1, 2, 3]);

        let (busy, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let task = |_| {
            most.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
            thread::yield_now();
            Ok(busy.fetch_sub(1, SeqCst))
        };
        slots.crew(9).map(0..20, |_| slots.crew(9).map(0..20, task)).unwrap();
        assert!(most.into_inner() <= 4);
        assert_eq!(slots.spare.into_inner(), 3);
    }

    #[test]
    fn several_callers_share_the_slots_and_use_no_more() {
        let (slots, busy, most) = (Slots::new(4), AtomicUsize::new(0), AtomicUsize::new(0));
        let task = |_| {
            most.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
            thread::yield_now();
            Ok(busy.fetch_sub(1, SeqCst))
        };
        thread::scope(|scope| {
            for slot in (0..40).map(|_| slots.occupy()) {
                scope.spawn(|| (slots.crew(9).map(0..20, task).unwrap(), drop(slot)));
            }
        });
        assert!(most.into_inner() <= 3);
        assert_eq!(slots.spare.into_inner(), 3);
    }

    #[test]
    fn nothing_is_begun_after_an_error() {
        let begun = AtomicUsize::new(0);
        let task = |_| if begun.fetch_add(1, SeqCst) == 2 { Err(Error::Cancelled) } else { Ok(()) };
        assert!(Slots::new(1).crew(1).map(0..9, task).is_err());
        assert_eq!(begun.into_inner(), 3);
    }
}
