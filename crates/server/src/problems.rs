//! Taking a problem in, and having prepared ones at hand.

use std::collections::{BTreeMap, VecDeque};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use assize_formats::Loaded;
use assize_judge::{Languages, Sources};
use assize_model::{Execution, Package, Problem};
use assize_protocol::{BlobId, Edition, Need};
use assize_store::{NewVersion, Store, Version};
use tempfile::NamedTempFile;
use tokio::sync::Semaphore;

use crate::fault::{Fault, Result};
use crate::{Server, lock};

const KEPT: usize = 64;

/// A zip may unpack to gigabytes.
static UNPACKING: Semaphore = Semaphore::const_new(1);

/// Reads a zip, which runs none of its code. If it is a problem, it becomes a version that a worker will prepare.
pub async fn import(
    store: &Store,
    languages: &Languages,
    id: &str,
    is_open: Option<bool>,
    zip: NamedTempFile,
) -> Result<Version> {
    let is_plain = id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if !is_plain || id.len() > 64 {
        return Err(Fault::invalid(
            "id",
            "it has to be up to 64 letters, digits and . _ -, from a letter or a digit",
        ));
    }
    let mut magic = [0; 2];
    if zip.as_file().read_exact_at(&mut magic, 0).is_err() || magic != *b"PK" {
        return Err(Fault::invalid("package", "the body has to be the zip itself, and not a form"));
    }
    let (turn, scratch) = (UNPACKING.acquire().await, store.blobs.scratch()?);
    let read = tokio::task::block_in_place(|| {
        let loaded = assize_formats::read_uploaded_package(zip.path(), scratch.path());
        (
            loaded.map(|loaded| (needs(&loaded, languages), loaded.package.definition)),
            drop((scratch, turn)),
        )
            .0
    });
    let (needs, definition) = read.map_err(|fault| Fault::of_files("package", &fault))?;
    if !store.can_meet(needs.keys(), None).await? {
        let all: Vec<_> = needs.keys().map(|need| format!("the {need}")).collect();
        return Err(Fault::invalid(
            "package",
            format_args!("no worker has what it needs: {}", all.join(" and ")),
        ));
    }
    let new = NewVersion {
        slug: id,
        is_open,
        shows_verdict: !matches!(
            definition.execution,
            Execution::Function(_) | Execution::Suite(_)
        ),
        name: if definition.name == "problem" { id } else { &definition.name },
        package: store.blobs.keep(zip).await?,
        needs: &needs,
    };
    Ok(store.add_version(new).await?)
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

/// The latest to be used come first. A blob's contents never change, so none goes stale.
#[derive(Debug, Default)]
pub(crate) struct Cache(Mutex<VecDeque<(Edition, Arc<Problem>)>>);

impl Server {
    /// The problem of a version that is ready, under that version's limits.
    pub(crate) async fn prepared(&self, version: &Version) -> Result<Arc<Problem>> {
        let edition = version.edition().ok_or(Fault::missing("problem"))?;
        let known = lock(&self.problems.0)
            .iter()
            .find(|(other, _)| *other == edition)
            .map(|(_, problem)| Arc::clone(problem));
        let problem = match known {
            Some(problem) => problem,
            None => Arc::new(edition.apply(&self.problem_in(edition.prepared).await?).into_owned()),
        };
        let mut kept = lock(&self.problems.0);
        kept.retain(|(other, _)| *other != edition);
        kept.push_front((edition, Arc::clone(&problem)));
        kept.truncate(KEPT);
        Ok(problem)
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
