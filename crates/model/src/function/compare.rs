//! Holding a canonical result against the expected one.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use super::Value;

/// What a result may differ in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// How far a float may be from the expected one, by itself or as a fraction of that.
    pub tolerance: f64,
    /// Which lists may come in any order.
    pub order: Order,
}

/// Which lists may come in any order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// None.
    #[default]
    Fixed,
    /// Those that lie in no other list.
    OuterFree,
    /// All.
    Free,
}

impl Comparison {
    /// Words such as `6, expected 5`, unless the two agree.
    pub(super) fn difference(self, value: &Value, expected: &Value) -> Option<String> {
        let sorted =
            (self.order != Order::Fixed).then(|| [value, expected].map(|one| self.sorted(one)));
        let (ours, theirs) = sorted.as_ref().map_or((value, expected), |[a, b]| (a, b));
        let (path, ours, theirs) = self.first_difference(ours, theirs)?;
        if sorted.as_ref().is_some_and(|[ours, theirs]| self.can_pair(ours, theirs)) {
            return None;
        }
        let words = format!("{}, expected {}", value.abridged(), expected.abridged());
        let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
        Some(match ours.items().zip(theirs.items()) {
            _ if sorted.is_some() => words + " in any order",
            _ if value.start().is_ok() && expected.start().is_ok() => words,
            Some((ours, theirs)) if ours.len() != theirs.len() => {
                format!("{words}; the length{place} is {}, expected {}", ours.len(), theirs.len())
            }
            _ if path.is_empty() => words,
            _ => format!("{words};{place} is {}, expected {}", ours.abridged(), theirs.abridged()),
        })
    }

    /// Items that are nearly equal can be sorted into other places than those that they match.
    fn can_pair(self, value: &Value, expected: &Value) -> bool {
        const MOST_PAIRED: usize = 5000;
        let (Value::List(ours), Value::List(theirs)) = (value, expected) else { return false };
        let mut left = Vec::from_iter(theirs);
        let mut take_match = |item| {
            left.iter()
                .position(|other| self.first_difference(item, other).is_none())
                .map(|place| left.remove(place))
                .is_some()
        };
        self.tolerance > 0.0
            && ours.len() == theirs.len()
            && ours.len() <= MOST_PAIRED
            && ours.iter().all(&mut take_match)
    }

    fn sorted(self, value: &Value) -> Value {
        match value {
            Value::List(items) => {
                let inner = |item: &Value| {
                    if self.order == Order::Free { self.sorted(item) } else { item.clone() }
                };
                let mut items: Vec<_> = items.iter().map(inner).collect();
                items.sort_by(Value::order);
                Value::List(items)
            }
            Value::Tuple(items) => {
                Value::Tuple(items.iter().map(|item| self.sorted(item)).collect())
            }
            Value::Map(pairs) => Value::Map(
                pairs.iter().map(|(key, value)| (key.clone(), self.sorted(value))).collect(),
            ),
            _ => value.clone(),
        }
    }

    /// The way to the first part that differs, and that part of each.
    fn first_difference<'a>(
        self,
        value: &'a Value,
        expected: &'a Value,
    ) -> Option<(String, &'a Value, &'a Value)> {
        let within = |step: &dyn std::fmt::Display, (path, ours, theirs)| {
            (format!("[{step:.40}]{path}"), ours, theirs)
        };
        let agree = match (value, expected, value.items().zip(expected.items())) {
            _ if discriminant(value) != discriminant(expected) => false,
            (Value::Other(_), ..) => false,
            (&Value::Float(a), &Value::Float(b), _) => {
                a == b
                    || a.is_nan() && b.is_nan()
                    || b.is_finite() && (a - b).abs() <= self.tolerance * b.abs().max(1.0)
            }
            (Value::Map(ours), Value::Map(theirs), _)
                if ours.iter().map(|pair| &pair.0).eq(theirs.iter().map(|pair| &pair.0)) =>
            {
                let mut pairs = ours.iter().zip(theirs);
                return pairs.find_map(|((key, a), (_, b))| {
                    Some(within(key, self.first_difference(a, b)?))
                });
            }
            (.., Some((ours, theirs))) if ours.len() == theirs.len() => {
                let mut pairs = ours.iter().zip(theirs).enumerate();
                return pairs.find_map(|(place, (a, b))| {
                    Some(within(&place, self.first_difference(a, b)?))
                });
            }
            _ => value == expected,
        };
        (!agree).then_some((String::new(), value, expected))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(numbers: impl IntoIterator<Item = i64>) -> Value {
        Value::List(numbers.into_iter().map(Value::Int).collect())
    }

    #[test]
    fn types_are_strict() {
        let differs = |value| Comparison::default().difference(&value, &Value::Int(1));
        assert_eq!(differs(Value::Int(1)), None);
        assert_eq!(differs(Value::Bool(true)).unwrap(), "true, expected 1");
        assert_eq!(differs(Value::Float(1.0)).unwrap(), "1.0, expected 1");
        assert_eq!(differs(Value::String("1".into())).unwrap(), "\"1\", expected 1");
    }

    #[test]
    fn a_tolerance_admits_nothing_that_is_not_a_near_number() {
        let loose = Comparison { tolerance: 1e-3, ..Comparison::default() };
        let agree = |a, b| loose.difference(&Value::Float(a), &Value::Float(b)).is_none();
        assert!(agree(0.0005, 0.0) && agree(1e6 + 900.0, 1e6) && agree(f64::NAN, f64::NAN));
        assert!(
            !agree(0.002, 0.0)
                && !agree(f64::NAN, 1.0)
                && !agree(f64::INFINITY, 1.0)
                && !agree(1.0, f64::INFINITY)
        );
    }

    #[test]
    fn order_is_free_only_as_deep_as_asked_and_repeats_count() {
        let agree = |order, a: &Value, b: &Value| {
            Comparison { tolerance: 0.0, order }.difference(a, b).is_none()
        };
        let (one, other) = (
            Value::List(vec![list([1, 2]), list([3])]),
            Value::List(vec![list([3]), list([2, 1])]),
        );
        assert!(agree(Order::Free, &one, &other) && !agree(Order::OuterFree, &one, &other));
        assert!(
            agree(Order::OuterFree, &list([2, 1]), &list([1, 2]))
                && !agree(Order::Free, &list([1, 1, 2]), &list([1, 2, 2]))
        );
    }

    #[test]
    fn a_difference_beyond_what_is_shown_is_pointed_out() {
        let differs = |value| Comparison::default().difference(&value, &list(0..500)).unwrap();
        assert!(differs(list((0..499).chain([7]))).ends_with("…; at [499] is 7, expected 499"));
        assert!(differs(list(0..499)).ends_with("…; the length is 499, expected 500"));
    }
}
