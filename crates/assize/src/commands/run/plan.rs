//! What `assize run` makes of its flags and its policy file.

use std::env;
use std::fs::{self, File};
use std::num::NonZeroU32;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assize_formats::PolicyFile;
use assize_judge::lies_in;
use assize_model::{Bytes, Diagnostic, Permissions, Resources};
use assize_sandbox::{Command, Layer, Policy};

use super::{Args, NOT_EXECUTABLE, NOT_FOUND, absolute};
use crate::failure::{Failure, Result};
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_MEMORY: Bytes = Bytes::mib(2048);
const DEFAULT_OUTPUT: Bytes = Bytes::mib(1024);
const DEFAULT_SCRATCH: Bytes = Bytes::mib(1024);
const DEFAULT_PROCESSES: Option<NonZeroU32> = NonZeroU32::new(64);
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

pub struct Plan<'a> {
    args: &'a Args,
    pub permissions: Permissions,
    pub program: PathBuf,
    /// Where it starts, if not in its scratch folder.
    folder: Option<PathBuf>,
}

/// What every command can read.
pub fn base_policy() -> Policy {
    // Distributions link these runtimes' own files into /etc.
    let is_wanted = |name: &[u8]| name.starts_with(b"java") || name.starts_with(b"python");
    let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
    let wanted =
        etc.filter(|entry| is_wanted(entry.file_name().as_bytes())).map(|entry| entry.path());
    wanted.filter(|path| path.exists()).fold(Policy::system(), Policy::read)
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let from_file = args.policy.as_deref().map(read_policy).transpose()?.unwrap_or_default();
        // Relative paths should work if the current folder is granted, or a grant leads through it.
        let folder = env::current_dir().ok();
        let leads_through = |here: &Path| from_file.paths().any(|path| path.starts_with(here));
        let is_reached = folder.as_deref().is_some_and(leads_through) || args.has_relative_grant();

        let defaults = Permissions { processes: DEFAULT_PROCESSES, ..Permissions::default() };
        let permissions = defaults.and(from_file).and(args.permissions()?);
        let program = find_program(args.command[0].as_ref(), &permissions)?;
        let mut plan = Self { args, permissions, program, folder: None };
        plan.folder = folder.filter(|here| is_reached || plan.has_any_files() || plan.grants(here));
        Ok(plan)
    }

    pub fn limits(&self) -> Resources {
        let Permissions { time, wall, memory, output_limit, .. } = self.permissions;
        Resources {
            time: time.unwrap_or(wall.unwrap_or_default().max(DEFAULT_TIME)),
            memory: memory.unwrap_or(DEFAULT_MEMORY),
            output: output_limit.unwrap_or(DEFAULT_OUTPUT),
        }
    }

    pub fn policy(&self) -> Result<Policy> {
        let (limits, permissions) = (self.limits(), &self.permissions);
        let mut policy = assize_judge::Permit::new(permissions.clone())?
            .apply(base_policy())
            .cpu_time(limits.time)
            .wall_time(permissions.wall.unwrap_or(assize_judge::wall_limit(limits.time)))
            .memory_bytes(limits.memory.0)
            .output_bytes(limits.output.0)
            .scratch_bytes(permissions.scratch.unwrap_or(DEFAULT_SCRATCH).0);
        if let Some(stack) = permissions.stack {
            policy = policy.stack_bytes(stack.0);
        }
        // Naming a program grants that one file, and the links that lead to it. A link inside a
        // granted folder may be a stranger's, so it gains nothing by being named.
        if !self.program.parent().is_some_and(|folder| self.grants(folder)) {
            policy = policy.read(&self.program);
        }
        Ok(self
            .args
            .layers_off()
            .into_iter()
            .fold(policy, |policy, (layer, _)| policy.unrestricted(layer)))
    }

    pub fn command(&self) -> Command {
        let command = Command::new(&self.program).args(&self.args.command[1..]);
        let command = self
            .permissions
            .env
            .iter()
            .fold(command, |command, (name, value)| command.env(name, value));
        let command = self.folder.iter().fold(command, Command::current_dir);
        if self.args.explain || self.args.learn.is_some() { command.watch() } else { command }
    }

    /// The folders in which the command may be able to leave things.
    pub fn writable(&self) -> Vec<PathBuf> {
        if self.has_any_files() { vec!["/".into()] } else { self.permissions.write.clone() }
    }

    fn has_any_files(&self) -> bool {
        self.args.layers_off().iter().any(|&(layer, _)| layer == Layer::Files)
    }

    fn grants(&self, folder: &Path) -> bool {
        lies_in(folder, &self.permissions.read) || lies_in(folder, &self.permissions.write)
    }
}

fn read_policy(path: &Path) -> Result<Permissions> {
    let PolicyFile { permissions, warnings, files_to_make } = assize_formats::read_policy(path)?;
    warnings.iter().for_each(terminal::warning);
    for file in files_to_make.iter().filter(|file| !file.exists()) {
        File::create_new(file).map_err(|error| {
            let message = format!("{} does not exist, and cannot be made: {error}", file.display());
            Diagnostic::new(
                path.display(),
                message,
                "make it first, as a folder if it is to be one",
            )
        })?;
    }
    if let Some(missing) = permissions.paths().find(|granted| !granted.exists()) {
        let message = format!("{} does not exist", missing.display());
        return Err(Diagnostic::new(
            path.display(),
            message,
            "make it, or take it out of the policy",
        )
        .into());
    }
    Ok(permissions)
}

/// A bare name is looked up on the sandbox's `PATH`, since ours may lead to shims.
fn find_program(name: &Path, permissions: &Permissions) -> Result<PathBuf> {
    let found = if name.as_os_str().as_bytes().contains(&b'/') {
        Some(name.to_owned()).filter(|path| path.exists())
    } else {
        let folders =
            env::split_paths(permissions.env.get("PATH").map_or(DEFAULT_PATH, String::as_str));
        folders.map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    let failure = |status, why| Failure {
        status,
        message: format!("cannot run {}: {why}", name.display()),
        remedy: None,
    };
    match found {
        Some(path) if path.is_file() => absolute(&path),
        Some(_) => Err(failure(NOT_EXECUTABLE, "it is not a regular file")),
        None => Err(failure(NOT_FOUND, "there is no such command")),
    }
}
