//! Remembering the slowest run of a problem's right submissions, from which its time limit follows.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use assize_model::{Definition, Jury};

use crate::Submission;
use crate::bench::Bench;
use crate::error::{Doing, Result};

/// Where it is kept, if anywhere.
pub(crate) struct CacheEntry(Option<PathBuf>);

impl CacheEntry {
    pub fn new(bench: &Bench<'_>, jury: &Jury) -> Result<Self> {
        let has_any = jury.submissions.iter().any(|one| !one.expectation.fast_on.is_empty());
        let Some(cache) = bench.engine.settings.cache.as_ref().filter(|_| has_any) else {
            return Ok(Self(None));
        };
        Ok(Self(Some(
            cache
                .join("slowest-runs")
                .join(key(bench, jury).doing("read the problem")?.to_string()),
        )))
    }

    pub fn read(&self) -> Option<Duration> {
        fs::read_to_string(self.0.as_ref()?).ok()?.parse().ok().map(Duration::from_nanos)
    }

    /// Others may be reading, so the file appears complete or not at all.
    pub fn write(&self, slowest: Duration) {
        let Some((path, folder)) = self.0.as_ref().and_then(|path| Some((path, path.parent()?)))
        else {
            return;
        };
        // Without the entry, the next judgement only takes longer.
        let _ = fs::create_dir_all(folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            write!(file, "{}", slowest.as_nanos())?;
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

    for one in jury.submissions.iter().filter(|one| !one.expectation.fast_on.is_empty()) {
        let read = Submission::read_from_jury(
            &one.program,
            bench.files,
            &engine.languages,
            bench.definition,
        );
        let digest = read.ok().and_then(|(submission, _)| Some(submission.sources()?.digest()));
        write!(key, "{:?}", (digest, &one.expectation))?;
    }
    let mut ids: BTreeSet<_> = validators
        .iter()
        .map(|one| &one.program.files)
        .chain(included.values())
        .flat_map(|set| set.values().copied())
        .collect();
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
    for id in ids {
        key.update(
            blake3::Hasher::new().update_reader(bench.files.open(id)?)?.finalize().as_bytes(),
        );
    }
    Ok(key.finalize())
}
