//! The flags of `assize run`.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::PathBuf;

use assize_model::{Bytes, Endpoint, Permissions, Seconds};
use assize_sandbox::Layer;

use super::absolute;
use crate::commands::memory_limit;
use crate::failure::Result;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// CPU time, such as 2s or 500ms [default: 60s, or --wall if that is longer]
    #[arg(long, short, value_name = "TIME")]
    time: Option<Seconds>,
    /// Wall time [default: twice the CPU time, and a second]
    #[arg(long, value_name = "TIME")]
    wall: Option<Seconds>,
    /// Memory in use, such as 256M [default: 2G]
    #[arg(long, short, value_name = "SIZE", value_parser = memory_limit)]
    memory: Option<Bytes>,
    /// The stack [default: the memory limit]
    #[arg(long, value_name = "SIZE")]
    stack: Option<Bytes>,
    /// Processes and threads at once; 1 allows threads and forbids other programs, as for a submission
    /// [default: 64]
    #[arg(long, value_name = "N")]
    processes: Option<NonZeroU32>,
    /// Standard output and standard error together [default: 1G]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Bytes>,
    /// The scratch folder, and each file that is written elsewhere [default: 1G]
    #[arg(long, value_name = "SIZE")]
    scratch: Option<Bytes>,
    /// Let the command read a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Let the command read and write a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Let the command connect over TCP, as to db:5432, [::1]:80 or 10.0.0.0/8:8000-8100 (repeatable)
    #[arg(long, value_name = "HOST:PORT")]
    connect: Vec<Endpoint>,
    /// Set a variable in its otherwise empty environment (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    env: Vec<(String, String)>,
    /// Start from this policy: Assize's TOML, a Phobos .cfg or an Ares 2 .yaml
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Switch one layer of the sandbox off, for a command that you trust (repeatable)
    #[arg(long, value_name = "LAYER", value_delimiter = ',')]
    unrestricted: Vec<LayerName>,
    /// Run a command that you trust with all files and hosts open to it, and write the policy that it
    /// needs to this file, or else to standard output
    #[arg(long, value_name = "FILE.toml", num_args = 0..=1, value_parser = toml_file, conflicts_with = "explain")]
    pub learn: Option<Option<PathBuf>>,
    /// Name each access that was denied, and the flag that would allow it
    #[arg(long)]
    pub explain: bool,
    /// Write how it ended and what it used to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LayerName {
    Files,
    Network,
    #[value(alias = "timeout")]
    Time,
}

fn variable(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Without `--`, the command itself would be taken for the file, and overwritten.
fn toml_file(text: &str) -> std::result::Result<PathBuf, &'static str> {
    let is_toml = text.ends_with(".toml");
    is_toml
        .then(|| text.into())
        .ok_or("expected a name that ends in .toml, or -- before the command")
}

impl Args {
    pub fn permissions(&self) -> Result<Permissions> {
        let paths =
            |paths: &[PathBuf]| paths.iter().map(|path| absolute(path)).collect::<Result<_>>();
        Ok(Permissions {
            read: paths(&self.read)?,
            write: paths(&self.write)?,
            connect: self.connect.clone(),
            env: self.env.iter().cloned().collect(),
            processes: self.processes,
            time: self.time.map(|time| time.0),
            wall: self.wall.map(|time| time.0),
            memory: self.memory,
            stack: self.stack,
            output_limit: self.output_limit,
            scratch: self.scratch,
            ..Permissions::default()
        })
    }

    pub fn has_relative_grant(&self) -> bool {
        self.read.iter().chain(&self.write).any(|grant| grant.is_relative())
    }

    /// Each layer that is switched off, with what that lets the command do.
    pub fn layers_off(&self) -> Vec<(Layer, &'static str)> {
        let learns = self.learn.is_some();
        let layers = [
            (
                LayerName::Files,
                learns,
                Layer::Files,
                "files are unrestricted: the command can read and change yours",
            ),
            (
                LayerName::Network,
                learns,
                Layer::Network,
                "the network is unrestricted: the command can reach any host",
            ),
            (
                LayerName::Time,
                false,
                Layer::Time,
                "time is unrestricted: the command can run for ever",
            ),
        ];
        let off = layers
            .into_iter()
            .filter(|(name, implied, ..)| *implied || self.unrestricted.contains(name));
        off.map(|(_, _, layer, warning)| (layer, warning)).collect()
    }
}
