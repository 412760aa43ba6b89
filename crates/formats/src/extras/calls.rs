//! `[[function.calls]]`: one test each.

use std::collections::BTreeMap;

use assize_model::{Ending, Function, Signature, Step, Type, Value, Visibility};
use serde::Deserialize;

use super::literal;
use super::rules::Points;

type Result<T> = std::result::Result<T, String>;

/// A test, or one of its `steps`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Call {
    pub name: Option<String>,
    pub points: Option<Points>,
    pub visibility: Option<Visibility>,
    method: Option<String>,
    arguments: Option<toml::Value>,
    returns: Option<toml::Value>,
    returns_json: Option<String>,
    raises: Option<Raises>,
    changes: BTreeMap<String, toml::Value>,
    steps: Vec<Call>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected an error's class in quotes, or true for any")]
enum Raises {
    Any(bool),
    Class(String),
}

impl Call {
    pub fn steps(&self, function: &Function) -> Result<Vec<Step>> {
        let first = self.step(0, &function.signatures[0])?;
        if self.method.is_some() {
            return Err("`method` belongs in `steps`".to_owned());
        } else if !self.steps.is_empty() && !function.is_class() {
            return Err("there are `steps`, and [function] lists no `methods`".to_owned());
        } else if !self.steps.is_empty() && matches!(first.ending, Some(Ending::Raises(_))) {
            return Err("no `steps` can follow a constructor that raises an error".to_owned());
        }
        let later = self.steps.iter().zip(1..).map(|(step, number)| {
            step.method_call(function).map_err(|fault| format!("in step {number}, {fault}"))
        });
        std::iter::once(Ok(first)).chain(later).collect()
    }

    fn method_call(&self, function: &Function) -> Result<Step> {
        if self.name.is_some()
            || self.points.is_some()
            || self.visibility.is_some()
            || !self.steps.is_empty()
        {
            return Err(
                "`name`, `points`, `visibility` and `steps` belong to the whole test".to_owned()
            );
        }
        let name = self.method.as_ref().ok_or("`method` is missing")?;
        let mut methods = function.signatures.iter().enumerate().skip(1);
        let found = methods.find(|(_, method)| method.name == *name);
        let (callee, signature) =
            found.ok_or_else(|| format!("{name:.40} is not among the `methods`"))?;
        self.step(callee, signature)
    }

    fn step(&self, callee: usize, signature: &Signature) -> Result<Step> {
        let is_changed =
            |name: &String| signature.changed().any(|parameter| parameter.name == *name);
        if let Some(name) = self.changes.keys().find(|name| !is_changed(name)) {
            return Err(format!(
                "`changes` names {name:.40}, which the signature does not mark as `mut {name:.40}`"
            ));
        }
        let changes = signature.changed().map(|parameter| {
            let value = self
                .changes
                .get(&parameter.name)
                .map(|value| literal::typed(value, &parameter.kind));
            value.transpose().map_err(|fault| format!("in `changes`, {fault}"))
        });
        Ok(Step {
            callee,
            arguments: self.arguments(signature)?,
            ending: self.ending(&signature.returns)?,
            changes: changes.collect::<Result<_>>()?,
        })
    }

    fn arguments(&self, Signature { name, parameters, .. }: &Signature) -> Result<Vec<Value>> {
        let kinds = parameters.iter().map(|parameter| &parameter.kind);
        let not_a_list =
            || Err("`arguments` has to be a list, with one value for each parameter".to_owned());
        let (count, values): (_, Vec<_>) = match &self.arguments {
            None => (0, Vec::new()),
            Some(toml::Value::Array(all)) => (
                all.len(),
                all.iter().zip(kinds).map(|(one, kind)| literal::typed(one, kind)).collect(),
            ),
            Some(toml::Value::String(text)) => match literal::json(text)? {
                Value::Sequence(all) => (
                    all.len(),
                    all.into_iter()
                        .zip(kinds)
                        .map(|(one, kind)| literal::checked(one, kind))
                        .collect(),
                ),
                _ => return not_a_list(),
            },
            Some(_) => return not_a_list(),
        };
        if count != parameters.len() {
            let hint = if parameters.len() == 1 && count > 1 {
                "; a list as an argument needs brackets of its own"
            } else {
                ""
            };
            return Err(format!(
                "`arguments` has {count} values, and {name} takes {}{hint}",
                parameters.len()
            ));
        }
        let named = values.into_iter().zip(parameters);
        named
            .map(|(value, parameter)| {
                value.map_err(|fault| format!("for {}, {fault}", parameter.name))
            })
            .collect()
    }

    fn ending(&self, kind: &Type) -> Result<Option<Ending>> {
        let raises = match &self.raises {
            None | Some(Raises::Any(false)) => None,
            Some(Raises::Any(true)) => Some(None),
            Some(Raises::Class(class)) => Some(Some(class.clone())),
        };
        let value = match (&self.returns, &self.returns_json, raises) {
            (None, None, None) => {
                return Ok((*kind == Type::Nothing).then_some(Ending::Returns(Value::Null)));
            }
            (None, None, Some(class)) if self.changes.is_empty() => {
                return Ok(Some(Ending::Raises(class)));
            }
            (Some(value), None, None) => literal::typed(value, kind),
            (None, Some(text), None) => {
                literal::json(text).and_then(|value| literal::checked(value, kind))
            }
            _ => {
                return Err(
                    "a call either returns one value, or raises an error and has no `changes`"
                        .to_owned(),
                );
            }
        };
        value
            .map(|value| Some(Ending::Returns(value)))
            .map_err(|fault| format!("for the result, {fault}"))
    }
}
