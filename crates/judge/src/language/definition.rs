//! The contents of a language's file. `docs/languages.md` describes each key.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use assize_model::{Bytes, Diagnostic};
use assize_sandbox::{Command, Sandbox};
use regex_lite::Regex;
use serde::{Deserialize, Deserializer};

use super::Languages;
use super::detect::Detect;
use super::template::{Argument, Variables};
use super::toolchain::{Search, Toolchain};

const REMEDY: &str = "docs/languages.md describes a language's file";

/// What stands for the things that differ from one submission to the next.
const PLACES: [(&str, &str); 8] = [
    ("sources", "{files}"),
    ("entry", "{entry}"),
    ("source_folder", "."),
    ("output_folder", "."),
    ("support_folder", "{support}"),
    ("memory_mib", "{memory}"),
    ("stack_kib", "{stack}"),
    ("stack_bytes", "{stack}"),
];

/// How to build and run programs in one language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// Its file's name without `.toml`. The built-in ones follow CLICS.
    #[serde(skip)]
    pub id: String,
    /// What people call it.
    pub name: String,
    /// The extensions of its source files.
    pub extensions: Vec<String>,
    /// The id of the language that this is another implementation of.
    pub variant_of: Option<String>,
    /// Its files often lie beside programs in other languages, and then do not count.
    #[serde(default)]
    pub(super) auxiliary: bool,
    #[serde(default)]
    pub(super) detect: Detect,
    pub(crate) entry: Option<Entry>,
    /// Marks the file to start in, among several.
    pub(crate) entry_sign: Option<Parsed<Regex>>,
    /// Files that its commands need, by name.
    #[serde(default)]
    pub(crate) support: BTreeMap<String, String>,
    toolchain: Search,
    pub(crate) build: Option<BuildStep>,
    pub(crate) run: RunStep,
    pub(crate) self_test: Option<SelfTest>,
    #[serde(skip)]
    file: String,
    /// Where its toolchain has to be within reach.
    #[serde(skip)]
    sandbox: Option<Sandbox>,
    #[serde(skip)]
    runtime: Option<Arc<Language>>,
    #[serde(skip)]
    found: OnceLock<Result<Toolchain, String>>,
}

/// What `{entry}` stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Entry {
    /// The path of the source file to start in.
    File,
    /// The name of the built JVM class that has a `main` method.
    MainClass,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BuildStep {
    pub command: Vec<Argument>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub outputs: Vec<Parsed<glob::Pattern>>,
    pub rename: Option<Parsed<Regex>>,
    #[serde(default)]
    pub plain_names: bool,
    pub cache: Option<CacheStep>,
}

/// Makes files once, for all builds to read.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CacheStep {
    pub since: Option<String>,
    /// Words without which a program has no use for it.
    pub mentioning: Option<String>,
    /// How many builds go without it, so that a host that is used once does not pay for it.
    #[serde(default)]
    pub after: u64,
    /// Files whose change calls for a new one.
    #[serde(default)]
    pub watches: Vec<String>,
    pub command: Vec<Argument>,
    pub outputs: Vec<Parsed<glob::Pattern>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunStep {
    pub command: Vec<Argument>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub standalone: bool,
    #[serde(default, deserialize_with = "from_text")]
    pub allowance: Bytes,
    #[serde(default)]
    pub out_of_memory: Vec<String>,
    #[serde(default)]
    pub threads: u32,
    pub processes: Option<u32>,
}

/// A program that prints the sum of two numbers.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SelfTest {
    pub file: String,
    pub source: String,
    /// For a language that cannot read `20 22`.
    pub input: Option<String>,
}

/// A value that is written as a string.
#[derive(Debug, Deserialize)]
#[serde(bound = "T: FromStr<Err: std::fmt::Display>", transparent)]
pub(crate) struct Parsed<T>(#[serde(deserialize_with = "from_text")] pub T);

fn from_text<'de, D: Deserializer<'de>, T: FromStr<Err: std::fmt::Display>>(
    deserializer: D,
) -> Result<T, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl Language {
    /// Whether its build makes anything, and is more than a check.
    pub fn is_compiled(&self) -> bool {
        self.build.as_ref().is_some_and(|step| !step.outputs.is_empty())
    }

    pub(super) fn parse(id: &str, file: String, text: &[u8]) -> Result<Self, Diagnostic> {
        let language: Self = assize_model::parse_toml(&file, text, REMEDY)?;
        if let Some(name) = language.support.keys().find(|name| name.contains('/')) {
            let message = format!("the support file {name:?} has a folder in its name");
            return Err(Diagnostic::new(file, message, REMEDY));
        }
        Ok(Self { id: id.to_owned(), file, ..language })
    }

    pub(super) fn has_runtime(&self) -> bool {
        self.toolchain.runtime.is_some()
    }

    /// Ties it to the language that it runs on, and to the sandbox.
    pub(super) fn settle(
        self,
        others: &Languages,
        sandbox: Option<&Sandbox>,
    ) -> Result<Self, Diagnostic> {
        let find = |id: &String| {
            others.get(id).filter(|other| !other.has_runtime()).cloned().ok_or_else(|| {
                let message = format!("the runtime {id:?} is not a language that runs by itself");
                Diagnostic::new(&self.file, message, REMEDY)
            })
        };
        let runtime = self.toolchain.runtime.as_ref().map(find).transpose()?;
        Ok(Self { runtime, ..self.within(sandbox) })
    }

    pub(super) fn within(self, sandbox: Option<&Sandbox>) -> Self {
        Self { sandbox: sandbox.cloned(), ..self }
    }

    /// The host's toolchain, or why there is none and what to install. It is looked for once.
    pub fn toolchain(&self) -> Result<&Toolchain, &str> {
        let find = || {
            let own = self.toolchain.find(self.sandbox.as_ref())?;
            match &self.runtime {
                Some(runtime) => Ok(own.running_on(runtime.toolchain()?)),
                None => Ok(own),
            }
        };
        self.found.get_or_init(find).as_ref().map_err(String::as_str)
    }

    /// How a submission is built, unless that is only a check, and how it is run, for people to read.
    pub fn command_lines(&self) -> Option<(Option<String>, String)> {
        let mut variables = self.toolchain().ok()?.variables.clone();
        variables.set_list("flags", Vec::new());
        for (name, word) in PLACES {
            variables.set(name, word);
        }
        let line = |template: &[Argument]| {
            let words = variables.expand_all(template).ok()?;
            let (program, args) = words.split_first()?;
            let program =
                if program.starts_with('/') { program.rsplit('/').next()? } else { program };
            Some(args.iter().fold(program.to_owned(), |line, word| line + " " + word))
        };
        let build = self.build.as_ref().filter(|_| self.is_compiled());
        Some((build.and_then(|step| line(&step.command)), line(&self.run.command)?))
    }

    pub(crate) fn command(
        &self,
        template: &[Argument],
        env: &BTreeMap<String, String>,
        variables: &Variables,
    ) -> Result<Command, Diagnostic> {
        let fault = |message| Diagnostic::new(&self.file, message, REMEDY);
        let words = variables.expand_all(template).map_err(fault)?;
        let (program, args) =
            words.split_first().ok_or_else(|| fault("a command is empty".into()))?;
        env.iter().try_fold(Command::new(program).args(args), |command, (name, value)| {
            Ok(command.env(name, variables.expand(value).map_err(fault)?))
        })
    }
}
