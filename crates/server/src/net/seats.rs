//! Counting what each source holds at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Source;
use crate::lock;

#[derive(Debug, Clone, Default)]
pub(crate) struct Seats(Arc<Mutex<HashMap<Source, usize>>>);

/// It is free again when this is dropped.
pub(crate) struct Seat(Seats, Source);

impl Seats {
    /// None if the source has `most` already.
    pub fn take(&self, source: Source, most: usize) -> Option<Seat> {
        let mut counts = lock(&self.0);
        let count = Some(counts.entry(source).or_default()).filter(|count| **count < most)?;
        *count += 1;
        Some(Seat(self.clone(), source))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut counts = lock(&self.0.0);
        if *counts.entry(self.1).and_modify(|count| *count -= 1).or_default() == 0 {
            counts.remove(&self.1);
        }
    }
}
