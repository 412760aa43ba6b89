//! `assize run --explain`: naming what a command was denied.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use assize_sandbox::{Access, Attempt, Backend, FileAccess};

use crate::terminal;

/// One kind of access to one thing, which the policy did not allow.
pub struct Denial {
    pub access: &'static str,
    pub target: String,
    /// The flag or key that would allow it, if there is one.
    pub remedy: Option<String>,
}

/// In the order of the attempts. What would have failed without the sandbox too is left out.
pub fn denials(attempts: &[Attempt], backend: Backend, hidden: &[PathBuf]) -> Vec<Denial> {
    let denied =
        || attempts.iter().filter(|attempt| !attempt.allowed).map(|attempt| &attempt.access);
    let opened = denied().filter_map(|access| match access {
        Access::File(how, path) if *how != FileAccess::Look => Some(path),
        _ => None,
    });
    let opened: HashSet<_> = opened.collect();
    let denial = |access: &Access| match access {
        // Landlock does not hide what exists.
        Access::File(FileAccess::Look, path)
            if opened.contains(path) || backend == Backend::Landlock =>
        {
            None
        }
        Access::File(how, path) => file_denial(*how, path, hidden),
        Access::Connect(address) => Some(Denial {
            access: "connect",
            target: address.to_string(),
            remedy: Some(format!("--connect {address}")),
        }),
        Access::SystemCall(name) => {
            Some(Denial { access: "call", target: name.clone(), remedy: None })
        }
        _ => None,
    };
    denied().filter_map(denial).collect()
}

fn file_denial(how: FileAccess, path: &Path, hidden: &[PathBuf]) -> Option<Denial> {
    let (access, flag) = match how {
        FileAccess::Look => ("look at", "--read"),
        FileAccess::List => ("list", "--read"),
        FileAccess::Read if path.is_dir() => ("list", "--read"),
        FileAccess::Read => ("read", "--read"),
        _ => ("write", "--write"),
    };
    // Under namespaces, a file that is not granted seems to be a new one.
    let is_new = how == FileAccess::MakeOrRemove && !path.is_file();
    let grant = if is_new { path.parent()? } else { path };
    let remedy = match () {
        () if ["/proc", "/dev"].iter().any(|own| grant.starts_with(own)) => "no policy".to_owned(),
        () if hidden
            .iter()
            .any(|hidden| hidden.starts_with(grant) || grant.starts_with(hidden)) =>
        {
            "removing `hide`".to_owned()
        }
        () if grant == Path::new("/etc/hosts") => "--connect NAME:PORT".to_owned(),
        () => format!("{flag} {}", grant.display()),
    };

    grant.exists().then(|| Denial {
        access,
        target: path.display().to_string(),
        remedy: Some(remedy),
    })
}

pub fn print(denials: &[Denial]) {
    if denials.is_empty() {
        terminal::err("assize: no access was denied");
    }
    for Denial { access, target, remedy } in denials {
        let remedy =
            remedy.as_ref().map(|flag| format!("  ({flag} allows it)")).unwrap_or_default();
        let line = format!("assize: denied: {access} {target}{remedy}");
        terminal::err(terminal::hanging(&line.replace('\n', "\\n"), 0));
    }
}
