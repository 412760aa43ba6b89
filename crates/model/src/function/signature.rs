//! Signatures such as `merge(mut xs: list[int], limit: int?) -> bool`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const DEEPEST: usize = 16;
/// Rust's harness has an implementation for each length.
const LONGEST_TUPLE: usize = 6;
const TYPES: &str = "int, float, bool, string, list[T], map[K, V], optional[T], tuple[A, B], linked_list[T] and tree[T]";

/// The name, parameters and result of a function, a constructor or a method.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The type of its result.
    pub returns: Type,
}

/// One parameter of a [`Signature`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Type,
    /// Whether what the call leaves in it is checked.
    pub is_changed: bool,
}

/// The types that every language has a form of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// No result. Whatever is returned is passed over.
    Nothing,
    /// A whole number of 64 bits.
    Int,
    /// A float of 64 bits.
    Float,
    /// True or false.
    Bool,
    /// Unicode text.
    String,
    /// Any number of these, in order.
    List(Box<Type>),
    /// Keys and their values, in no order.
    Map(Box<Type>, Box<Type>),
    /// One of these, or null.
    Optional(Box<Type>),
    /// One of each.
    Tuple(Vec<Type>),
    /// Nodes with `val` and `next`.
    LinkedList(Box<Type>),
    /// Nodes with `val`, `left` and `right`.
    Tree(Box<Type>),
}

impl Signature {
    /// The parameters that are marked `mut`.
    pub fn changed(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_changed)
    }
}

impl Type {
    /// Whether it has no parts.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Bool | Self::String)
    }

    /// Itself, and the types within it at any depth.
    pub(super) fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::List(one) | Self::Optional(one) | Self::LinkedList(one) | Self::Tree(one) => {
                one.parts()
            }
            Self::Map(key, value) => [key.parts(), value.parts()].concat(),
            Self::Tuple(all) => all.iter().flat_map(Self::parts).collect(),
            _ => Vec::new(),
        };
        [vec![self], inner].concat()
    }

    /// A linked list or a tree can be null as it is, since an empty one has no node.
    fn optional(self) -> Self {
        match self {
            Self::Nothing | Self::Optional(_) | Self::LinkedList(_) | Self::Tree(_) => self,
            _ => Self::Optional(self.into()),
        }
    }

    fn named(name: &str, inner: Vec<Self>) -> Result<Self, String> {
        let boxed = |one: &Self| Box::new(one.clone());
        let element = inner.first().map_or(Box::new(Self::Int), boxed);
        Ok(match (name.to_ascii_lowercase().replace('_', "").as_str(), &inner[..]) {
            _ if inner.contains(&Self::Nothing) => {
                return Err(format!("a {name} cannot hold none"));
            }
            ("none" | "void", []) => Self::Nothing,
            ("int" | "long" | "int64" | "i64", []) => Self::Int,
            ("float" | "double" | "f64", []) => Self::Float,
            ("bool" | "boolean", []) => Self::Bool,
            ("string" | "str", []) => Self::String,
            ("list", [one]) => Self::List(boxed(one)),
            ("optional", [one]) => one.clone().optional(),
            ("map" | "dict", [key @ (Self::Int | Self::Bool | Self::String), value]) => {
                Self::Map(boxed(key), boxed(value))
            }
            ("map" | "dict", [key, _]) => {
                return Err(format!("a map's keys are int, bool or string, and not {key}"));
            }
            ("tuple", _) if (2..=LONGEST_TUPLE).contains(&inner.len()) => Self::Tuple(inner),
            ("tuple", _) => return Err(format!("a tuple has from 2 to {LONGEST_TUPLE} types")),
            ("linkedlist" | "listnode", [] | [_]) if element.is_scalar() => {
                Self::LinkedList(element)
            }
            ("tree" | "binarytree" | "treenode", [] | [_]) if element.is_scalar() => {
                Self::Tree(element)
            }
            ("linkedlist" | "listnode" | "tree" | "binarytree" | "treenode", _) => {
                return Err("a node holds one int, float, bool or string".to_owned());
            }
            _ => {
                return Err(format!(
                    "{name:.40} with {} types in brackets is none of {TYPES}",
                    inner.len()
                ));
            }
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("none"),
            Self::Int => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Bool => f.write_str("bool"),
            Self::String => f.write_str("string"),
            Self::List(one) => write!(f, "list[{one}]"),
            Self::Map(key, value) => write!(f, "map[{key}, {value}]"),
            Self::Optional(one) => write!(f, "optional[{one}]"),
            Self::Tuple(all) => write!(
                f,
                "tuple[{}]",
                all.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
            Self::LinkedList(one) => write!(f, "linked_list[{one}]"),
            Self::Tree(one) => write!(f, "tree[{one}]"),
        }
    }
}

impl FromStr for Signature {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut rest = Rest(text);
        let name = rest.name()?.to_owned();
        rest.expect("(")?;
        let parameters = rest.list(")", Rest::parameter)?;
        let returns = if rest.take("->") { rest.kind(0)? } else { Type::Nothing };
        let is_repeated = |&(place, one): &(usize, &Parameter)| {
            parameters[..place].iter().any(|other| other.name == one.name)
        };
        if let Some((_, repeated)) = parameters.iter().enumerate().find(is_repeated) {
            return Err(format!("two parameters are named {}", repeated.name));
        }
        rest.0
            .trim()
            .is_empty()
            .then_some(Self { name, parameters, returns })
            .ok_or_else(|| rest.lacks("`->` or the end"))
    }
}

/// What is left to read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn lacks(&self, what: &str) -> String {
        match self.0.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest:.20}`"),
        }
    }

    fn take(&mut self, sign: &str) -> bool {
        self.0.trim_start().strip_prefix(sign).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        self.take(sign).then_some(()).ok_or_else(|| self.lacks(&format!("`{sign}`")))
    }

    fn name(&mut self) -> Result<&'a str, String> {
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(self.lacks("a name"));
        }
        self.0 = &text[end..];
        Ok(&text[..end])
    }

    fn list<T>(
        &mut self,
        end: &str,
        item: impl Fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(",") {
                return self.expect(end).map(|()| items);
            }
        }
        Ok(items)
    }

    fn parameter(&mut self) -> Result<Parameter, String> {
        let marked = self.take("mut ");
        let name = self.name()?.to_owned();
        self.expect(":")?;
        let is_changed = marked | self.take("mut ");
        match self.kind(0)? {
            Type::Nothing => Err(format!("{name} cannot be of type none")),
            kind @ (Type::List(_) | Type::Map(..) | Type::LinkedList(_) | Type::Tree(_)) => {
                Ok(Parameter { name, kind, is_changed })
            }
            kind if is_changed => {
                Err(format!("{name} is marked mut, and a call cannot change a {kind}"))
            }
            kind => Ok(Parameter { name, kind, is_changed }),
        }
    }

    fn kind(&mut self, depth: usize) -> Result<Type, String> {
        if depth > DEEPEST {
            return Err(format!("types are nested more than {DEEPEST} deep"));
        }
        let name = self.name()?;
        let end = [("[", "]"), ("<", ">")].into_iter().find(|(start, _)| self.take(start));
        let inner = end.map(|(_, end)| self.list(end, |rest| rest.kind(depth + 1))).transpose()?;
        let kind = Type::named(name, inner.unwrap_or_default())?;
        let is_optional = self.take("?") || self.take("|") && self.expect("None").map(|()| true)?;
        Ok(if is_optional { kind.optional() } else { kind })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_type_means_the_same() {
        let returns =
            |kind: &str| format!("f() -> {kind}").parse::<Signature>().unwrap().returns.to_string();
        for kind in ["map[string, optional[int]]", "dict[str, int | None]", "Map<String, long?>"] {
            assert_eq!(returns(kind), "map[string, optional[int]]");
        }
        assert_eq!(returns("Optional[TreeNode]"), "tree[int]");
    }

    #[test]
    fn a_fault_is_named() {
        let fault = |text: &str| text.parse::<Signature>().unwrap_err();
        assert_eq!(fault("f(a, b)"), "expected `:` at `, b)`");
        assert_eq!(fault("f(a: int"), "expected `)` at the end");
        assert_eq!(fault("f(a: int): int"), "expected `->` or the end at `: int`");
        assert!(
            fault("f(mut a: int)").contains("cannot change")
                && fault("f(a: set[int])").contains("none of")
        );
        assert!(fault(&format!("f(a: {})", "list[".repeat(9999))).contains("deep"));
    }
}
