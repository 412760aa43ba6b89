//! DMOJ's problems: an `init.yml` that lists cases and batches.

mod cases;
mod checkers;
mod config;
mod patterns;
mod python;
mod signature;
mod suite;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use assize_model::{
    Bytes, DataKind, Definition, Execution, FileId, Jury, Limits, NamedFiles, Package, Pending,
    Program, Seconds, Timing, Validator,
};

use self::config::{Cases, Config};
use crate::tree::{Entry, Listing, Tree};
use crate::{Result, archive, icpc, named_files, yaml};

pub(crate) const NAME: &str = "init.yml";
const OUTPUT_LIMIT: Bytes = Bytes::mib(24);
const KIBIBYTE: Bytes = Bytes(1 << 10);
/// The keys that have no bearing on a result.
const OTHER_KEYS: &str = "output_prefix_length wall_time_factor";
const UNSUPPORTED: &[(&str, &str)] = &[
    ("custom_judge", "DMOJ's custom judges, which are Python modules for its own judge"),
    ("communication", "DMOJ's communication problems"),
    ("output_only", "DMOJ's output-only problems"),
    ("file_io", "DMOJ's file_io"),
    ("pretest_test_cases", "DMOJ's separate pretests"),
];

struct Reader<'a> {
    tree: &'a mut Tree,
    root: &'a Entry,
    file: &'a Entry,
    config: &'a Config,
    /// The unpacked zip of tests.
    archive: Option<Entry>,
    validators: Vec<Validator>,
    pending: Pending,
    empty_file: Option<FileId>,
    /// How many cases have been read.
    position: usize,
}

/// `scratch` is an empty folder for its archive.
pub(crate) fn read(
    tree: &mut Tree,
    root: &Entry,
    listing: &Listing,
    file: &Entry,
    scratch: &Path,
) -> Result<Package> {
    let config = &yaml::read::<Config>(file)?;
    let (validators, pending) = Default::default();
    let mut reader = Reader {
        tree,
        root,
        file,
        config,
        archive: None,
        validators,
        pending,
        empty_file: None,
        position: 0,
    };
    reader.check_keys(config)?;
    if let Some(name) = &config.archive {
        reader.archive = Some(archive::unpack(
            &reader.tree.require(root, name, file)?,
            scratch,
            archive::LARGEST,
        )?);
    }
    let cases = match &config.test_cases {
        Some(Cases::Listed(cases)) => cases.clone(),
        Some(Cases::Matched(patterns)) => reader.match_cases(patterns)?,
        None => reader.match_cases(&Default::default())?,
    };
    let tests = reader.tests(&cases)?;

    let execution =
        if config.interactive.is_some() { Execution::Interactive } else { Execution::Batch };
    let (time, memory) = reader.limits(config.time_limit, config.memory_limit, file)?;
    let output = config.output_limit_length.and_then(|bytes| Bytes::scaled(bytes.0, Bytes(1)));
    let is_set = |key: Option<yaml::Truth>| key.is_some_and(|truth| truth.0);
    let usual = Limits::default();
    let submissions = [
        reader.suite(tests.tests().len())?,
        icpc::plain_submissions(reader.tree, listing, &tests)?,
    ]
    .concat();
    let mut definition = Definition {
        name: root.name.to_string(),
        limits: Limits {
            memory: memory.unwrap_or(usual.memory),
            output: output.unwrap_or(OUTPUT_LIMIT),
            ..usual
        },
        scored: true,
        data: if is_set(config.binary_data) { DataKind::Binary } else { DataKind::Lines },
        files: named_files::check(
            linked_streams(config.symlinks.as_ref(), file)?,
            &execution,
            file,
        )?,
        execution,
        unbuffered: is_set(config.unbuffered),
        validators: std::mem::take(&mut reader.validators),
        root: tests,
        ..Definition::default()
    };
    if let Some(signature) = &config.signature_grader {
        reader.add_signature(signature, &mut definition)?;
    }
    let timing = Timing { stated: time, ..Timing::CURRENT };
    Ok(Package {
        definition,
        timing,
        pending: reader.pending,
        jury: Jury { submissions, ..Jury::default() },
    })
}

impl Reader<'_> {
    fn check_keys(&mut self, config: &Config) -> Result<()> {
        for key in config.other.keys() {
            if let Some((_, feature)) = UNSUPPORTED.iter().find(|(other, _)| other == key) {
                return Err(self.file.unsupported(key, feature));
            } else if key.ends_with('+') {
                return Err(self
                    .file
                    .unsupported(key, "DMOJ's dynamic keys, which are Python code"));
            }
        }
        self.tree.warn(yaml::unknown_keys(self.file, &config.other, OTHER_KEYS));
        Ok(())
    }

    /// Limits as `origin` gives them, in seconds and KiB.
    fn limits(
        &self,
        time: Option<yaml::Number>,
        memory: Option<yaml::Number>,
        origin: &Entry,
    ) -> Result<(Option<Duration>, Option<Bytes>)> {
        let fault = |key| {
            origin.fault_at(
                key,
                format!("this is not a sensible {key} limit"),
                "give seconds, and KiB of memory",
            )
        };
        let time =
            time.map(|time| Seconds::new(time.0).map(|time| time.0).ok_or_else(|| fault("time")));
        let memory =
            memory.map(|memory| Bytes::scaled(memory.0, KIBIBYTE).ok_or_else(|| fault("memory")));
        Ok((time.transpose()?, memory.transpose()?))
    }

    /// A file that `init.yml` names, which lies beside it or in the archive.
    fn require(&mut self, path: &str) -> Result<Entry> {
        match (self.tree.find(self.root, path)?, &self.archive) {
            (Some(entry), _) => Ok(entry),
            (None, archive) => {
                self.tree.require(archive.as_ref().unwrap_or(self.root), path, self.file)
            }
        }
    }

    /// The first of `paths` is its main source.
    fn program(
        &mut self,
        paths: &[String],
        language: Option<&str>,
        flags: Option<&Vec<String>>,
    ) -> Result<Program> {
        let (language, flags) = (language.map(language_id), flags.cloned().unwrap_or_default());
        let mut program = Program {
            name: self.file.label().display().to_string(),
            language,
            flags,
            ..Program::default()
        };
        for path in paths.iter().rev() {
            let entry = self.require(path)?;
            program.files.extend(self.tree.file_set(&entry)?);
            program.name = entry.label().display().to_string();
            program.entry = entry.name.ends_with(".py").then(|| entry.name.to_string());
        }
        Ok(program)
    }
}

/// Links to the standard streams are named files.
fn linked_streams(links: Option<&BTreeMap<String, String>>, file: &Entry) -> Result<NamedFiles> {
    let mut files = NamedFiles::default();
    for (name, target) in links.into_iter().flatten() {
        match (target.as_str(), &mut files) {
            ("/dev/stdin", NamedFiles { input: place @ None, .. })
            | ("/dev/stdout", NamedFiles { output: place @ None, .. }) => {
                *place = Some(name.clone());
            }
            _ => {
                return Err(
                    file.unsupported("symlinks", "symlinks other than one to each standard stream")
                );
            }
        }
    }
    Ok(files)
}

/// Our id for one of DMOJ's.
fn language_id(theirs: &str) -> String {
    let theirs = theirs.to_ascii_lowercase();
    let ours = match theirs.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "py" | "pypy" if !theirs.ends_with('3') => "python2",
        "py" => "python3",
        "pypy" => "pypy3",
        "clang" => "c",
        "clpp" | "clangx" => "cpp",
        "pas" => "pascal",
        "monocs" => "csharp",
        "hask" => "haskell",
        "nodejs" => "javascript",
        other => other,
    };
    ours.to_owned()
}
