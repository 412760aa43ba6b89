//! Finding a language's toolchain on the host.
//!
//! What is on the `PATH` is often a shim, so it is asked where the real installation is, and only
//! that is granted. These probes run outside the sandbox: they involve nothing from a user.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use assize_sandbox::{Policy, Sandbox};
use regex_lite::Regex;
use serde::Deserialize;

use super::Variables;
use super::definition::Parsed;

const PROBE_TIME: Duration = Duration::from_secs(30);
const PROBE_OUTPUT: u64 = 1 << 20;

/// The `[toolchain]` table of a language's file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    program: String,
    package: String,
    oldest: Option<String>,
    /// The id of the language whose toolchain this one needs as well.
    pub runtime: Option<String>,
    #[serde(default)]
    probes: Vec<Probe>,
    #[serde(default)]
    requires: Vec<String>,
    #[serde(default)]
    reads: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Probe {
    #[serde(default)]
    args: Vec<String>,
    /// For a program that is slow to ask: a shell script to run instead, with its path as `$0` and its real one as `$1`.
    script: Option<String>,
    /// Each named group becomes a placeholder.
    pattern: Parsed<Regex>,
    #[serde(default)]
    optional: bool,
}

/// An installed compiler or interpreter.
#[derive(Debug)]
pub struct Toolchain {
    pub(crate) variables: Variables,
    reads: Vec<PathBuf>,
}

impl Toolchain {
    /// Its version, if its language's probes find one.
    pub fn version(&self) -> Option<&str> {
        self.variables.get("version")
    }

    fn within_reach(self, sandbox: Option<&Sandbox>, install: &str) -> Result<Self, String> {
        let check =
            |sandbox: &Sandbox| self.reads.iter().try_for_each(|path| sandbox.check_reach(path));
        match sandbox.map_or(Ok(()), check) {
            Ok(()) => Ok(self),
            Err(error) => {
                Err(format!("{error}; {install}, or {}", error.remedy().unwrap_or("move it")))
            }
        }
    }

    pub(super) fn running_on(mut self, runtime: &Self) -> Self {
        for name in ["executable", "prefix", "version"] {
            if let Some(value) = runtime.variables.get(name) {
                self.variables.set(&format!("runtime_{name}"), value);
            }
        }
        self.reads.extend_from_slice(&runtime.reads);
        self
    }

    pub(crate) fn grant(&self, policy: Policy) -> Policy {
        self.reads.iter().fold(policy, Policy::read)
    }
}

impl Search {
    /// The first one on the `PATH` that works, and that the sandbox's runs can reach.
    pub fn find(&self, sandbox: Option<&Sandbox>) -> Result<Toolchain, String> {
        let (mut first_fault, install) = (None, format!("install {}", self.package));
        let candidates = which::which_all(&self.program).into_iter().flatten();
        for candidate in candidates.filter(|path| path.is_absolute()) {
            let found = self.examine(&candidate);
            let found =
                found.map_err(|fault| format!("{} {fault}; {install}", candidate.display()));
            match found.and_then(|toolchain| toolchain.within_reach(sandbox, &install)) {
                Ok(toolchain) => return Ok(toolchain),
                Err(fault) => first_fault.get_or_insert(fault),
            };
        }
        Err(first_fault
            .unwrap_or_else(|| format!("{} is not on the PATH; {install}", self.program)))
    }

    fn examine(&self, candidate: &Path) -> Result<Toolchain, String> {
        let mut variables = Variables::default();
        variables.set("executable", candidate.display());
        for probe in &self.probes {
            match probe.run(candidate, &mut variables) {
                Err(fault) if !probe.optional => return Err(fault),
                _ => {}
            }
        }
        let executable = variables.get("executable").unwrap_or_default();
        let executable = which::which(executable)
            .ok()
            .and_then(|path| path.canonicalize().ok())
            .ok_or_else(|| format!("leads to {executable}, which cannot be run"))?;
        variables.set("executable", executable.display());
        if variables.get("prefix").is_none() {
            variables
                .set("prefix", executable.ancestors().nth(2).unwrap_or(Path::new("/")).display());
        }

        if let Some(oldest) =
            self.oldest.as_ref().filter(|oldest| variables.is_older_than("version", oldest))
        {
            let version = variables.get("version").unwrap_or("unknown");
            return Err(format!("is version {version}, and {oldest} or later is needed"));
        }
        for path in &self.requires {
            let path = variables.expand(path)?;
            if !Path::new(&path).exists() {
                return Err(format!("lacks {path}"));
            }
        }
        let mut reads = Vec::new();
        for template in &self.reads {
            let path = variables.expand(template)?;
            if template.contains('*') {
                reads.extend(glob::glob(&path).map_err(|error| error.to_string())?.flatten());
            } else {
                reads.push(path.into());
            }
        }
        reads.retain(|path| path.exists());
        Ok(Toolchain { variables, reads })
    }
}

impl Probe {
    fn run(&self, program: &Path, variables: &mut Variables) -> Result<(), String> {
        let output = match &self.script {
            Some(script) => program.canonicalize().and_then(|real| {
                output_of(
                    Command::new("/bin/sh")
                        .args(["-c", script])
                        .args([program, &real])
                        .args(&self.args),
                )
            }),
            None => output_of(Command::new(program).args(&self.args)),
        };
        let output = output.map_err(|error| format!("fails: {error}"))?;
        let Parsed(pattern) = &self.pattern;
        let captures = pattern.captures(&output).ok_or_else(|| {
            format!(
                "gives an answer that is not understood: {:?}",
                output.lines().next().unwrap_or("")
            )
        })?;
        for name in pattern.capture_names().flatten() {
            if let Some(value) = captures.name(name) {
                variables.set(name, value.as_str());
            }
        }
        Ok(())
    }
}

/// Standard output, followed by standard error.
fn output_of(command: &mut Command) -> io::Result<String> {
    let file = || rustix::fs::memfd_create("probe", rustix::fs::MemfdFlags::CLOEXEC);
    let streams = [std::fs::File::from(file()?), file()?.into()];
    let mut child = command
        // Shims obey files such as rust-toolchain.toml in the current folder, which may be a student's.
        .current_dir("/")
        .env("LC_ALL", "C.UTF-8")
        .stdin(Stdio::null())
        .stdout(streams[0].try_clone()?)
        .stderr(streams[1].try_clone()?)
        .spawn()?;
    let began = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        } else if began.elapsed() > PROBE_TIME {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(1));
    };

    let mut output = Vec::new();
    for mut stream in streams {
        stream.rewind()?;
        stream.take(PROBE_OUTPUT).read_to_end(&mut output)?;
    }
    let output = String::from_utf8_lossy(&output).into_owned();
    match output.lines().next() {
        _ if status.success() => Ok(output),
        Some(line) => Err(io::Error::other(line)),
        None => Err(io::Error::other(status.to_string())),
    }
}
