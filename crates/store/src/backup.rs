//! A whole store as one zip, which either database can take in.
//!
//! `schema` has the schema's number. `tables/NAME` has a sequence of CBOR maps, one for each row, from
//! the names of its columns that are not null to their values. `blobs/HASH` has each blob that is in use.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use assize_protocol::BlobId;
use futures_util::TryStreamExt;
use tokio::io::AsyncReadExt;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::migrate::SCHEMA;
use crate::sql::{Query, Transaction, Value};
use crate::{Error, Result, Signal, Store};

/// Each after those that it refers to, and whether it has serial ids.
const TABLES: &[(&str, bool)] = &[
    ("accounts", true),
    ("tokens", true),
    ("workers", true),
    ("courses", true),
    ("enrolments", false),
    ("problems", true),
    ("versions", true),
    ("needs", false),
    ("contests", true),
    ("placements", false),
    ("teams", true),
    ("members", false),
    ("clarifications", true),
    ("balloons", false),
    ("assignments", true),
    ("dossiers", false),
    ("invitations", false),
    ("rejudgings", true),
    ("submissions", true),
    ("authors", false),
    ("sources", false),
    ("judgements", true),
    ("rejudged", false),
    ("runs", true),
    ("jobs", true),
    ("audit", true),
    ("switches", false),
    ("changes", false),
    ("counters", false),
];

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Conflict(format!("this is not a whole backup of Assize's: {cause}"))
}

impl Store {
    /// Writes the store as it is at one moment. Servers go on meanwhile.
    pub async fn back_up(&self, file: &File) -> Result<()> {
        let (mut zip, mut tx) = (ZipWriter::new(io::BufWriter::new(file)), self.snapshot().await?);
        let options = SimpleFileOptions::default().large_file(true).compression_level(Some(1));
        zip.start_file("schema", options).map_err(io::Error::from)?;
        write!(zip, "{SCHEMA}")?;
        for (table, _) in TABLES {
            zip.start_file(format!("tables/{table}"), options).map_err(io::Error::from)?;
            let mut rows = tx.rows(sql!(format!("SELECT * FROM {table}")));
            while let Some(row) = rows.try_next().await? {
                let values = row.names().into_iter().filter_map(|name| {
                    row.value(name).map(|value| value.map(|value| (name, value))).transpose()
                });
                zip.write_all(&assize_protocol::encode(
                    &values.collect::<Result<BTreeMap<_, _>>>()?,
                ))?;
            }
        }
        for id in tx.blobs_in_use().await? {
            zip.start_file(format!("blobs/{id}"), options).map_err(io::Error::from)?;
            let (mut blob, mut buffer) = (self.blobs.stream(id).await?, vec![0; 1 << 16]);
            let mut hasher = blake3::Hasher::new();
            while let count @ 1.. = blob.read(&mut buffer).await? {
                zip.write_all(&buffer[..count])?;
                hasher.update(&buffer[..count]);
            }
            if hasher.finalize() != id.0 {
                return Err(io::Error::other(format!(
                    "the blob {id} is damaged: upload its problem again"
                ))
                .into());
            }
        }
        zip.finish().map_err(io::Error::from)?.flush()?;
        Ok(file.sync_all()?)
    }

    /// Puts a backup in the place of all that is stored, at one moment or not at all.
    pub async fn restore(&self, file: File) -> Result<()> {
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let schema = io::read_to_string(
            zip.by_name("schema").map_err(|_| damaged("it names no schema"))?.take(20),
        )
        .map_err(damaged)?;
        if schema != SCHEMA.to_string() {
            return Err(Error::Conflict(format!(
                "this backup is of another Assize: its schema is {schema:?}, and ours {SCHEMA}"
            )));
        }
        for index in 0..zip.len() {
            let mut member = zip.by_index(index).map_err(damaged)?;
            let Some(id) =
                member.name().map_err(damaged)?.strip_prefix("blobs/").map(str::parse::<BlobId>)
            else {
                continue;
            };
            let mut draft = self.blobs.draft()?;
            io::copy(&mut member, &mut draft)?;
            if self.blobs.keep(draft).await? != id.map_err(damaged)? {
                return Err(damaged("a blob does not match its name"));
            }
        }
        let mut tx = self.begin().await?;
        let names: Vec<_> = TABLES.iter().rev().map(|(table, _)| *table).collect();
        tx.run_on_postgres(sql!(format!("LOCK {} IN EXCLUSIVE MODE", names.join(", ")))).await?;
        for table in names {
            tx.run(sql!(format!("DELETE FROM {table}"))).await?;
        }
        for &(table, is_serial) in TABLES {
            tx.fill(
                table,
                BufReader::new(zip.by_name(&format!("tables/{table}")).map_err(damaged)?),
            )
            .await?;
            if is_serial {
                let serial = format!("pg_get_serial_sequence('{table}', 'id')");
                tx.run_on_postgres(sql!(format!(
                    "SELECT setval({serial}, GREATEST(MAX(id), nextval({serial}))) FROM {table}"
                )))
                .await?;
            }
        }
        tx.run(sql!("UPDATE jobs SET lease = NULL")).await?;
        // Those that are still there join again.
        tx.run(sql!("UPDATE workers SET has_left = 1")).await?;
        tx.signals.push(Signal::Everything);
        tx.commit().await
    }
}

impl Transaction<'_> {
    async fn fill(&mut self, table: &str, mut rows: impl BufRead) -> Result<()> {
        while !rows.fill_buf().map_err(damaged)?.is_empty() {
            let row: BTreeMap<String, Value> =
                assize_protocol::decode(&mut rows).map_err(damaged)?;
            let (columns, values): (Vec<_>, Vec<_>) = row.into_iter().unzip();
            if !columns
                .iter()
                .all(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
            {
                return Err(damaged("a column has an odd name"));
            }
            let places: Vec<_> = (1..=values.len()).map(|place| format!("${place}")).collect();
            let text = format!(
                "INSERT INTO {table} ({}) VALUES ({})",
                columns.join(", "),
                places.join(", ")
            );
            self.run(Query { text: text.into(), values }).await?;
        }
        Ok(())
    }
}
