//! What somebody hands in: a program, or else the outputs themselves.

use std::collections::BTreeMap;

use assize_model::{Definition, Diagnostic, Execution, Files, Program, Test, decode_text};

use crate::build::contents;
use crate::{Languages, Sources, suite};

/// A submission that has been read and checked.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "nearly all are programs")]
pub enum Submission {
    /// Source code.
    Program(Sources),
    /// The output for each test, by the test's name.
    Outputs(BTreeMap<String, Vec<u8>>),
    /// Files of any kind, for a suite that builds them itself.
    Files(BTreeMap<String, Vec<u8>>),
}

impl Submission {
    /// Reads a submission to `problem`. Its language need not be installed.
    pub fn read(
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
        problem: &Definition,
    ) -> Result<Self, Diagnostic> {
        match &problem.execution {
            Execution::Suite(suite) => suite::read(suite, program, files, languages),
            Execution::Function(function) => {
                let mut sources = Sources::read_called(program, files, languages)?;
                sources.start_at_definition(&function.signatures[0].name);
                Ok(Self::Program(sources))
            }
            Execution::SubmitAnswer => outputs(program, files, problem).map(Self::Outputs),
            _ => Sources::read(program, files, languages).map(Self::Program),
        }
    }

    /// The same for one that comes with the problem. If it does not name its language, it may be in an
    /// old dialect. It may also have been written for a faster variant, as Python is for PyPy, and then
    /// it comes in that first and in its own language second.
    pub fn read_from_jury(
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
        problem: &Definition,
    ) -> Result<(Self, Option<Self>), Diagnostic> {
        if problem.execution.shares_runs() {
            return Ok((Self::read(program, files, languages, problem)?, None));
        } else if problem.execution == Execution::SubmitAnswer && !languages.knows(program) {
            return Ok((Self::Outputs(outputs(program, files, problem)?), None));
        }
        let sources = Sources::read_from_jury(program, files, languages)?;
        Ok(match sources.in_variant(languages).filter(|_| program.language.is_none()) {
            Some(variant) => (
                Self::Program(variant),
                sources.toolchain().is_ok().then_some(Self::Program(sources)),
            ),
            None => (Self::Program(sources), None),
        })
    }

    /// Its source code, if it is a program.
    pub fn sources(&self) -> Option<&Sources> {
        match self {
            Self::Program(sources) => Some(sources),
            Self::Outputs(_) | Self::Files(_) => None,
        }
    }

    /// Its files' paths, as its tests will find them.
    pub fn paths(&self) -> Vec<&str> {
        let files = match self {
            Self::Program(sources) => &sources.files,
            Self::Outputs(files) | Self::Files(files) => files,
        };
        files.keys().map(String::as_str).collect()
    }

    /// Refuses a language that the problem does not allow.
    pub fn check_allowed(&self, problem: &Definition) -> Result<(), Diagnostic> {
        self.sources().map_or(Ok(()), |sources| sources.check_allowed(problem))
    }
}

/// The folder, with its slash, that all the files lie in and no test does. Zipping a folder adds one.
fn wrapper(files: &BTreeMap<String, Vec<u8>>, tests: &[&Test]) -> String {
    let folder = files.keys().find_map(|path| Some(path.split_once('/')?.0));
    let is_a_group =
        |folder: &&str| tests.iter().any(|test| test.name.split('/').any(|part| part == *folder));
    let prefix = folder.filter(|folder| !is_a_group(folder)).map(|folder| format!("{folder}/"));
    prefix.filter(|prefix| files.keys().all(|path| path.starts_with(prefix))).unwrap_or_default()
}

/// A file is the output for the test whose name ends in its own, without its extension. A lone file
/// is that for a lone test.
fn outputs(
    program: &Program,
    files: &dyn Files,
    problem: &Definition,
) -> Result<BTreeMap<String, Vec<u8>>, Diagnostic> {
    let (tests, handed_in) = (problem.root.tests(), contents(program, files)?);
    let mut by_last_name = BTreeMap::<_, Vec<_>>::new();
    for test in &tests {
        by_last_name.entry(test.name.rsplit('/').next()).or_default().push(test.name.as_str());
    }
    let ends_in = |path: &str, end: &str| {
        path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let remedy = format!("name each file after its test, as in {}.out", tests[0].name);
    let fault = |message: String| Diagnostic::new(&program.name, message, &remedy);

    let (is_lone, mut outputs) = (tests.len() == 1 && handed_in.len() == 1, BTreeMap::new());
    let wrapper = wrapper(&handed_in, &tests);
    for (path, contents) in handed_in {
        let (stem, extension) = path.rsplit_once('.').unwrap_or((&path, ""));
        let stem = stem.strip_prefix(&wrapper).unwrap_or(stem);
        let named = by_last_name.get(&stem.rsplit('/').next()).into_iter().flatten();
        let named: Vec<_> =
            named.filter(|test| ends_in(test, stem) || ends_in(stem, test)).collect();
        let test = match named[..] {
            _ if is_lone && !extension.eq_ignore_ascii_case("zip") => tests[0].name.as_str(),
            _ if extension.eq_ignore_ascii_case("in") => continue,
            [] => continue,
            [test] => test,
            [one, other, ..] => {
                return Err(fault(format!("{path} could be the output for {one} or for {other}")));
            }
        };
        if outputs.insert(test.to_owned(), decode_text(&contents).into_owned()).is_some() {
            return Err(fault(format!("there are several outputs for {test}")));
        }
    }
    if outputs.is_empty()
        && program.files.keys().all(|name| name.to_ascii_lowercase().ends_with(".zip"))
    {
        return Err(Diagnostic::new(
            &program.name,
            "this is a zip",
            "unpack it, and name the folder",
        ));
    } else if outputs.is_empty() {
        return Err(fault(
            "this problem takes the outputs themselves, and there is none here".to_owned(),
        ));
    }
    Ok(outputs)
}
