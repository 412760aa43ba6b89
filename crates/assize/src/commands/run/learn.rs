//! `assize run --learn`: the smallest policy under which a command can do again what it has done.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use assize_model::{Endpoint, Hosts, Permissions};
use assize_sandbox::{Access, Attempt, FileAccess, Policy};

use super::plan::{Plan, base_policy};

/// Every run can pass through these, and has its own of the last two.
const ALWAYS_THERE: &[&str] = &["/", "/etc", "/usr", "/usr/local", "/dev/shm", "/tmp"];
/// Runtimes look at the machine here, and do without.
const NEVER_NEEDED: &[&str] = &["/dev", "/proc", "/sys"];
/// A run that may connect has its own way to find hosts.
const RESOLVER: &[&str] = &["/etc/gai.conf", "/etc/host.conf", "/etc/hosts", "/etc/resolv.conf"];
const DNS_PORT: u16 = 53;

type Paths = BTreeSet<PathBuf>;

pub fn policy(attempts: &[Attempt], plan: &Plan<'_>) -> Permissions {
    let used = |wanted: FileAccess| -> Paths {
        let paths = attempts.iter().filter_map(|attempt| match &attempt.access {
            Access::File(how, path) if *how == wanted && attempt.allowed => Some(path.clone()),
            _ => None,
        });
        paths.filter(|path| !NEVER_NEEDED.iter().any(|top| path.starts_with(top))).collect()
    };
    let made = used(FileAccess::MakeOrRemove);
    let is_own_work = |path: &Path| path.ancestors().any(|above| made.contains(above));
    let folders = made.iter().filter_map(|path| path.parent()).map(Path::to_owned);
    let mut write: Paths = folders.chain(used(FileAccess::Write)).collect();
    write.retain(|path| path.exists() && !is_own_work(path) && !is_always_there(path));
    let write = outermost(&write);

    // A submission has less to start from than a command.
    let base = if plan.permissions.child_programs().is_some() {
        base_policy()
    } else {
        Policy::libraries()
    };
    // A link that leads into the base is not part of it.
    let in_base = |path: &Path| {
        let is_covered = |path| base.grant_covering(path).is_some();
        let is_direct = path.canonicalize().is_ok_and(|real| real == path);
        is_covered(path) && (is_direct || path.parent().is_some_and(is_covered))
    };
    let is_needed = |path: &PathBuf| {
        let is_given = *path == plan.program || RESOLVER.iter().any(|file| path == Path::new(file));
        let is_written = path.ancestors().any(|above| write.contains(above));
        let is_base = base.grant_covering(path) == Some(path) || in_base(path);
        path.exists() && !is_given && !is_written && !is_base && !is_own_work(path)
    };
    let needed = |how| used(how).into_iter().filter(is_needed).collect::<Paths>();
    let (mut read, mut list) = (needed(FileAccess::Read), needed(FileAccess::List));
    for path in needed(FileAccess::Look).into_iter().rev() {
        let leads_on = read.iter().chain(&list).chain(&write).any(|other| other.starts_with(&path));

        if !leads_on && !is_always_there(&path) && !plan.program.starts_with(&path) {
            if path.is_dir() { &mut list } else { &mut read }.insert(path);
        }
    }

    let looks_names_up = reads(attempts, "/etc/hosts");
    let mut connect: Vec<_> =
        attempts.iter().filter_map(|one| connection(one, looks_names_up)).collect();
    connect.dedup();
    let starts_programs = attempts.iter().any(|attempt| attempt.access == Access::Program);
    Permissions {
        read: read.into_iter().collect(),
        list: list.into_iter().collect(),
        write: write.into_iter().collect(),
        connect,
        env: plan.permissions.env.clone(),
        processes: if starts_programs { plan.permissions.processes } else { Some(NonZeroU32::MIN) },
        ..Permissions::default()
    }
}

fn is_always_there(path: &Path) -> bool {
    ALWAYS_THERE.iter().any(|folder| path == Path::new(folder))
}

fn outermost(paths: &Paths) -> Paths {
    let is_inside = |path: &PathBuf| path.ancestors().skip(1).any(|above| paths.contains(above));
    paths.iter().filter(|path| !is_inside(path)).cloned().collect()
}

fn reads(attempts: &[Attempt], file: &str) -> bool {
    attempts.iter().any(|attempt| attempt.access == Access::File(FileAccess::Read, file.into()))
}

/// Only addresses can be seen, but one name can be told from its address.
fn connection(attempt: &Attempt, looks_names_up: bool) -> Option<Endpoint> {
    let Access::Connect(to) = attempt.access else { return None };
    let is_localhost = to.ip() == Ipv4Addr::LOCALHOST || to.ip() == Ipv6Addr::LOCALHOST;
    let hosts = if is_localhost && looks_names_up {
        Hosts::Name("localhost".to_owned())
    } else {
        Hosts::Range(to.ip().into())
    };
    Some(Endpoint { hosts, ports: to.port()..=to.port() })
        .filter(|_| ![0, DNS_PORT].contains(&to.port()))
}

/// What the command did that its policy will not let it do again.
pub fn caveats(attempts: &[Attempt], policy: &Permissions) -> Vec<&'static str> {
    let has_addresses = policy.connect.iter().any(|to| matches!(to.hosts, Hosts::Range(_)));
    let uses_tmp = |attempt: &Attempt| matches!(&attempt.access, Access::File(FileAccess::MakeOrRemove, path) if path.parent() == Some("/tmp".as_ref()));
    let caveats = [
        (
            has_addresses && reads(attempts, "/etc/hosts"),
            "the command looks hosts up: put their names in place of the addresses",
        ),
        (
            attempts.iter().any(uses_tmp),
            "the command makes files in /tmp, and not in $TMPDIR: only the namespace backend has a /tmp",
        ),
        (
            attempts.iter().any(|attempt| attempt.access == Access::Serve),
            "the command listens on a port, which no policy can allow",
        ),
    ];
    caveats.into_iter().filter(|&(applies, _)| applies).map(|(_, caveat)| caveat).collect()
}
