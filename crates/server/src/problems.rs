//! Taking a problem in, and having prepared ones at hand.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assize_formats::Loaded;
use assize_judge::{Languages, Sources};
use assize_model::{Bytes, Package, Problem, Seconds};
use assize_protocol::{BlobId, Edition, Need};
use assize_statement::Statement;
use assize_store::{NewVersion, Signal, Store, Version};
use tempfile::NamedTempFile;
use tokio::sync::Semaphore;

use crate::fault::{Fault, Result};
use crate::net::Caller;
use crate::{Server, lock};

const PROBLEMS_KEPT: usize = 64;
const STATEMENTS_KEPT: Bytes = Bytes::mib(48);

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

/// A blob's contents never change, so nothing here goes stale.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    problems: Recent<Edition, Problem>,
    statements: Recent<BlobId, Statement>,
    blobs: Recent<BlobId, HashSet<BlobId>>,
}

/// Values with their weights. The latest to be used come first.
#[derive(Debug)]
struct Recent<K, V>(Mutex<VecDeque<(K, Arc<V>, usize)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        let mut all = lock(&self.0);
        let place = all.iter().position(|(other, ..)| other == key)?;
        all.make_contiguous()[..=place].rotate_right(1);
        Some(Arc::clone(&all[0].1))
    }

    /// It drops the oldest of the others until they weigh no more than `most`.
    fn keep(&self, key: K, value: V, weight: usize, most: usize) -> Arc<V> {
        let (mut all, value, mut total) = (lock(&self.0), Arc::new(value), 0);
        all.retain(|(other, _, weight)| {
            total += weight;
            *other != key && total <= most
        });
        all.push_front((key, Arc::clone(&value), weight));
        value
    }
}

impl Server {
    /// The one of this id, if it is in the archive or the caller is staff.
    pub(crate) async fn problem(
        &self,
        caller: Option<&Caller>,
        id: &str,
    ) -> Result<assize_store::Problem> {
        let problem = self.store.problem(id).await?.ok_or(Fault::missing("problem"))?;
        match caller.is_some_and(Caller::is_staff) || self.store.is_in_archive(problem.id).await? {
            true => Ok(problem),
            false => Err(Fault::missing("problem")),
        }
    }

    /// The problem of a version that is ready, under that version's limits.
    pub(crate) async fn prepared(&self, version: &Version) -> Result<Arc<Problem>> {
        self.problem_of(version.edition()).await
    }

    pub(crate) async fn problem_of(&self, edition: Option<Edition>) -> Result<Arc<Problem>> {
        let edition = edition.ok_or(Fault::missing("problem"))?;
        if let Some(problem) = self.problems.problems.get(&edition) {
            return Ok(problem);
        }
        let problem = edition.apply(&self.problem_in(edition.prepared).await?).into_owned();
        Ok(self.problems.problems.keep(edition, problem, 1, PROBLEMS_KEPT))
    }

    /// Those that a prepared problem's files are in.
    pub(crate) async fn blobs_of(&self, prepared: BlobId) -> Result<Arc<HashSet<BlobId>>> {
        if let Some(blobs) = self.problems.blobs.get(&prepared) {
            return Ok(blobs);
        }
        let blobs = self.store.blobs.prepared(prepared).await?.files.into_values().collect();
        Ok(self.problems.blobs.keep(prepared, blobs, 1, PROBLEMS_KEPT))
    }

    pub(crate) async fn statement(&self, version: &Version) -> Result<Arc<Statement>> {
        if let Some(statement) = self.problems.statements.get(&version.statement) {
            return Ok(statement);
        }
        let statement: Statement = self.store.blobs.decoded(version.statement).await?;
        let weight = statement.files.values().fold(64 << 10, |sum, file| sum + file.contents.len());
        Ok(self.problems.statements.keep(
            version.statement,
            statement,
            weight,
            STATEMENTS_KEPT.0 as usize,
        ))
    }

    /// A version, once it is ready or has failed, or else when `patience` is up.
    pub(crate) async fn once_prepared(&self, id: i64, patience: Duration) -> Result<Version> {
        let is_done = |version: &Version| version.prepared.is_some() || version.fault.is_some();
        let is_wanted = |signal| matches!(signal, Signal::Problem(_));
        self.watch(patience, is_wanted, || self.version(Some(id)), is_done).await
    }

    /// This is a courtesy: if the server stops meanwhile, the jury has a button for it.
    pub(crate) fn verify_once_ready(self: &Arc<Self>, id: i64) {
        let app = Arc::clone(self);
        tokio::spawn(async move {
            let version = app.once_prepared(id, Duration::from_hours(1)).await?;
            if version.prepared.is_some() {
                app.store.verify(&version).await?;
            }
            Result::<_>::Ok(())
        });
    }

    pub(crate) async fn problem_in(&self, blob: BlobId) -> Result<Problem> {
        Ok(self.store.blobs.prepared(blob).await?.problem)
    }

    pub(crate) async fn version(&self, id: Option<i64>) -> Result<Version> {
        self.store
            .version(id.ok_or(Fault::missing("problem"))?)
            .await?
            .ok_or(Fault::missing("problem"))
    }
}

/// A time limit that somebody has asked for in a field.
pub(crate) fn time_limit(field: &str, seconds: f64) -> Result<Duration> {
    let time = Seconds::new(seconds).filter(|_| (0.001..=3600.0).contains(&seconds));
    time.map(|time| time.0).ok_or(Fault::invalid(field, "it is from 0.001 to 3600 seconds"))
}

/// A memory limit, likewise.
pub(crate) fn memory_limit(field: &str, size: Bytes) -> Result<Bytes> {
    let size = Some(size).filter(|size| (Bytes::mib(1)..=Bytes::mib(1 << 20)).contains(size));
    size.ok_or(Fault::invalid(field, "it is from 1 MiB to 1 TiB"))
}
