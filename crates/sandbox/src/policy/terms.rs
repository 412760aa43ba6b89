//! A policy's parts, as a launcher gets them.

use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Files {
    pub grants: Vec<Grant>,
    pub unrestricted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Grant {
    #[serde(with = "crate::wire::path")]
    pub path: PathBuf,
    pub right: Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Right {
    Hide,
    List,
    Read,
    Write,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Network {
    #[default]
    Closed,
    Listed,
    Open,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Connections {
    pub kind: Network,
    pub(super) allowed: Vec<(RangeInclusive<IpAddr>, RangeInclusive<u16>)>,
    pub(super) names: Vec<(String, IpAddr)>,
}

impl Connections {
    pub fn admits(&self, to: SocketAddr) -> bool {
        self.allowed
            .iter()
            .any(|(hosts, ports)| hosts.contains(&to.ip()) && ports.contains(&to.port()))
    }

    pub fn hosts_file(&self) -> String {
        self.names.iter().map(|(name, address)| format!("{address} {name}\n")).collect()
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub cpu_time: Duration,
    pub wall_time: Duration,
    pub wall_time_excuses_load: bool,
    pub memory: u64,
    pub stack: Option<u64>,
    pub output: u64,
    pub scratch: u64,
    pub file_size: Option<u64>,
    pub tasks: u32,
    pub child_programs: bool,
    pub symbolic_links: bool,
}

impl Limits {
    pub fn largest_file(&self) -> u64 {
        self.file_size.unwrap_or(self.scratch)
    }
}
