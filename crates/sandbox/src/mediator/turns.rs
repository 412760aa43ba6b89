//! Keeping a checked path what it is, until the kernel has used it.
//!
//! A resolved path passes through no link, but a rename could put one in its way. So calls that can
//! do that wait until no other path is in use, and then have the files to themselves. Runs that may
//! write to the same folder do likewise between them, by a lock on that folder.

use std::collections::{HashMap, VecDeque};
use std::fs::File;

use super::operands::rearranges;
use super::view::View;
use crate::Backend;
use crate::backend::layout::Access;
use crate::channel::Call;
use crate::error::{Result, Step};
use crate::procfs::Task;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Turn {
    Shared,
    /// It opens a FIFO. Once it sleeps, it is past its path.
    MayBlock,
    Exclusive,
}

pub(super) struct Turns {
    waiting: VecDeque<Call>,
    /// By thread.
    taken: HashMap<u32, Turn>,
    shared_folders: Vec<File>,
}

impl Turns {
    pub fn new(view: &View) -> Result<Self> {
        let is_needed = view.variant.backend == Backend::Ptrace && !view.layout.unrestricted;
        let writable = view.layout.trees().filter(|tree| is_needed && tree.access == Access::Write);
        let folders =
            writable.filter(|tree| tree.file.is_dir()).map(|tree| File::open(&tree.source));
        let shared_folders = folders.collect::<Result<_, _>>().step("open a writable grant")?;
        Ok(Self { waiting: VecDeque::new(), taken: HashMap::new(), shared_folders })
    }

    pub fn join(&mut self, call: Call) {
        self.waiting.push_back(call);
    }

    pub fn has_waiters(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The call whose turn it is now. That lasts until [`Turns::end`].
    pub fn next(&mut self) -> Option<Call> {
        let turn = if rearranges(self.waiting.front()?) { Turn::Exclusive } else { Turn::Shared };
        let conflicts = |&other: &Turn| turn == Turn::Exclusive || other == Turn::Exclusive;
        if self.taken.values().any(conflicts) || (self.taken.is_empty() && !self.lock(turn)) {
            return None;
        }
        let call = self.waiting.pop_front()?;
        self.taken.insert(call.thread, turn);
        Some(call)
    }

    pub fn may_block(&mut self, thread: u32) {
        if let Some(turn @ Turn::Shared) = self.taken.get_mut(&thread) {
            *turn = Turn::MayBlock;
        }
    }

    /// For a thread that has finished its call, or has died.
    pub fn end(&mut self, thread: u32) {
        self.waiting.retain(|call| call.thread != thread);
        if self.taken.remove(&thread).is_some() && self.taken.is_empty() {
            self.unlock();
        }
    }

    pub fn let_sleepers_go(&mut self) {
        let blockers = self.taken.iter().filter(|&(_, &turn)| turn == Turn::MayBlock);
        let sleepers =
            blockers.map(|(&thread, _)| thread).filter(|&id| Task::caller(id).is_asleep());
        sleepers.collect::<Vec<_>>().into_iter().for_each(|thread| self.end(thread));
    }

    fn lock(&self, turn: Turn) -> bool {
        let lock = if turn == Turn::Exclusive { File::try_lock } else { File::try_lock_shared };
        // A filesystem without locks has no way to keep two runs apart.
        let is_busy = |folder| matches!(lock(folder), Err(std::fs::TryLockError::WouldBlock));
        let got_all = !self.shared_folders.iter().any(is_busy);
        if !got_all {
            self.unlock();
        }
        got_all
    }

    fn unlock(&self) {
        // Closing the folder would unlock it at the latest.
        self.shared_folders.iter().for_each(|folder| drop(folder.unlock()));
    }
}
