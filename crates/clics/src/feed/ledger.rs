//! What a client has been sent of one collection, and how that differs from what there is now.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::token::{Mark, has_serial_ids};
use crate::scalars::Id;
use crate::{Kind, Object, Objects};

/// What each run adds to the sum of its judgement's collection.
pub(super) const RUN_WEIGHT: u32 = 0x9e37_79b9;

/// In the order of their ids.
#[derive(Debug, Default)]
pub(super) struct Ledger(Vec<Entry>);

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub id: Id,
    hash: u64,
    pub runs: u32,
}

/// An object to send, and the entry that it overwrites.
#[derive(Debug)]
pub(super) struct Change<'a> {
    pub object: Object<'a>,
    pub old: Option<Entry>,
}

/// Every process of one build gets the same. Another build may not, and then only sends more.
pub(super) fn hash(object: &Object<'_>) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(object)
}

impl Entry {
    pub fn of(object: &Object<'_>) -> Self {
        Self { id: object.id().clone(), hash: hash(object), runs: object.runs() }
    }

    /// Without its runs'.
    pub fn weight(&self) -> u32 {
        self.hash as u32
    }
}

impl Ledger {
    /// What a client with this mark holds, if all of that is still true.
    pub fn recover(objects: &Objects<'_>, kind: Kind, mark: Mark) -> Option<Self> {
        if mark == Mark::default() {
            return Some(Self::default());
        }
        let ledger = Self::of(objects.list(kind).filter(|object| mark.covers(object.id())));
        let weights =
            ledger.0.iter().flat_map(|one| [one.weight(), RUN_WEIGHT.wrapping_mul(one.runs)]);
        (weights.fold(0, u32::wrapping_add) == mark.sum).then_some(ledger)
    }

    pub fn of<'a>(objects: impl Iterator<Item = Object<'a>>) -> Self {
        Self::sorted(objects.map(|object| Entry::of(&object)).collect())
    }

    fn sorted(mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.id.cmp(&b.id));
        Self(entries)
    }

    /// Brings it up to date. This gives what is new or changed, and the entries of what is gone.
    pub fn update<'a>(
        &mut self,
        objects: &Objects<'a>,
        kind: Kind,
    ) -> (Vec<Change<'a>>, Vec<Entry>) {
        let (mut entries, mut changes) = (Vec::with_capacity(self.0.len() + 16), Vec::new());
        let (mut is_kept, mut next) = (vec![false; self.0.len()], 0);
        for object in objects.list(kind) {
            let entry = Entry::of(&object);
            // Objects mostly come in the order of their ids.
            let place =
                Some(next).filter(|&next| self.0.get(next).is_some_and(|old| old.id == entry.id));
            let place = place.or_else(|| self.0.binary_search_by(|old| old.id.cmp(&entry.id)).ok());
            if let Some(place) = place {
                (is_kept[place], next) = (true, place + 1);
            }
            let old = place.map(|place| &self.0[place]);
            if old.is_none_or(|old| old.hash != entry.hash) {
                changes.push(Change { object, old: old.cloned() });
            }
            entries.push(entry);
        }
        // A client that is cut off among these then holds all up to some id.
        if has_serial_ids(kind) {
            changes.sort_unstable_by(|a, b| a.object.id().cmp(b.object.id()));
        }
        let old = std::mem::replace(self, Self::sorted(entries)).0.into_iter().zip(is_kept);
        (changes, old.filter(|(_, is_kept)| !is_kept).map(|(entry, _)| entry).collect())
    }
}
