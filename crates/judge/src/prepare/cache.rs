//! Remembering what takes runs of the jury's submissions to find out.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use assize_model::{Definition, Jury, JurySubmission};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Submission;
use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::fingerprint::hash_files;

/// The purpose of the entries that time limits follow from.
pub(crate) const SLOWEST_RUNS: &str = "slowest-runs";

/// Where it is kept, if anywhere.
pub(crate) struct CacheEntry(Option<PathBuf>);

impl CacheEntry {
    /// `purpose` is the name of a folder.
    pub fn new(purpose: &str, bench: &Bench<'_>, jury: &Jury) -> Result<Self> {
        let has_any = jury.submissions.iter().any(|one| !one.expectation.fast_on.is_empty());
        let Some(cache) = bench.engine.settings.cache.as_ref().filter(|_| has_any) else {
            return Ok(Self(None));
        };
        Ok(Self(Some(
            cache.join(purpose).join(key(bench, jury).doing("read the problem")?.to_string()),
        )))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&fs::read(self.0.as_ref()?).ok()?).ok()
    }

    /// Others may be reading, so the file appears complete or not at all.
    pub fn write(&self, value: &impl Serialize) {
        let Some((path, folder)) = self.0.as_ref().and_then(|path| Some((path, path.parent()?)))
        else {
            return;
        };
        // Without the entry, the next judgement only takes longer.
        let _ = fs::create_dir_all(folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&postcard::to_stdvec(value).map_err(io::Error::other)?)?;
            Ok(file.persist(path)?)
        });
    }
}

/// Covers the tests, the programs, their toolchains and the processor, and not where anything lies.
fn key(bench: &Bench<'_>, jury: &Jury) -> io::Result<blake3::Hash> {
    let (mut key, engine) = (blake3::Hasher::new(), bench.engine);
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let processor = ["model name", "CPU implementer", "CPU part"]
        .map(|key| processors.lines().find(|line| line.starts_with(key)));
    write!(key, "{:?}", (env!("CARGO_PKG_VERSION"), processor, &engine.settings.time_factors))?;
    let Definition {
        limits,
        languages,
        execution,
        passes,
        data,
        validators,
        included,
        files,
        unbuffered,
        request,
        ..
    } = bench.definition;
    write!(
        key,
        "{:?}",
        (limits, languages, execution, passes, data, included, files, unbuffered, request)
    )?;

    let counts = |&(place, one): &(usize, &JurySubmission)| match execution.shares_runs() {
        true => Some(place) == jury.reference,
        false => !one.expectation.fast_on.is_empty(),
    };
    for (_, one) in jury.submissions.iter().enumerate().filter(counts) {
        let read = Submission::read_from_jury(
            &one.program,
            bench.files,
            &engine.languages,
            bench.definition,
        );
        let digest = read.ok().and_then(|(submission, _)| Some(submission.sources()?.digest()));
        write!(key, "{:?}", (digest, &one.expectation))?;
    }
    if execution.shares_runs() {
        engine.hash_whole(bench.definition, bench.files, &mut key)?;
        let reference = jury.reference.iter().map(|&place| &jury.submissions[place].program.files);
        hash_files(reference.flat_map(|set| set.values().copied()), bench.files, &mut key)?;
        return Ok(key.finalize());
    }
    let sets = validators.iter().map(|one| &one.program.files).chain(included.values());
    let mut ids: BTreeSet<_> = sets.flat_map(|set| set.values().copied()).collect();
    for test in &bench.tests {
        write!(
            key,
            "{:?}",
            (&test.name, &test.setup.args, &test.setup.check, test.setup.files.keys())
        )?;
        ids.extend(
            [test.input].into_iter().chain(test.answer).chain(test.setup.files.values().copied()),
        );
    }
    hash_files(ids, bench.files, &mut key)?;
    Ok(key.finalize())
}
