//! One way to query both databases, and everything in which they differ.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use sqlx::postgres::{PgPoolOptions, PgRow};
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous,
};
use sqlx::{
    AssertSqlSafe, Column, Connection as _, PgPool, Postgres, Row as _, Sqlite, SqlitePool,
};

use crate::changes::Signal;
use crate::{Error, Result, Store};

/// How long a request waits for a database that is away.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
/// A server that is paused or cut off in the midst of a transaction would hold up all others with its locks.
const BEGIN: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'";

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

#[derive(Debug)]
pub(crate) enum Database {
    /// SQLite has one writer at a time, so ours wait in line for one connection.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
    Postgres(PgPool),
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

macro_rules! rows {
    ($query:expr, $executor:expr, $kind:ident) => {{
        let bound = $query.values.into_iter().fold(
            sqlx::query(AssertSqlSafe($query.text)),
            |query, value| match value {
                Value::Int(value) => query.bind(value),
                Value::Real(value) => query.bind(value),
                Value::Text(value) => query.bind(value),
                Value::Blob(value) => query.bind(value.map(ByteBuf::into_vec)),
            },
        );
        bound.fetch($executor).map_ok(Row::$kind).map_err(Error::from).boxed()
    }};
}

async fn records<T: Record>(rows: BoxStream<'_, Result<Row>>) -> Result<Vec<T>> {
    rows.try_collect::<Vec<_>>().await?.iter().map(T::read).collect()
}

impl Database {
    pub async fn open(folder: &Path, url: Option<&str>) -> Result<Self> {
        let path = match url.map(|url| (url, url.split_once(':').unwrap_or_default())) {
            None => folder.join("assize.db"),
            Some((_, ("sqlite", path))) => path.strip_prefix("//").unwrap_or(path).into(),
            Some((url, ("postgres" | "postgresql", _))) => {
                // Only a connection that has lain idle is tried before it is used.
                let pool = PgPoolOptions::new()
                    .max_connections(16)
                    .acquire_timeout(PATIENCE)
                    .test_before_acquire(false)
                    .before_acquire(|connection, used| {
                        let is_fresh = used.idle_for < Duration::from_millis(100);
                        Box::pin(async move { Ok(is_fresh || connection.ping().await.is_ok()) })
                    });
                return Ok(Self::Postgres(pool.connect(url).await?));
            }
            Some(_) => {
                return Err(Error::Conflict(
                    "the database's URL has to begin with postgres:// or sqlite:".to_owned(),
                ));
            }
        };
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(PATIENCE * 2);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .acquire_timeout(PATIENCE * 4)
                .test_before_acquire(false)
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        Ok(Self::Sqlite { readers: pool(4).connect_lazy_with(options), writer })
    }

    /// `postgres` there, and nothing in SQLite, whose one writer needs no locks.
    pub fn only_postgres(&self, postgres: &'static str) -> &'static str {
        if matches!(self, Self::Postgres(_)) { postgres } else { "" }
    }

    /// A migration, in this database's words.
    pub fn dialect(&self, schema: &str) -> String {
        match self {
            Self::Sqlite { .. } => {
                schema.replace("SERIAL KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
            }
            Self::Postgres(_) => schema
                .replace("SERIAL KEY", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY")
                .replace("BLOB", "BYTEA"),
        }
    }
}

enum Connection {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

/// It is undone unless it is committed.
pub(crate) struct Transaction<'a> {
    pub store: &'a Store,
    connection: Connection,
    /// What is logged and sent when it is committed.
    pub signals: Vec<Signal>,
}

impl Store {
    pub(crate) async fn all<T: Record>(&self, query: Query) -> Result<Vec<T>> {
        records(match &self.db {
            Database::Sqlite { readers, .. } => rows!(query, readers, Sqlite),
            Database::Postgres(pool) => rows!(query, pool, Postgres),
        })
        .await
    }

    pub(crate) async fn first<T: Record>(&self, query: Query) -> Result<Option<T>> {
        Ok(self.all(query).await?.into_iter().next())
    }

    pub(crate) async fn one<T: Record>(&self, query: Query) -> Result<T> {
        Ok(self.first(query).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// One statement that changes something, and what it returns.
    pub(crate) async fn write<T: Record>(&self, query: Query) -> Result<Vec<T>> {
        records(match &self.db {
            Database::Sqlite { writer, .. } => rows!(query, writer, Sqlite),
            Database::Postgres(pool) => rows!(query, pool, Postgres),
        })
        .await
    }

    pub(crate) async fn begin(&self) -> Result<Transaction<'_>> {
        let connection = match &self.db {
            Database::Sqlite { writer, .. } => {
                Connection::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Database::Postgres(pool) => Connection::Postgres(pool.begin_with(BEGIN).await?),
        };
        Ok(Transaction { store: self, connection, signals: Vec::new() })
    }

    /// Sees one moment throughout, and holds nobody up.
    pub(crate) async fn snapshot(&self) -> Result<Transaction<'_>> {
        let connection = match &self.db {
            Database::Sqlite { readers, .. } => Connection::Sqlite(readers.begin().await?),
            Database::Postgres(pool) => Connection::Postgres(
                pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            ),
        };
        Ok(Transaction { store: self, connection, signals: Vec::new() })
    }
}

impl Transaction<'_> {
    pub fn rows(&mut self, query: Query) -> BoxStream<'_, Result<Row>> {
        match &mut self.connection {
            Connection::Sqlite(connection) => rows!(query, &mut **connection, Sqlite),
            Connection::Postgres(connection) => rows!(query, &mut **connection, Postgres),
        }
    }

    pub async fn all<T: Record>(&mut self, query: Query) -> Result<Vec<T>> {
        records(self.rows(query)).await
    }

    pub async fn first<T: Record>(&mut self, query: Query) -> Result<Option<T>> {
        Ok(self.all(query).await?.into_iter().next())
    }

    pub async fn one<T: Record>(&mut self, query: Query) -> Result<T> {
        Ok(self.first(query).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    pub async fn run(&mut self, query: Query) -> Result<()> {
        self.rows(query).try_for_each(async |_| Ok(())).await
    }

    /// Statements that PostgreSQL alone needs.
    pub async fn run_on_postgres(&mut self, query: Query) -> Result<()> {
        if matches!(self.connection, Connection::Postgres(_)) {
            self.run(query).await
        } else {
            Ok(())
        }
    }

    /// Any number of statements, with no values.
    pub async fn script(&mut self, text: String) -> Result<()> {
        let script = sqlx::raw_sql(AssertSqlSafe(text));
        Ok(
            either!(&mut self.connection, Connection, connection => script.execute(&mut **connection).await.map(drop))?,
        )
    }

    pub async fn commit(mut self) -> Result<()> {
        self.log().await?;
        let Self { store, connection, signals } = self;
        let sender = store.signals.sender.clone();
        // A caller who stops waiting must not come between the commit and its signals.
        let committed = tokio::spawn(async move {
            either!(connection, Connection, connection => connection.commit().await)?;
            signals.into_iter().for_each(|signal| _ = sender.send(signal));
            Ok(())
        });
        committed.await.map_err(std::io::Error::from)?
    }
}

/// What goes between the brackets of `IN ()`. No row has the id 0, which keeps it from being empty.
pub(crate) fn id_list(ids: impl IntoIterator<Item = i64>) -> String {
    ids.into_iter().fold("0".to_owned(), |list, id| list + "," + &id.to_string())
}
