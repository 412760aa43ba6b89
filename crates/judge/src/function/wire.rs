//! What passes between the judge and a harness: lines of ASCII words, with one space between them.
//!
//! A request is `SERIAL CALLEE MARKS ARGUMENT…`. The first mark is `r` if the result is wanted, and
//! each further one is `m` for an argument that is wanted back. A reply is `SERIAL r RESULT ARGUMENT…`
//! or `SERIAL e CLASSES MESSAGE`. The first comes unasked, with serial 0, once the submission is loaded.
//!
//! | Value | Words |
//! |---|---|
//! | Null, true, false | `n`, `t`, `f` |
//! | Whole number, float | `i-5`, `d2.5` |
//! | String; words for a value of no known type | `s` or `x`, and its UTF-8 in hexadecimal |
//! | List, tuple, either of the two | `l3`, `u3` or `a3`, and then the items |
//! | Map | `m3`, and then each key and its value |
//! | Linked list, tree | `k3` or `b3`, and then the nodes' values by levels, with `n` for no node |
//!
//! The submission can write any reply that it likes, and that is worth no more than returning the value.

use std::fmt::Write;

use assize_model::{Reply, Signature, Thrown, Type, Value, printable};

const DEEPEST: usize = 48;
/// Bounds the memory that a reply takes here. A list weighs six, and a number one.
const MOST_WEIGHT: usize = 4 << 20;

pub(super) fn request(
    serial: usize,
    callee: usize,
    signature: &Signature,
    arguments: &[Value],
) -> String {
    let mut line =
        format!("{serial} {callee} {}", if signature.returns == Type::Nothing { '-' } else { 'r' });
    line.extend(
        signature.parameters.iter().map(|parameter| if parameter.is_changed { 'm' } else { '-' }),
    );
    arguments.iter().for_each(|argument| write(argument, &mut line));
    line + "\n"
}

fn write(value: &Value, line: &mut String) {
    let items = value.items().unwrap_or_default();
    _ = match value {
        Value::LinkedList(_) | Value::Tree(_) if items.is_empty() => write!(line, " n"),
        Value::Null | Value::Other(_) => write!(line, " n"),
        Value::Bool(truth) => write!(line, " {}", if *truth { 't' } else { 'f' }),
        Value::Int(number) => write!(line, " i{number}"),
        Value::Float(number) => {
            write!(line, " d{}", format!("{number:?}").replace("inf", "Infinity"))
        }
        Value::String(text) => write!(line, " s")
            .and_then(|()| text.bytes().try_for_each(|byte| write!(line, "{byte:02x}"))),
        Value::List(_) | Value::Sequence(_) => write!(line, " l{}", items.len()),
        Value::Tuple(_) => write!(line, " u{}", items.len()),
        Value::LinkedList(_) => write!(line, " k{}", items.len()),
        Value::Tree(_) => write!(line, " b{}", items.len()),
        Value::Map(pairs) => {
            _ = write!(line, " m{}", pairs.len());
            return pairs
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|part| write(part, line));
        }
    };
    items.iter().for_each(|item| write(item, line));
}

/// None unless it is the reply with this serial, with this many changed arguments.
pub(super) fn reply(line: &[u8], serial: usize, changed: usize) -> Option<Reply> {
    let mut words = Words(str::from_utf8(line).ok()?.split(' '), MOST_WEIGHT);
    words.0.next().filter(|word| *word == serial.to_string())?;
    let text = |value| {
        if let Value::String(text) = value { Some(printable(text.as_bytes())) } else { None }
    };
    let reply = match words.0.next()? {
        "r" => Reply::Returned(words.value(0)?, words.values(changed, 0)?),
        "e" => Reply::Raised(Thrown {
            classes: words.value(0)?.items()?.iter().cloned().filter_map(text).collect(),
            message: text(words.value(0)?).unwrap_or_default(),
        }),
        _ => return None,
    };
    words.0.next().is_none().then_some(reply)
}

/// The words that are left, and the weight that their values may have.
struct Words<'a>(std::str::Split<'a, char>, usize);

impl Words<'_> {
    /// No room is set aside for what a count promises.
    fn values(&mut self, count: usize, depth: usize) -> Option<Vec<Value>> {
        (0..count).map(|_| self.value(depth)).collect()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        let (tag, rest) = self.0.next().filter(|_| depth <= DEEPEST)?.split_at_checked(1)?;
        self.1 = self.1.checked_sub(if "ntfid".contains(tag) { 1 } else { 6 })?;
        let mut items = || self.values(rest.parse().ok()?, depth + 1);
        Some(match tag {
            "n" => Value::Null,
            "t" | "f" => Value::Bool(tag == "t"),
            "i" => rest.parse().map_or_else(|_| other(rest.as_bytes()), Value::Int),
            "d" => Value::Float(rest.parse().ok()?),
            "s" => String::from_utf8(bytes(rest)?)
                .map_or_else(|error| other(error.as_bytes()), Value::String),
            "x" => other(&bytes(rest)?),
            "l" => Value::List(items()?),
            "u" => Value::Tuple(items()?),
            "a" => Value::Sequence(items()?),
            "b" => Value::Tree(items()?),
            "k" => {
                let mut items = items()?;
                items.pop_if(|last| *last == Value::Null);
                Value::LinkedList(items)
            }
            "m" => {
                let pairs = (0..rest.parse::<usize>().ok()?)
                    .map(|_| self.value(depth + 1).zip(self.value(depth + 1)));
                Value::Map(pairs.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

fn other(words: &[u8]) -> Value {
    Value::Other(format!("<{}>", printable(&words[..words.len().min(200)])))
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len())
        .step_by(2)
        .map(|place| u8::from_str_radix(digits.get(place..place + 2)?, 16).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::Bool),
            any::<i64>().prop_map(Value::Int),
            any::<f64>().prop_map(Value::Float),
            any::<String>().prop_map(Value::String),
        ];
        scalar.prop_recursive(4, 40, 5, |inner| {
            let items = || prop::collection::vec(inner.clone(), 0..5);
            let pairs = prop::collection::vec((inner.clone(), inner.clone()), 0..3);
            prop_oneof![
                items().prop_map(Value::List),
                items().prop_map(Value::Tuple),
                pairs.prop_map(Value::Map)
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_value_comes_back_as_it_went_and_no_damage_is_fatal(value in values(), place: usize, byte: u8) {
            let mut line = "7 r".to_owned();
            write(&value, &mut line);
            prop_assert_eq!(reply(line.as_bytes(), 7, 0), Some(Reply::Returned(value, Vec::new())));
            prop_assert_eq!(reply(line.as_bytes(), 8, 0), None);
            let (place, mut line) = (place % line.len(), line.into_bytes());
            line[place] = byte;
            reply(&line, 7, 0);
        }
    }

    #[test]
    fn great_depths_and_counts_are_refused() {
        assert_eq!(reply(format!("1 r{} n", " l1".repeat(1 << 20)).as_bytes(), 1, 0), None);
        assert_eq!(reply(b"1 r l18446744073709551615 n", 1, 0), None);
    }
}
