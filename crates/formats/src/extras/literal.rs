//! Arguments and results as they are written down, in TOML or in JSON.

use assize_model::{Type, Value};

/// An error completes the sentence "the value …".
type Result<T> = std::result::Result<T, String>;

/// A string stands for JSON wherever the type cannot be a string.
pub(super) fn typed(written: &toml::Value, kind: &Type) -> Result<Value> {
    let may_be_null = *kind == Type::Optional(Type::String.into());
    match written.as_str() {
        Some("null") if may_be_null => {
            Err("\"null\" could be null or that word; use JSON to say which".to_owned())
        }
        Some(text) if *kind != Type::String && !may_be_null => checked(json(text)?, kind),
        _ => checked(from_toml(written)?, kind),
    }
}

pub(super) fn checked(value: Value, kind: &Type) -> Result<Value> {
    let shown = value.abridged();
    let is_needless = *kind == Type::Nothing && value != Value::Null;
    let value = shaped(value, kind).canonical(kind);
    if value.fits(kind) && !is_needless {
        Ok(value)
    } else {
        Err(format!("{shown} is not of type {kind}"))
    }
}

pub(super) fn json(text: &str) -> Result<Value> {
    let parsed = serde_json::from_str(text)
        .map_err(|error| format!("{text:.40?} is a string, and not JSON ({error})"))?;
    Ok(from_json(parsed))
}

fn from_json(value: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match value {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Int)
        }
        Json::String(text) => Value::String(text),
        Json::Array(items) => Value::Sequence(items.into_iter().map(from_json).collect()),
        Json::Object(pairs) => Value::Map(
            pairs.into_iter().map(|(key, value)| (Value::String(key), from_json(value))).collect(),
        ),
    }
}

fn from_toml(value: &toml::Value) -> Result<Value> {
    use toml::Value as Toml;
    Ok(match value {
        Toml::Boolean(truth) => Value::Bool(*truth),
        Toml::Integer(number) => Value::Int(*number),
        Toml::Float(number) => Value::Float(*number),
        Toml::String(text) => Value::String(text.clone()),
        Toml::Datetime(date) => return Err(format!("{date} is a date; put it in quotes")),
        Toml::Array(items) => Value::Sequence(items.iter().map(from_toml).collect::<Result<_>>()?),
        Toml::Table(pairs) => {
            let pairs = pairs
                .iter()
                .map(|(key, value)| Ok((Value::String(key.clone()), from_toml(value)?)));
            Value::Map(pairs.collect::<Result<_>>()?)
        }
    })
}

/// Neither notation has nodes, or keys that are not strings.
fn shaped(value: Value, kind: &Type) -> Value {
    match (value, kind) {
        (value, Type::Optional(inner)) => shaped(value, inner),
        (Value::Sequence(items), Type::LinkedList(_)) => Value::LinkedList(items),
        (Value::Sequence(items), Type::Tree(_)) => Value::Tree(items),
        (Value::Sequence(items), Type::List(inner)) => {
            Value::List(items.into_iter().map(|item| shaped(item, inner)).collect())
        }
        (Value::Sequence(items), Type::Tuple(kinds)) if items.len() == kinds.len() => Value::Tuple(
            items.into_iter().zip(kinds).map(|(item, kind)| shaped(item, kind)).collect(),
        ),
        (Value::Map(pairs), Type::Map(keys, values)) => {
            let key = |key: Value| match &key {
                Value::String(text) if **keys != Type::String => json(text).unwrap_or(key),
                _ => key,
            };
            Value::Map(
                pairs.into_iter().map(|(name, value)| (key(name), shaped(value, values))).collect(),
            )
        }
        (value, _) => value,
    }
}
