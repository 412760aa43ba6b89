//! Writing events, each with the token for what the client holds after it.

use serde::Serialize;

use super::ledger::{Change, Entry, RUN_WEIGHT};
use super::token::{COLLECTIONS, Mark, Token};
use crate::scalars::Id;
use crate::{Kind, Object, Objects};

/// Added to a sum for as long as no set of objects is what the client holds.
const SPOILER: u32 = 0x5bd1_e995;

/// One event, with those for its runs. The numbers are indexes into [`COLLECTIONS`].
#[derive(Debug)]
pub(super) enum Step<'a> {
    Single(Kind, Object<'a>),
    Put(usize, Change<'a>),
    Delete(usize, Entry),
    Replace(usize),
    /// The runs of a judgement that was sent in a whole collection.
    Runs(usize, Object<'a>),
}

pub(super) struct Writer<'w, 'a> {
    pub objects: &'w Objects<'a>,
    pub token: &'w mut Token,
    pub lines: Vec<String>,
}

#[derive(Serialize)]
struct Event<'e, T> {
    r#type: &'static str,
    id: Option<&'e Id>,
    data: T,
    token: String,
}

impl Writer<'_, '_> {
    pub fn write(mut self, step: Step<'_>) -> Vec<String> {
        match step {
            Step::Single(kind, object) => self.line(kind, None, object),
            Step::Put(index, Change { object, old }) => {
                if let Some(old) = old {
                    self.forget(index, &old);
                }
                self.token.0[index].add(object.id(), Entry::of(&object).weight());
                self.line(COLLECTIONS[index], Some(object.id()), &object);
                self.runs(index, &object);
            }
            Step::Delete(index, old) => {
                self.forget(index, &old);
                self.line(COLLECTIONS[index], Some(&old.id), ());
            }
            Step::Replace(index) => self.replace(index),
            Step::Runs(index, judgement) => self.runs(index, &judgement),
        }
        self.lines
    }

    /// Deletes an entry's runs, and takes it out of the token for the next line.
    fn forget(&mut self, index: usize, old: &Entry) {
        if let Id::Serial(judgement) = old.id {
            for run in (0..old.runs).rev() {
                self.token.0[index].add(&old.id, RUN_WEIGHT.wrapping_neg());
                self.line(Kind::Runs, Some(&Id::Run(judgement, run)), ());
            }
        }
        self.token.0[index].add(&old.id, old.weight().wrapping_neg());
    }

    fn runs(&mut self, index: usize, judgement: &Object<'_>) {
        for run in self.objects.runs_of(judgement) {
            self.token.0[index].add(run.id(), RUN_WEIGHT);
            self.line(Kind::Runs, Some(run.id()), &run);
        }
    }

    fn replace(&mut self, index: usize) {
        let kind = COLLECTIONS[index];
        // There may be too many runs for one line, so they are cleared and then sent one by one.
        if kind == Kind::Judgements && self.objects.offered_runs().is_some() {
            self.token.0[index].sum = self.token.0[index].sum.wrapping_add(SPOILER);
            self.line(Kind::Runs, None, [(); 0]);
        }
        let (all, mut mark) = (Vec::from_iter(self.objects.list(kind)), Mark::default());
        for object in &all {
            mark.add(object.id(), Entry::of(object).weight());
        }
        self.token.0[index] = mark;
        self.line(kind, None, all);
    }

    fn line(&mut self, kind: Kind, id: Option<&Id>, data: impl Serialize) {
        let event = Event { r#type: kind.name(), id, data, token: self.token.encode() };
        let line = serde_json::to_string(&event).expect("every key of an object is a string");
        self.lines.push(line + "\n");
    }
}
