//! Plain values: all that goes into a function, and all that comes out.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use super::Type;

/// How many characters of a value a message shows.
const LONGEST_SHOWN: usize = 160;

/// An argument or a result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A float.
    Float(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// A tuple.
    Tuple(Vec<Value>),
    /// A list or a tuple, from a language that has one form for both.
    Sequence(Vec<Value>),
    /// Keys and their values.
    Map(Vec<(Value, Value)>),
    /// The values of a linked list's nodes.
    LinkedList(Vec<Value>),
    /// Those of a tree's, level by level, with a null for each child that a node lacks.
    Tree(Vec<Value>),
    /// Words for anything else. It equals nothing.
    Other(String),
}

impl Value {
    /// Its one form as a `kind`. What is not of that type stays as it is, and so equals nothing that is.
    pub fn canonical(self, kind: &Type) -> Self {
        let each =
            |items: Vec<Self>, kind| items.into_iter().map(|item| item.canonical(kind)).collect();
        match (self, kind) {
            (_, Type::Nothing) => Self::Null,
            (value, Type::Optional(inner)) => value.canonical(inner),
            (Self::Int(number), Type::Float) => Self::Float(number as f64),
            (Self::List(items) | Self::Sequence(items), Type::List(inner)) => {
                Self::List(each(items, inner))
            }
            (Self::Tuple(items) | Self::Sequence(items), Type::Tuple(kinds))
                if items.len() == kinds.len() =>
            {
                Self::Tuple(
                    items.into_iter().zip(kinds).map(|(item, kind)| item.canonical(kind)).collect(),
                )
            }
            (Self::Map(pairs), Type::Map(keys, values)) => {
                let pairs = pairs
                    .into_iter()
                    .map(|(key, value)| (key.canonical(keys), value.canonical(values)));
                let mut pairs: Vec<_> = pairs.collect();
                pairs.sort_by(|a, b| a.0.order(&b.0));
                Self::Map(pairs)
            }
            (Self::Null, Type::LinkedList(_)) => Self::LinkedList(Vec::new()),
            (Self::Null, Type::Tree(_)) => Self::Tree(Vec::new()),
            (Self::LinkedList(items), Type::LinkedList(inner)) => {
                Self::LinkedList(each(items, inner))
            }
            (Self::Tree(mut items), Type::Tree(inner)) => {
                while items.pop_if(|last| *last == Self::Null).is_some() {}
                Self::Tree(each(items, inner))
            }
            (value, _) => value,
        }
    }

    /// Whether it is a canonical `kind`.
    pub fn fits(&self, kind: &Type) -> bool {
        match (self, kind) {
            (Self::Null, Type::Nothing | Type::Optional(_))
            | (Self::Bool(_), Type::Bool)
            | (Self::Int(_), Type::Int)
            | (Self::Float(_), Type::Float)
            | (Self::String(_), Type::String) => true,
            (_, Type::Optional(inner)) => self.fits(inner),
            (Self::List(items), Type::List(inner))
            | (Self::LinkedList(items), Type::LinkedList(inner)) => {
                items.iter().all(|item| item.fits(inner))
            }
            (Self::Tuple(items), Type::Tuple(kinds)) => {
                items.len() == kinds.len()
                    && items.iter().zip(kinds).all(|(item, kind)| item.fits(kind))
            }
            (Self::Map(pairs), Type::Map(keys, values)) => {
                pairs.iter().all(|(key, value)| key.fits(keys) && value.fits(values))
                    && pairs.windows(2).all(|two| two[0].0 != two[1].0)
            }
            (Self::Tree(items), Type::Tree(inner)) => {
                // Each item takes a free place, and a node brings two more.
                let take = |free: usize, item: &Self| match item {
                    Self::Null => free.checked_sub(1),
                    _ => (free > 0 && item.fits(inner)).then_some(free + 1),
                };
                items.iter().try_fold(1, take).is_some()
            }
            _ => false,
        }
    }

    /// Its items, if it is any kind of sequence.
    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items)
            | Self::Tuple(items)
            | Self::Sequence(items)
            | Self::LinkedList(items)
            | Self::Tree(items) => Some(items),
            _ => None,
        }
    }

    /// Whether it, or any part of it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Map(pairs) => pairs.iter().any(|(key, value)| key.any(test) || value.any(test)),
            _ => self
                .items()
                .map_or_else(|| test(self), |items| items.iter().any(|item| item.any(test))),
        }
    }

    /// A total order, in which equal values lie together.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        fn in_turn<T>(a: &[T], b: &[T], order: impl Fn(&T, &T) -> Ordering) -> Ordering {
            let mut orders = a.iter().zip(b).map(|(a, b)| order(a, b));
            orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        let rank = |value: &Self| match value {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::Float(_) => 3,
            Self::String(_) => 4,
            Self::Map(_) => 5,
            Self::Other(_) => 6,
            _ => 7,
        };
        match (self, other, self.items().zip(other.items())) {
            (Self::Bool(a), Self::Bool(b), _) => a.cmp(b),
            (Self::Int(a), Self::Int(b), _) => a.cmp(b),
            (Self::Float(a), Self::Float(b), _) => {
                a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
            }
            (Self::String(a), Self::String(b), _) => a.cmp(b),
            (Self::Map(a), Self::Map(b), _) => {
                in_turn(a, b, |a, b| a.0.order(&b.0).then_with(|| a.1.order(&b.1)))
            }
            (.., Some((a, b))) => in_turn(a, b, Self::order),
            _ => rank(self).cmp(&rank(other)),
        }
    }

    /// As much of it as a message has room for.
    pub fn abridged(&self) -> String {
        self.start().unwrap_or_else(|start| start + "…")
    }

    /// All of it, or else its start.
    pub(super) fn start(&self) -> Result<String, String> {
        struct Bounded(String, usize);

        impl Write for Bounded {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                text.chars().try_for_each(|character| {
                    self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                    self.0.write_char(character)
                })
            }
        }

        let mut text = Bounded(String::new(), LONGEST_SHOWN);
        if write!(text, "{self}").is_ok() { Ok(text.0) } else { Err(text.0) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |place| if place == 0 { "" } else { ", " };
        let (start, items, end) = match self {
            Self::Null => return f.write_str("null"),
            Self::Bool(truth) => return write!(f, "{truth}"),
            Self::Int(number) => return write!(f, "{number}"),
            Self::Float(number) => return write!(f, "{number:?}"),
            Self::String(text) => return write!(f, "{text:?}"),
            Self::Other(words) => return f.write_str(words),
            Self::Map(pairs) => {
                f.write_char('{')?;
                for (place, (key, value)) in pairs.iter().enumerate() {
                    write!(f, "{}{key}: {value}", separator(place))?;
                }
                return f.write_char('}');
            }
            Self::List(items) | Self::Sequence(items) => ("[", items, "]"),
            Self::Tuple(items) => ("(", items, ")"),
            Self::LinkedList(items) => ("linked_list[", items, "]"),
            Self::Tree(items) => ("tree[", items, "]"),
        };
        f.write_str(start)?;
        for (place, item) in items.iter().enumerate() {
            write!(f, "{}{item}", separator(place))?;
        }
        f.write_str(end)
    }
}
