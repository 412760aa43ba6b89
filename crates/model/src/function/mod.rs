//! Problems whose submissions are a function or a class.

mod compare;
mod errors;
mod signature;
mod value;

use std::fmt::Write;

use serde::{Deserialize, Serialize};

pub use self::compare::{Comparison, Order};
pub use self::errors::Thrown;
pub use self::signature::{Parameter, Signature, Type};
pub use self::value::Value;
use crate::Verdict;

/// The largest whole number that a float tells apart from its neighbours.
const LARGEST_SAFE: u64 = (1 << 53) - 1;
/// How many earlier calls a message recounts.
const MOST_RECOUNTED: usize = 6;

/// What a submission has to define.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The function; or else a class's constructor, and then its methods.
    pub signatures: Vec<Signature>,
    /// How results are held against the expected ones.
    pub comparison: Comparison,
}

/// One call, and what should come of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The place of its signature.
    pub callee: usize,
    /// One for each parameter.
    pub arguments: Vec<Value>,
    /// How it should end, unless the reference solution has yet to show that.
    pub ending: Option<Ending>,
    /// What each `mut` argument should be afterwards, likewise.
    pub changes: Vec<Option<Value>>,
}

/// How a call should end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// With this result.
    Returns(Value),
    /// With an error, which may have to be of one class.
    Raises(Option<String>),
}

/// How a call did end, as the submission tells it.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// With a result, and with its `mut` arguments like this.
    Returned(Value, Vec<Value>),
    /// With an error.
    Raised(Thrown),
}

impl Step {
    /// Whether all that should come of it is known.
    pub fn is_settled(&self) -> bool {
        match self.ending {
            Some(Ending::Raises(_)) => true,
            Some(Ending::Returns(_)) => self.changes.iter().all(Option::is_some),
            None => false,
        }
    }

    /// Expects `reply`, wherever nothing is expected yet.
    pub fn settle(&mut self, reply: &Reply) {
        if let Reply::Returned(value, changed) = reply {
            self.ending.get_or_insert_with(|| Ending::Returns(value.clone()));
            for (expected, value) in self.changes.iter_mut().zip(changed) {
                expected.get_or_insert_with(|| value.clone());
            }
        }
    }

    /// Whether one of its arguments has a whole number that a float cannot hold.
    pub fn has_large_numbers(&self) -> bool {
        let is_large =
            |value: &Value| matches!(value, Value::Int(n) if n.unsigned_abs() > LARGEST_SAFE);
        self.arguments.iter().any(|argument| argument.any(&is_large))
    }
}

impl Function {
    /// The ids of the languages that function problems serve.
    pub const LANGUAGES: &[&str] =
        &["python3", "javascript", "typescript", "java", "cpp", "rust", "go"];

    /// Whether it is a class.
    pub fn is_class(&self) -> bool {
        self.signatures.len() > 1
    }

    /// What linked lists hold, if any signature has one.
    pub fn list_element(&self) -> Option<&Type> {
        self.types().find_map(|one| {
            if let Type::LinkedList(element) = one { Some(&**element) } else { None }
        })
    }

    /// What trees hold, if any signature has one.
    pub fn tree_element(&self) -> Option<&Type> {
        self.types()
            .find_map(|one| if let Type::Tree(element) = one { Some(&**element) } else { None })
    }

    /// Every type in its signatures, at any depth.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        let outermost = self.signatures.iter().flat_map(|signature| {
            signature.parameters.iter().map(|parameter| &parameter.kind).chain([&signature.returns])
        });
        outermost.flat_map(Type::parts)
    }

    /// Puts what came of `step` in the form that its signature's types give it.
    pub fn canonical(&self, step: &Step, reply: Reply) -> Reply {
        let Reply::Returned(value, changed) = reply else { return reply };
        let signature = &self.signatures[step.callee];
        let changed = changed.into_iter().zip(signature.changed());
        let changed = changed.map(|(value, parameter)| value.canonical(&parameter.kind));
        Reply::Returned(value.canonical(&signature.returns), changed.collect())
    }

    /// The last of `steps` as a message names it, such as `after Stack(2), push(1): pop()`.
    pub fn describe(&self, steps: &[Step]) -> String {
        let call = |step: &Step| {
            let arguments: Vec<_> = step.arguments.iter().map(Value::abridged).collect();
            format!("{}({})", self.signatures[step.callee].name, arguments.join(", "))
        };
        let Some((last, earlier)) = steps.split_last() else { return String::new() };
        let left_out = earlier.len().saturating_sub(MOST_RECOUNTED);
        let mut text = String::new();
        for (place, step) in earlier.iter().enumerate().skip(left_out) {
            let start = match place {
                0 => "after ".to_owned(),
                _ if place == left_out => format!("after {left_out} more calls and "),
                _ => ", ".to_owned(),
            };
            _ = write!(text, "{start}{}", call(step));
        }
        text + if earlier.is_empty() { "" } else { ": " } + &call(last)
    }

    /// What is wrong with a canonical reply. The words follow those of [`describe`](Self::describe).
    /// Without `compares`, values need only be of the right types.
    pub fn fault(&self, step: &Step, reply: &Reply, compares: bool) -> Option<(Verdict, String)> {
        let signature = &self.signatures[step.callee];
        let (value, changed) = match (reply, &step.ending) {
            (Reply::Raised(error), Some(Ending::Raises(class))) => {
                let wanted = class.as_deref().unwrap_or("a deliberate error");
                let message = || format!("raised {error}, expected {wanted}");
                return (!error.counts_as(class.as_deref())).then(|| (Verdict::WA, message()));
            }
            (Reply::Raised(error), _) => return Some((Verdict::RTE, format!("raised {error}"))),
            (Reply::Returned(value, _), Some(Ending::Raises(class))) => {
                let result = if signature.returns == Type::Nothing {
                    String::new()
                } else {
                    format!(" {}", value.abridged())
                };
                let wanted = class.as_deref().unwrap_or("an error");
                return Some((
                    Verdict::WA,
                    format!("returned{result}, expected it to raise {wanted}"),
                ));
            }
            (Reply::Returned(value, changed), _) => (value, changed),
        };
        let differs = |value: &Value, expected: Option<&Value>, kind: &Type| match expected
            .filter(|_| compares)
        {
            Some(expected) => self.comparison.difference(value, expected),
            None => (!value.fits(kind))
                .then(|| format!("{}, which is not of type {kind}", value.abridged())),
        };
        let expected =
            if let Some(Ending::Returns(expected)) = &step.ending { Some(expected) } else { None };
        let result =
            differs(value, expected, &signature.returns).map(|words| format!("returned {words}"));
        let mut changes = changed.iter().zip(&step.changes).zip(signature.changed());
        let fault = result.or_else(|| {
            changes.find_map(|((value, expected), Parameter { name, kind, .. })| {
                Some(format!("left {name} as {}", differs(value, expected.as_ref(), kind)?))
            })
        });
        fault.map(|message| (Verdict::WA, message))
    }
}
