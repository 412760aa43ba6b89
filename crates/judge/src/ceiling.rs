//! Holding what a problem asks for against the most that the operator allows.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, Permissions, Problem, Seconds};
use assize_sandbox::Policy;

/// Other programs are as well confined as the first, so a problem needs no leave for a few.
const PROCESSES: u32 = 64;

/// The operator's policy, and the problem that is held against it.
pub(crate) struct Ceiling<'a> {
    pub operator: &'a Permissions,
    pub problem: &'a Problem,
}

type Result<T = ()> = std::result::Result<T, Diagnostic>;

impl Ceiling<'_> {
    /// The problem's request, with what the operator imposes on every submission.
    pub fn settle(&self) -> Result<Permissions> {
        let (operator, request) = (self.operator, &self.problem.definition.request);
        self.check_paths()?;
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
            &self.problem.definition.name,
            format!("this problem asks {what}, which the operator's policy does not allow"),
            format!("if it should, allow it under `{key}` in the file that --policy names"),
        ))
    }

    fn check_limits(&self) -> Result {
        let (operator, definition) = (self.operator, &self.problem.definition);
        let (request, limits) = (&definition.request, &definition.limits);
        let processes = request.processes.map_or(1, u32::from);
        if processes > operator.processes.map_or(PROCESSES, u32::from) {
            return self.refuse(format_args!("for {processes} processes"), "processes");
        }
        for (key, asked, most) in [
            ("time", Some(self.problem.time_limit), operator.time),
            ("wall", request.wall, operator.wall),
        ] {
            if let Some((asked, _)) = asked.zip(most).filter(|(asked, most)| asked > most) {
                return self.refuse(format_args!("for {} of `{key}`", Seconds(asked)), key);
            }
        }
        for (key, asked, most) in [
            ("memory", Some(limits.memory), operator.memory),
            ("output_limit", Some(limits.output), operator.output_limit),
            ("stack", request.stack, operator.stack),
            ("scratch", request.scratch, operator.scratch),
        ] {
            if let Some((asked, _)) = asked.zip(most).filter(|(asked, most)| asked > most) {
                return self.refuse(format_args!("for {asked} of `{key}`"), key);
            }
        }
        Ok(())
    }

    /// Paths are compared by where they lead, so that neither a link nor `..` climbs out.
    fn check_paths(&self) -> Result {
        let (operator, request) = (self.operator, &self.problem.definition.request);
        let readable = [&operator.read[..], &operator.write].concat();
        let listable = [&readable[..], &operator.list].concat();
        for (key, paths, allowed) in [
            ("read", &request.read, &readable),
            ("list", &request.list, &listable),
            ("write", &request.write, &operator.write),
        ] {
            for path in paths {
                // One answer for both, so that a problem's author cannot probe the host's files.
                let Some(real) = path.canonicalize().ok().filter(|real| {
                    let is_system =
                        key != "write" && Policy::system().grant_covering(real).is_some();
                    (is_system || lies_in(real, allowed)) && !lies_in(real, &operator.hide)
                }) else {
                    return self.refuse(format_args!("to {key} {}", path.display()), key);
                };
                // A submission could swap it for a link, which the next test's grant would follow.
                if path
                    .ancestors()
                    .skip(1)
                    .chain(real.parent())
                    .any(|above| lies_in(above, &request.write))
                {
                    let message = format!(
                        "this problem asks for {}, inside a folder that it writes",
                        path.display()
                    );
                    return Err(Diagnostic::new(
                        &self.problem.definition.name,
                        message,
                        "ask for that folder alone",
                    ));
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn lies_in(path: &Path, folders: &[PathBuf]) -> bool {
    let holds =
        |folder: &PathBuf| Some(path.canonicalize().ok()?.starts_with(folder.canonicalize().ok()?));
    folders.iter().any(|folder| holds(folder) == Some(true))
}
