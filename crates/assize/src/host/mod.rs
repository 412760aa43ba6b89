//! This machine as the operator has set it up: settings, folders, the sandbox and the engine.

mod settings;
mod time_factors;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs, thread};

use assize_judge::{Cancel, Engine, Languages, Workspace};
use assize_model::{Diagnostic, Permissions};
use assize_sandbox::{Accounting, Backend, Builder, Sandbox};
use etcetera::BaseStrategy;
use serde_json::Value;

pub use self::settings::Settings;
use self::settings::{AccountingChoice, BackendChoice};
use crate::failure::{Failure, Result};
use crate::{interrupt, terminal};

#[derive(Debug)]
pub struct Host {
    settings: Settings,
    config: Option<PathBuf>,
    cache: Option<PathBuf>,
    sandbox: OnceLock<Result<Sandbox>>,
}

impl Host {
    pub fn new(flags: Settings) -> Result<Self> {
        let xdg = etcetera::choose_base_strategy().ok();
        let config = xdg.as_ref().map(|xdg| xdg.config_dir().join("assize"));
        let cache = xdg.as_ref().map(|xdg| xdg.cache_dir().join("assize"));
        // A user who was switched to without a login has another's home folder, and cannot enter it.
        let config = config.filter(|folder| folder.exists());
        let settings = match &config {
            Some(folder) => flags.over_file_in(folder)?,
            None => flags,
        };
        Ok(Self { settings, config, cache, sandbox: OnceLock::new() })
    }

    /// Has the keys of `[serve]` stand in for the defaults of the flags that they name, there and in `admin`.
    pub fn with_server_defaults(&self, mut cli: clap::Command) -> Result<clap::Command> {
        for (key, value) in &self.settings.serve {
            let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
            let (id, words) = (
                key.replace('-', "_"),
                value.as_array().map_or(vec![word(value)], |all| all.iter().map(word).collect()),
            );
            for name in ["serve", "admin"] {
                if cli
                    .find_subcommand(name)
                    .is_some_and(|command| command.get_arguments().any(|flag| *flag.get_id() == id))
                {
                    cli = cli.mut_subcommand(name, |command| {
                        command.mut_arg(&id, |flag| flag.default_values(&words))
                    });
                } else if name == "serve" {
                    let file = self.config_file().unwrap_or_default();
                    return Err(Diagnostic::new(
                        file.display(),
                        format!("[serve] has no key {key}"),
                        "its keys are the flags of `assize serve --help`",
                    )
                    .into());
                }
            }
        }
        Ok(cli)
    }

    pub fn config_file(&self) -> Option<PathBuf> {
        self.config.as_ref().map(|folder| folder.join("config.toml"))
    }

    pub fn data_folder(&self) -> Option<PathBuf> {
        etcetera::choose_base_strategy().ok().map(|xdg| xdg.data_dir().join("assize"))
    }

    pub fn cache_folder(&self) -> Result<&Path> {
        Ok(self.cache.as_deref().ok_or(Diagnostic::new(
            "XDG_CACHE_HOME",
            "there is no home folder",
            "set this variable",
        ))?)
    }

    /// Knows the settings for accounting, and leaves the backend open.
    pub fn builder(&self) -> Builder {
        let builder = self.settings.cgroup.iter().fold(Sandbox::builder(), Builder::cgroup);
        match self.settings.accounting.unwrap_or(AccountingChoice::Auto) {
            AccountingChoice::Auto => builder,
            AccountingChoice::CgroupV2 => builder.accounting(Accounting::CgroupV2),
            AccountingChoice::CgroupV1 => builder.accounting(Accounting::CgroupV1),
            AccountingChoice::Sampling => builder.accounting(Accounting::Sampling),
        }
    }

    pub fn sandbox(&self) -> Result<&Sandbox> {
        let build = || {
            let builder = match self.settings.backend.unwrap_or(BackendChoice::Auto) {
                BackendChoice::Auto => self.builder(),
                BackendChoice::Namespace => self.builder().backend(Backend::Namespace),
                BackendChoice::Landlock => self.builder().backend(Backend::Landlock),
                BackendChoice::Ptrace => self.builder().backend(Backend::Ptrace),
            };
            Ok(builder.build()?)
        };
        self.sandbox.get_or_init(build).as_ref().map_err(Failure::clone)
    }

    /// The most that a problem may ask for, from the file that a flag names or else the configured one.
    pub fn ceiling(&self, flag: Option<&Path>) -> Result<Permissions> {
        let file = flag.or(self.settings.policy.as_deref()).map(assize_formats::read_policy);
        let file = file.transpose()?.unwrap_or_default();
        file.warnings.iter().for_each(terminal::warning);
        Ok(file.permissions)
    }

    pub fn jobs(&self) -> NonZeroUsize {
        self.settings.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }

    pub fn languages(&self) -> Result<Languages> {
        self.languages_for(self.sandbox().ok())
    }

    /// Where they only have to be told apart, no sandbox is needed.
    pub fn languages_for(&self, sandbox: Option<&Sandbox>) -> Result<Languages> {
        let folder = self.config.as_ref().map(|config| config.join("languages"));
        Ok(Languages::load(folder.as_deref(), sandbox)?)
    }

    /// The cache is preferred to the temporary folder, which is often in memory or forbids executing.
    pub fn workspace(&self, sandbox: Option<&Sandbox>) -> Result<Workspace> {
        let create = |parent: &Path| -> Result<Workspace> {
            let workspace = Workspace::create(parent).map_err(|error| {
                Failure::io(format_args!("make a folder in {}", parent.display()), &error)
            })?;
            sandbox.map_or(Ok(()), |sandbox| sandbox.admit(workspace.path()))?;
            Ok(workspace)
        };
        let cached = self.cache.as_deref().and_then(|cache| create(cache).ok());
        cached.map_or_else(|| create(&env::temp_dir()), Ok)
    }

    /// A workspace, and the switch that Ctrl-C throws. Faults in the input come before the lack of a
    /// sandbox, so this does not need one.
    pub fn begin_work(&self) -> Result<(Arc<Workspace>, Cancel)> {
        let workspace = self.workspace(self.sandbox().ok())?;
        let (cancel, path) = (Cancel::default(), workspace.path().to_owned());
        let switch = cancel.clone();
        interrupt::watch(move || switch.cancel(), move || drop(fs::remove_dir_all(path)))?;
        Ok((Arc::new(workspace), cancel))
    }

    /// `secrets` are the folders that hold answers.
    pub fn engine(
        &self,
        languages: Languages,
        workspace: &Arc<Workspace>,
        secrets: Vec<PathBuf>,
        ceiling: Permissions,
    ) -> Result<Engine> {
        let settings = assize_judge::Settings {
            jobs: self.jobs(),
            cache: self.cache.clone(),
            secrets,
            ceiling,
            environments: self.settings.environments.iter().cloned().collect(),
            time_factors: time_factors::settle(&self.settings.time_factors, &languages)?,
        };
        Ok(Engine::new(self.sandbox()?.clone(), languages, Arc::clone(workspace), settings))
    }
}
