//! Holding what a problem asks for against the most that the operator allows.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use assize_model::{Definition, Diagnostic, Limits, Permissions, Seconds};
use assize_sandbox::Policy;

/// Other programs are as well confined as the first, so a problem needs no leave for a few.
pub(crate) const PROCESSES: u32 = 64;

/// The operator's policy, and the problem that is held against it.
pub(crate) struct Ceiling<'a> {
    pub operator: &'a Permissions,
    pub problem: &'a Definition,
    pub time_limit: Duration,
}

type Result<T = ()> = std::result::Result<T, Diagnostic>;

impl Ceiling<'_> {
    /// The problem's request, with what the operator imposes on every submission.
    pub fn settle(&self) -> Result<Permissions> {
        let (operator, request) = (self.operator, &self.problem.request);
        let request = &Permissions {
            read: self.real_paths("read", &request.read, &[&operator.read, &operator.write])?,
            list: self.real_paths(
                "list",
                &request.list,
                &[&operator.read, &operator.write, &operator.list],
            )?,
            write: self.real_paths("write", &request.write, &[&operator.write])?,
            ..request.clone()
        };
        self.check_limits()?;
        for endpoint in &request.connect {
            if !operator.connect.iter().any(|allowed| allowed.covers(endpoint)) {
                return self.refuse(format_args!("to connect to {endpoint}"), "connect");
            }
        }
        if let Some(name) = request.system_calls.difference(&operator.system_calls).next() {
            return self.refuse(format_args!("for the system call {name}"), "system_calls");
        }
        let is_fixed = |&(name, value): &(&String, &String)| {
            operator.env.get(name).is_some_and(|ours| ours != value)
        };
        if let Some((name, _)) = request.env.iter().find(is_fixed) {
            return self.refuse(format_args!("for another value of {name}"), "env");
        }
        let imposed = Permissions {
            hide: operator.hide.clone(),
            env: operator.env.clone(),
            ..Permissions::default()
        };
        Ok(imposed.and(request.clone()))
    }

    fn refuse<T>(&self, what: impl Display, key: &str) -> Result<T> {
        Err(Diagnostic::new(
            &self.problem.name,
            format!("this problem asks {what}, which the operator's policy does not allow"),
            format!("if it should, allow it under `{key}` in the file that --policy names"),
        ))
    }

    fn check_limits(&self) -> Result {
        let (operator, definition) = (self.operator, self.problem);
        let (request, limits) = (&definition.request, &definition.limits);
        let processes = request.processes.map_or(1, u32::from);
        if processes > operator.processes.map_or(PROCESSES, u32::from) {
            return self.refuse(format_args!("for {processes} processes"), "processes");
        }
        // Compilers and validators may always have what they usually get.
        let usual = Limits::default().build;
        let tools = [limits.build, limits.validation];
        let time = tools.iter().map(|tool| tool.time).filter(|&time| time > usual.time).max();
        let memory = tools.iter().map(|tool| tool.memory).filter(|&size| size > usual.memory).max();
        let output = tools.iter().map(|tool| tool.output).filter(|&size| size > usual.output).max();
        for (key, asked, most) in [
            ("time", time.max(Some(self.time_limit)), operator.time),
            ("wall", request.wall, operator.wall),
        ] {
            if let Some((asked, _)) = asked.zip(most).filter(|(asked, most)| asked > most) {
                return self.refuse(format_args!("for {} of `{key}`", Seconds(asked)), key);
            }
        }
        for (key, asked, most) in [
            ("memory", memory.max(Some(limits.memory)), operator.memory),
            ("output_limit", output.max(Some(limits.output)), operator.output_limit),
            ("stack", request.stack, operator.stack),
            ("scratch", request.scratch, operator.scratch),
        ] {
            if let Some((asked, _)) = asked.zip(most).filter(|(asked, most)| asked > most) {
                return self.refuse(format_args!("for {asked} of `{key}`"), key);
            }
        }
        Ok(())
    }

    /// Where the paths lead, if that is within `allowed`. Only that is granted: a link could lead
    /// elsewhere for another process, or later.
    fn real_paths(
        &self,
        key: &str,
        paths: &[PathBuf],
        allowed: &[&Vec<PathBuf>],
    ) -> Result<Vec<PathBuf>> {
        let is_system =
            |real: &Path| key != "write" && Policy::system().grant_covering(real).is_some();
        let is_allowed = |real: &PathBuf| {
            (is_system(real) || allowed.iter().any(|folders| lies_in(real, folders)))
                && !lies_in(real, &self.operator.hide)
        };
        let real_path = |path: &PathBuf| {
            let climbs = path.components().any(|step| step == Component::ParentDir);
            match path.canonicalize().ok().filter(|real| !climbs && is_allowed(real)) {
                // The same answer as for a missing path, so that a problem cannot probe the host.
                None => {
                    self.refuse(format_args!("to {key} {} (if that exists)", path.display()), key)
                }
                Some(real) if real == *path || is_system(&real) => Ok(real),
                Some(real) => Err(Diagnostic::new(
                    &self.problem.name,
                    format!(
                        "this problem asks for {}, which passes through a link",
                        path.display()
                    ),
                    format!("ask for {}", real.display()),
                )),
            }
        };
        paths.iter().map(real_path).collect()
    }
}

/// Whether `path` leads into one of `folders`. What does not exist lies nowhere, and holds nothing.
pub fn lies_in(path: &Path, folders: &[PathBuf]) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    folders.iter().any(|folder| folder.canonicalize().is_ok_and(|real| path.starts_with(real)))
}
