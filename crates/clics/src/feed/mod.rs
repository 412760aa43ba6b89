//! The event feed: the differences between successive views of one caller. What the clock changes, such
//! as problems at the start and verdicts at the thaw, is a difference like any other.

mod ledger;
mod lines;
mod token;

use self::ledger::Ledger;
use self::lines::{Step, Writer};
pub use self::token::UnknownToken;
use self::token::{COLLECTIONS, Token};
use crate::{Kind, Objects};

/// One connection's feed. It remembers an id and a hash of each object, and nothing of the record.
#[derive(Debug, Default)]
pub struct Feed {
    token: Token,
    /// One for each of [`COLLECTIONS`], once there has been a view.
    ledgers: [Option<Ledger>; COLLECTIONS.len()],
    /// The hashes of the contest and of its state.
    singles: [Option<u64>; 2],
    is_finished: bool,
}

impl Feed {
    /// A feed for a client that has nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// A feed for a client that has read up to the line with this token, from any server. A collection
    /// that has only grown since goes on from there, and any other is replaced as a whole.
    pub fn since(token: &str) -> Result<Self, UnknownToken> {
        Ok(Self { token: Token::parse(token)?, ..Self::default() })
    }

    /// Whether `end_of_updates` has been given, after which there are no more lines.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The lines that bring the client up to `objects`, each with its newline. They are written as they
    /// are taken, and all must be taken before the next call.
    pub fn advance<'s>(
        &'s mut self,
        objects: &'s Objects<'s>,
    ) -> impl Iterator<Item = String> + Send + 's {
        let steps = if self.is_finished { Vec::new() } else { self.plan(objects) };
        let token = &mut self.token;
        steps
            .into_iter()
            .flat_map(move |step| Writer { objects, token, lines: Vec::new() }.write(step))
    }

    fn plan<'a>(&mut self, objects: &Objects<'a>) -> Vec<Step<'a>> {
        // `last` is taken backwards, so that nothing is deleted while something refers to it.
        let (mut steps, mut last) = (Vec::new(), Vec::new());
        let state = objects.state();
        self.is_finished = state.end_of_updates.is_some();
        for (kind, sent) in [Kind::Contest, Kind::State].into_iter().zip(&mut self.singles) {
            // A client that hears that the results are final may act on those that it has.
            let is_last = kind == Kind::State && state.finalized.is_some();
            for object in objects.list(kind) {
                let hash = ledger::hash(&object);
                if sent.replace(hash) != Some(hash) {
                    (if is_last { &mut last } else { &mut steps }).push(Step::Single(kind, object));
                }
            }
        }
        for (index, kind) in COLLECTIONS.into_iter().enumerate() {
            let known = self.ledgers[index].take();
            let Some(mut ledger) =
                known.or_else(|| Ledger::recover(objects, kind, self.token.0[index]))
            else {
                self.ledgers[index] = Some(Ledger::of(objects.list(kind)));
                steps.push(Step::Replace(index));
                let with_runs = objects.list(kind).filter(|object| object.runs() > 0);
                steps.extend(with_runs.map(|judgement| Step::Runs(index, judgement)));
                continue;
            };
            let (changes, gone) = ledger.update(objects, kind);
            self.ledgers[index] = Some(ledger);
            // A submission may never have two current judgements.
            let deletions = if kind == Kind::Judgements { &mut steps } else { &mut last };
            deletions.extend(gone.into_iter().map(|entry| Step::Delete(index, entry)));
            steps.extend(changes.into_iter().map(|change| Step::Put(index, change)));
        }
        steps.extend(last.into_iter().rev());
        steps
    }
}
