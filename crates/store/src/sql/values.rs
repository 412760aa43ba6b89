//! What goes into a query, and what is read from its rows.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Column, Row as _};

use crate::Result;

/// A [`Query`], with the values of `$1`, `$2` and so on. Its text never comes from outside.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Query { text: $text.into(), values: vec![$($crate::sql::Value::from($value)),*] }
    };
}

/// A struct that is read from the columns of its fields' names.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        $vis struct $name { $($(#[$doc])* pub $field: $kind,)* }

        impl $crate::sql::Record for $name {
            fn read(row: &$crate::sql::Row) -> $crate::Result<Self> {
                Ok(Self { $($field: row.get(stringify!($field))?,)* })
            }
        }
    };
}

pub(crate) struct Query {
    pub text: Cow<'static, str>,
    pub values: Vec<Value>,
}

/// PostgreSQL needs a null's type too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Value {
    Int(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Blob(Option<ByteBuf>),
}

macro_rules! values {
    ($($kind:ty: $value:ident => $made:expr,)*) => {
        $(impl From<$kind> for Value { fn from($value: $kind) -> Self { $made } })*
    };
}

values! {
    i64: value => Self::Int(Some(value)),
    Option<i64>: value => Self::Int(value),
    bool: value => Self::Int(Some(value.into())),
    f64: value => Self::Real(Some(value)),
    Option<f64>: value => Self::Real(value),
    &str: value => Some(value).into(),
    String: value => value.as_str().into(),
    // PostgreSQL has no text with a NUL.
    Option<&str>: value => Self::Text(value.map(|text| text.replace('\0', "\u{FFFD}"))),
    Vec<u8>: value => Some(value).into(),
    Option<Vec<u8>>: value => Self::Blob(value.map(Into::into)),
}

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// What one column can be read as.
pub(crate) trait Field: Sized {
    fn from_value(value: Option<Value>) -> Option<Self>;
}

/// What a row can be read as.
pub(crate) trait Record: Sized {
    fn read(row: &Row) -> Result<Self>;
}

/// A value that is stored as CBOR.
#[derive(Debug, Clone)]
pub(crate) struct Packed<T>(pub T);

macro_rules! fields {
    ($($kind:ty: $pattern:pat => $made:expr,)*) => {
        $(impl $crate::sql::Field for $kind {
            fn from_value(value: Option<$crate::sql::Value>) -> Option<Self> {
                if let Some($pattern) = value { $made } else { None }
            }
        })*
    };
}

fields! {
    i64: Value::Int(value) => value,
    bool: Value::Int(value) => Some(value? != 0),
    f64: Value::Real(value) => value,
    String: Value::Text(value) => value,
    Vec<u8>: Value::Blob(value) => value.map(ByteBuf::into_vec),
    assize_protocol::BlobId: Value::Text(value) => value?.parse().ok(),
    assize_model::Verdict: Value::Text(value) => value?.parse().ok(),
    jiff::Timestamp: Value::Int(value) => jiff::Timestamp::from_millisecond(value?).ok(),
}

impl<T: DeserializeOwned> Field for Packed<T> {
    fn from_value(value: Option<Value>) -> Option<Self> {
        assize_protocol::decode(&Vec::from_value(value)?[..]).ok().map(Self)
    }
}

impl<T: Field> Field for Option<T> {
    fn from_value(value: Option<Value>) -> Option<Self> {
        value.map_or(Some(None), |value| T::from_value(Some(value)).map(Some))
    }
}

impl<T: Field> Record for T {
    fn read(row: &Row) -> Result<Self> {
        row.get(row.names()[0])
    }
}

macro_rules! either {
    ($subject:expr, $kind:ident, $inner:ident => $body:expr) => {
        match $subject {
            $kind::Sqlite($inner) => $body,
            $kind::Postgres($inner) => $body,
        }
    };
}

impl Row {
    pub fn names(&self) -> Vec<&str> {
        either!(self, Self, row => row.columns().iter().map(Column::name).collect())
    }

    /// None is a null.
    pub fn value(&self, name: &str) -> Result<Option<Value>> {
        use sqlx::{TypeInfo, ValueRef};
        either!(self, Self, row => {
            let raw = row.try_get_raw(name)?;
            Ok(Some(match raw.type_info().name() {
                _ if raw.is_null() => return Ok(None),
                "INT8" | "INTEGER" => Value::Int(row.try_get(name)?),
                "FLOAT8" | "REAL" => Value::Real(row.try_get(name)?),
                "TEXT" => Value::Text(row.try_get(name)?),
                _ => row.try_get::<Vec<u8>, _>(name)?.into(),
            }))
        })
    }

    pub fn get<T: Field>(&self, name: &str) -> Result<T> {
        T::from_value(self.value(name)?)
            .ok_or_else(|| std::io::Error::other(format!("the column {name} is damaged")).into())
    }
}

/// What goes between the brackets of `IN ()`. No row has the id 0, which keeps it from being empty.
pub(crate) fn id_list(ids: impl IntoIterator<Item = i64>) -> String {
    ids.into_iter().fold("0".to_owned(), |list, id| list + "," + &id.to_string())
}
