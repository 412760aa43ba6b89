//! Stopping work from another thread.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::error::{Error, Result};
use crate::schedule::lock;

/// A switch that, once thrown, ends the runs of every job that was given it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    cancelled: bool,
    hooks: HashMap<u64, Box<dyn FnOnce() + Send>>,
    next_id: u64,
}

/// Takes its hook away when it is dropped.
#[derive(Debug)]
pub struct Hook(Cancel, u64);

impl Cancel {
    /// Throws the switch.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.cancelled = true;
        let hooks = std::mem::take(&mut state.hooks);
        drop(state);
        hooks.into_values().for_each(|hook| hook());
    }

    /// Whether it has been thrown.
    pub fn is_cancelled(&self) -> bool {
        self.check().is_err()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.state().cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Calls `hook` when the switch is thrown, or now if it has been.
    pub(crate) fn on_cancel(&self, hook: impl FnOnce() + Send + 'static) -> Hook {
        let mut state = self.state();
        state.next_id += 1;
        let id = state.next_id;
        if state.cancelled {
            drop(state);
            hook();
        } else {
            state.hooks.insert(id, Box::new(hook));
        }
        Hook(self.clone(), id)
    }

    /// A switch that this one throws too, for as long as the hook is kept.
    pub fn child(&self) -> (Self, Hook) {
        let child = Self::default();
        let follower = child.clone();
        (child, self.on_cancel(move || follower.cancel()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cancel").field(&self.state().cancelled).finish()
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        self.0.state().hooks.remove(&self.1);
    }
}
