//! Assize's own policy format. Its keys are the flags of `assize run`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use assize_model::{Bytes, Endpoint, Permissions, Seconds, parse_toml};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::Reader;
use crate::Result;
use crate::tree::Entry;

const REMEDY: &str = "docs/policies.md describes a policy's keys";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Table {
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    list: Vec<PathBuf>,
    hide: Vec<PathBuf>,
    connect: Vec<Endpoint>,
    env: BTreeMap<String, String>,
    system_calls: BTreeSet<String>,
    processes: Option<NonZeroU32>,
    time: Option<Amount<Seconds>>,
    wall: Option<Amount<Seconds>>,
    memory: Option<Amount<Bytes>>,
    stack: Option<Amount<Bytes>>,
    output_limit: Option<Amount<Bytes>>,
    scratch: Option<Amount<Bytes>>,
    /// A problem's libraries.
    pub environment: Option<String>,
    /// A problem's policy in another file.
    pub file: Option<String>,
}

/// A number, or a string with a unit.
#[derive(Debug)]
struct Amount<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Amount<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map(Self).map_err(D::Error::custom)
    }
}

/// The keys may stand alone, or under `[policy]` as in a problem.
pub(super) fn parse(file: &Entry) -> Result<Table> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wrapped {
        policy: Table,
    }

    let (name, text) = (file.label().display().to_string(), file.text()?);
    if parse_toml::<toml::Table>(&name, text.as_bytes(), REMEDY)?.contains_key("policy") {
        return Ok(parse_toml::<Wrapped>(&name, text.as_bytes(), REMEDY)?.policy);
    }
    parse_toml(&name, text.as_bytes(), REMEDY)
}

impl Reader<'_> {
    pub(super) fn native(&mut self, table: Table) -> Result<()> {
        let fault = |message: &str, remedy| Err(self.file.fault(message, remedy));
        if table.environment.is_some() {
            let message = "only a problem's assize.toml can name an environment";
            return fault(message, "grant the folder with `read`, and set variables under `env`");
        } else if table.file.is_some() {
            return fault("only a problem's assize.toml can name another policy file", REMEDY);
        } else if table.memory.as_ref().is_some_and(|memory| memory.0 < Bytes::mib(1)) {
            return fault("`memory` is less than 1 MiB", "give it a unit, as in \"256M\"");
        } else if let Some(name) =
            table.env.keys().find(|name| name.is_empty() || name.contains('='))
        {
            return fault(&format!("{name:?} cannot be the name of a variable"), REMEDY);
        }
        let lists = [table.read, table.write, table.list, table.hide];
        if lists.iter().flatten().any(|path| path.as_os_str().is_empty() || path.starts_with("~")) {
            return fault("a path is empty, or starts with ~", "write it out in full");
        }
        let [read, write, list, hide] =
            lists.map(|paths| paths.iter().filter_map(|path| self.absolute(path, None)).collect());
        self.policy.permissions = Permissions {
            read,
            write,
            list,
            hide,
            connect: table.connect,
            env: table.env,
            system_calls: table.system_calls,
            processes: table.processes,
            time: table.time.map(|time| time.0.0),
            wall: table.wall.map(|time| time.0.0),
            memory: table.memory.map(|size| size.0),
            stack: table.stack.map(|size| size.0),
            output_limit: table.output_limit.map(|size| size.0),
            scratch: table.scratch.map(|size| size.0),
        };
        Ok(())
    }
}

/// A policy file with these paths, connections, variables and processes, one to a line.
pub fn policy_toml(permissions: &Permissions) -> String {
    let Permissions { read, write, list, connect, .. } = permissions;
    let paths = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
    let connect: Vec<_> = connect.iter().map(Endpoint::to_string).collect();
    let lists = [
        ("read", paths(read)),
        ("list", paths(list)),
        ("write", paths(write)),
        ("connect", connect),
    ];

    let mut text = String::new();
    for (key, values) in lists.into_iter().filter(|(_, values)| !values.is_empty()) {
        let lines: String =
            values.into_iter().map(|one| format!("    {},\n", Value::from(one))).collect();
        _ = writeln!(text, "{key} = [\n{lines}]");
    }
    if let Some(processes) = permissions.processes {
        _ = writeln!(text, "processes = {processes}");
    }
    if !permissions.env.is_empty() {
        _ = writeln!(text, "env = {}", Value::from(permissions.env.clone()));
    }
    text
}
