//! Taking a problem's zip in.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use assize_formats::Loaded;
use assize_judge::{Languages, Sources};
use assize_model::{Bytes, Package};
use assize_protocol::{BlobId, Need};
use assize_store::{NewVersion, Store, Version};
use tempfile::NamedTempFile;
use tokio::sync::Semaphore;

use crate::fault::{Fault, Result};

/// A zip may unpack to gigabytes.
pub(crate) static UNPACKING: Semaphore = Semaphore::const_new(1);

/// A zip that has been read and stored, and is no version of a problem yet.
pub(crate) struct Draft {
    /// None if the package has none.
    pub name: Option<String>,
    shows_verdict: bool,
    package: BlobId,
    statement: BlobId,
    needs: BTreeMap<Need, bool>,
    /// In place of its own.
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<Bytes>,
    pub keeps_limits: bool,
    /// The id of the course that it is to belong to.
    pub course: Option<i64>,
}

/// Reads a zip, which runs none of its code. If it is a problem, it becomes a version that a worker will prepare.
pub async fn import(
    store: &Store,
    languages: &Languages,
    id: &str,
    is_open: Option<bool>,
    zip: NamedTempFile,
) -> Result<Version> {
    check_id(id)?;
    Draft::read(store, languages, zip).await?.add(store, id, is_open).await
}

pub(crate) fn check_id(id: &str) -> Result<()> {
    let is_plain = id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    match is_plain && id.len() <= 64 {
        true => Ok(()),
        false => Err(Fault::invalid(
            "id",
            "it has to be up to 64 letters, digits and . _ -, from a letter or a digit",
        )),
    }
}

pub(crate) fn is_zip(file: &std::fs::File) -> bool {
    let mut magic = [0; 2];
    file.read_exact_at(&mut magic, 0).is_ok() && magic == *b"PK"
}

impl Draft {
    pub async fn read(store: &Store, languages: &Languages, zip: NamedTempFile) -> Result<Self> {
        if !is_zip(zip.as_file()) {
            return Err(Fault::invalid(
                "package",
                "it has to be the zip itself, and not a form or another kind of file",
            ));
        }
        let mut statement = store.blobs.draft()?;
        let (needs, definition) = {
            let (_turn, scratch) = (UNPACKING.acquire().await, store.blobs.scratch()?);
            tokio::task::block_in_place(|| {
                let loaded = assize_formats::read_uploaded_package(zip.path(), scratch.path());
                let loaded = loaded.map_err(|fault| Fault::of_files("package", &fault))?;
                statement.write_all(&assize_protocol::encode(&loaded.statement()))?;
                Result::<_>::Ok((needs(&loaded, languages), loaded.package.definition))
            })?
        };
        if !store.can_meet(needs.keys(), None).await? {
            let all: Vec<_> = needs.keys().map(|need| format!("the {need}")).collect();
            return Err(Fault::invalid(
                "package",
                format_args!("no worker has what it needs: {}", all.join(" and ")),
            ));
        }
        Ok(Self {
            shows_verdict: !definition.execution.shares_runs(),
            name: Some(definition.name).filter(|name| name != "problem"),
            package: store.blobs.keep(zip).await?,
            statement: store.blobs.keep(statement).await?,
            needs,
            time_limit: None,
            memory_limit: None,
            keeps_limits: false,
            course: None,
        })
    }

    pub async fn add(&self, store: &Store, slug: &str, is_open: Option<bool>) -> Result<Version> {
        let Self { shows_verdict, package, statement, time_limit, memory_limit, ref needs, .. } =
            *self;
        let name = self.name.as_deref().unwrap_or(slug);
        let new = NewVersion {
            slug,
            course: self.course,
            is_open,
            // A course's submissions run every test, and its own rules say what is told.
            shows_verdict: shows_verdict && self.course.is_none(),
            name,
            package,
            statement,
            time_limit,
            memory_limit,
            keeps_limits: self.keeps_limits,
            needs,
        };
        Ok(store.add_version(new).await?)
    }
}

/// The languages of its own programs, and its environment. A program that cannot be read fails later, in its own words.
fn needs(Loaded { package, files, .. }: &Loaded, languages: &Languages) -> BTreeMap<Need, bool> {
    let Package { definition, pending, jury, .. } = package;
    let is_run = definition.execution.shares_runs() || !pending.answers.is_empty();
    let reference = jury.reference.filter(|_| is_run).map(|place| &jury.submissions[place].program);
    let preparing = pending
        .generators
        .iter()
        .map(|(program, _)| program)
        .chain(reference)
        .map(|program| (program, false));
    let judging = definition
        .validators
        .iter()
        .map(|validator| &validator.program)
        .chain(&definition.grader)
        .map(|program| (program, true));
    let own = preparing.chain(judging).filter_map(|(program, is_for_judging)| {
        let id = Sources::read_from_jury(program, files, languages).ok()?.language().id.clone();
        languages.get(&id).map(|_| (Need::Language(id), is_for_judging))
    });
    own.chain(definition.environment.clone().map(|name| (Need::Environment(name), true))).collect()
}
