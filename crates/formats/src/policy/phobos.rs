//! The `.cfg` files of Phobos, in the dialect of its bubblewrap version.
//!
//! Its Landlock version reads files of the same look, in which `[read]` and `[write]` allow less.

use std::net::Ipv4Addr;
use std::path::Path;

use assize_model::{Endpoint, Seconds};

use super::Reader;
use crate::Result;

const ONLY_OLD: &[&str] = &["readonly", "hide", "tmpfs", "network", "timeout"];
const ONLY_NEW: &[&str] = &[
    "execute",
    "create",
    "delete",
    "create-ipc",
    "create-symlink",
    "restructure",
    "ioctl",
    "connect",
    "bind",
    "accept",
];
const NEW_LIMITS: &[&str] = &["cpu", "mem_mb", "nproc", "nofile", "fsize_mb"];
const IN_BOTH: &[&str] = &["read", "write", "limits"];

const REWRITE: &str = "write it as Assize's TOML, which docs/policies.md describes";

impl Reader<'_> {
    pub(super) fn phobos(&mut self) -> Result<()> {
        let (text, file) = (self.file.text()?, self.file);
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        let (mut section, mut is_surely_old) = (None, false);
        for (line, entry) in (1..).zip(lines).filter(|(_, entry)| !entry.is_empty()) {
            let new_dialect = |sign: &str| {
                let message = format!(
                    "{sign} belongs to the new dialect of Phobos, which Assize does not read"
                );
                Err(file.fault(message, REWRITE).at_line(Some(line)))
            };
            let key = entry.split('=').next().unwrap_or_default().trim();
            match (entry.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')), section) {
                (Some(name), _) if ONLY_NEW.contains(&name) => return new_dialect(entry),
                (Some(name), _) if ONLY_OLD.contains(&name) || IN_BOTH.contains(&name) => {
                    is_surely_old |= ONLY_OLD.contains(&name);
                    section = Some(name);
                }
                (Some(_), _) => {
                    let remedy = "Phobos has readonly, read, write, hide, tmpfs, network, limits and timeout";
                    return Err(file
                        .fault(format!("{entry} is no section"), remedy)
                        .at_line(Some(line)));
                }
                (None, Some("limits")) if NEW_LIMITS.contains(&key) => return new_dialect(key),
                (None, Some("limits")) if key == "timeout" && entry.contains('.') => {
                    return new_dialect("a timeout with decimals");
                }
                (None, Some("limits" | "timeout")) => self.timeout(entry, line),
                (None, Some("network")) => self.connection(entry, line)?,
                (None, Some(section)) => self.path(section, entry.as_ref(), line),
                (None, None) => self.ignored(entry, line),
            }
        }
        if section.is_none() {
            return Err(file.fault("this has no section of a Phobos policy", REWRITE));
        } else if !is_surely_old {
            let message = "both dialects of Phobos have these sections; this is read as the old one, \
                           where [read] includes executing, and [write] making and removing";
            self.warn(None, message, "if that is meant, add a [readonly] section");
        }
        Ok(())
    }

    fn ignored(&mut self, entry: &str, line: u64) {
        self.warn(Some(line), format!("{entry:?} is not enforced, by Phobos either"), "remove it");
    }

    fn path(&mut self, section: &str, path: &Path, line: u64) {
        let Some(path) = self.foreign_path(path, Some(line)) else { return };
        let (exists, permissions) = (self.may_exist(&path), &mut self.policy.permissions);
        match section {
            "write" => {
                self.policy.files_to_make.push(path.clone());
                permissions.write.push(path);
            }
            "hide" | "tmpfs" if exists && path != Path::new("/tmp") => {
                let message =
                    format!("{} is hidden, and not replaced by an empty folder", path.display());
                permissions.hide.push(path);
                self.warn(
                    Some(line),
                    message,
                    "a run can write to its scratch folder, ${TMPDIR:-/tmp}",
                );
            }
            "readonly" | "read" if exists => permissions.read.push(path),
            _ => {}
        }
    }

    fn timeout(&mut self, entry: &str, line: u64) {
        let value = entry.strip_prefix("timeout").and_then(|rest| rest.trim().strip_prefix('='));
        match value.unwrap_or(entry).trim().parse::<u32>() {
            Ok(0) => {
                self.policy.permissions.wall = None;
                let message = "a policy cannot switch the time limit off, so the default applies";
                self.warn(Some(line), message, "give a timeout, or pass --unrestricted time");
            }
            Ok(seconds) => {
                self.policy.permissions.wall = Seconds::new(seconds.into()).map(|time| time.0)
            }
            Err(_) => self.ignored(entry, line),
        }
    }

    fn connection(&mut self, entry: &str, line: u64) -> Result<()> {
        let target = match entry.split_whitespace().collect::<Vec<_>>()[..] {
            ["allow", target] => target,
            // That is the default.
            ["deny", "*"] => return Ok(()),
            _ => {
                self.ignored(entry, line);
                return Ok(());
            }
        };
        let (hosts, ports) = target.rsplit_once(':').unwrap_or((target, "*"));
        if hosts.starts_with("*.") {
            let message =
                format!("{target} is not allowed: only a host's whole name can be enforced");
            self.warn(Some(line), message, "list each host");
            return Ok(());
        }
        let hosts = self.with_usual_prefix(hosts, line);
        let endpoint = format!("{hosts}:{ports}").parse::<Endpoint>();
        let fault = |message| self.file.fault(message, "correct the rule").at_line(Some(line));
        self.policy.permissions.connect.push(endpoint.map_err(fault)?);
        Ok(())
    }

    /// Phobos counts a prefix over 128 bits, even for IPv4.
    fn with_usual_prefix(&mut self, hosts: &str, line: u64) -> String {
        let (address, prefix) = hosts.split_once('/').unwrap_or_default();
        match (address.parse::<Ipv4Addr>(), prefix.parse::<u8>()) {
            (Ok(_), Ok(prefix @ 96..)) => return format!("{address}/{}", prefix - 96),
            (Ok(_), Ok(prefix @ ..=32)) => {
                let message = format!(
                    "{hosts} is read as an IPv4 range; Phobos would let every IPv4 address through"
                );
                self.warn(
                    Some(line),
                    message,
                    &format!("write {address}/{} for both", prefix + 96),
                );
            }
            _ => {}
        }
        hosts.to_owned()
    }
}
