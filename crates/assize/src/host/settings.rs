//! The settings that every command takes.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, io};

use assize_model::Diagnostic;
use clap::ValueEnum;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::time_factors::{self, TimeFactor};
use crate::failure::Result;

/// Each comes from its flag, else its variable, else `config.toml`.
#[derive(Debug, Default, clap::Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// How runs are isolated [default: auto]
    #[arg(long, global = true, env = "ASSIZE_BACKEND", value_name = "NAME")]
    pub(super) backend: Option<BackendChoice>,
    /// How time and memory are measured [default: auto]
    #[arg(long, global = true, env = "ASSIZE_ACCOUNTING", value_name = "KIND")]
    pub(super) accounting: Option<AccountingChoice>,
    /// A delegated cgroup v2 folder to make cgroups in [default: our own cgroup]
    #[arg(long, global = true, env = "ASSIZE_CGROUP", value_name = "FOLDER")]
    pub(super) cgroup: Option<PathBuf>,
    /// How many tests run at once [default: one for each core]
    #[arg(long, short, global = true, env = "ASSIZE_JOBS", value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,
    /// Multiply a language's time limits, as in python3=3,java=2
    #[arg(long = "time-factor", global = true, env = "ASSIZE_TIME_FACTORS", value_name = "ID=N")]
    #[arg(value_delimiter = ',', value_parser = time_factors::parse)]
    #[serde(default, deserialize_with = "time_factors::from_table")]
    pub(super) time_factors: Vec<TimeFactor>,
    /// A folder of Python packages or jars that problems may name, as in numpy=/opt/numpy
    #[arg(
        long = "environment",
        global = true,
        env = "ASSIZE_ENVIRONMENTS",
        value_name = "NAME=FOLDER"
    )]
    #[arg(value_delimiter = ',', value_parser = parse_environment)]
    #[serde(default, deserialize_with = "pairs")]
    pub(super) environments: Vec<(String, PathBuf)>,
    /// The ceiling for problems. Commands that judge have a flag for it.
    #[arg(skip)]
    pub(super) policy: Option<PathBuf>,
    /// Values for the flags of `serve`.
    #[arg(skip)]
    #[serde(default)]
    pub(super) serve: BTreeMap<String, Value>,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum BackendChoice {
    Auto,
    Namespace,
    Landlock,
    Ptrace,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum AccountingChoice {
    Auto,
    CgroupV2,
    CgroupV1,
    Sampling,
}

impl Settings {
    /// Fills in what the flags leave open, from the `config.toml` in `folder`.
    pub(super) fn over_file_in(self, folder: &Path) -> Result<Self> {
        let file = read_config(folder)?;
        let beside_config = |path: PathBuf| folder.join(path);
        let environments =
            file.environments.into_iter().map(|(name, path)| (name, beside_config(path)));
        Ok(Self {
            serve: file.serve,
            environments: environments.chain(self.environments).collect(),
            backend: self.backend.or(file.backend),
            accounting: self.accounting.or(file.accounting),
            cgroup: self.cgroup.or(file.cgroup),
            jobs: self.jobs.or(file.jobs),
            time_factors: [file.time_factors, self.time_factors].concat(),
            policy: file.policy.map(beside_config),
        })
    }
}

fn parse_environment(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let (name, folder) =
        text.split_once('=').ok_or("expected a name and a folder, as in numpy=/opt/numpy")?;
    Ok((name.trim().to_owned(), folder.into()))
}

fn pairs<'de, D: Deserializer<'de>>(
    table: D,
) -> std::result::Result<Vec<(String, PathBuf)>, D::Error> {
    BTreeMap::deserialize(table).map(Vec::from_iter)
}

fn read_config(folder: &Path) -> std::result::Result<Settings, Diagnostic> {
    let path = folder.join("config.toml");
    let name = path.display().to_string();
    match fs::read(&path) {
        Ok(text) => assize_model::parse_toml(&name, &text, "docs/commands.md lists the settings"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Settings::default()),
        Err(error) => Err(Diagnostic::unreadable(name, &error)),
    }
}
