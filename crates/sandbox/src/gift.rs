//! Files that a run finds in its scratch folder. They travel to the launcher end to end in one
//! descriptor, and it writes them, so no cgroup charges the run for them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind::{AlreadyExists, CrossesDevices};
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::path::{Component, PathBuf};

use rustix::fs::MemfdFlags;
use rustix::process::{Gid, Uid};
use serde::{Deserialize, Serialize};

use crate::error::{Result, Step};
use crate::{Error, Scratch};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Gift {
    #[serde(with = "crate::wire::path")]
    name: PathBuf,
    pub size: u64,
}

/// Of two files with one name, the later is given.
pub(crate) fn wrap(files: Vec<(PathBuf, File)>) -> Result<(Vec<Gift>, Option<OwnedFd>)> {
    if files.is_empty() {
        return Ok((Vec::new(), None));
    }
    let bundle = rustix::fs::memfd_create("gifts", MemfdFlags::CLOEXEC).step("collect files")?;
    let (mut bundle, mut gifts) = (File::from(bundle), Vec::new());
    for (name, mut file) in files.into_iter().collect::<BTreeMap<_, _>>() {
        let is_plain = name.components().all(|step| matches!(step, Component::Normal(_)));
        if !is_plain || name.as_os_str().is_empty() {
            return Err(Error::setup(format!("cannot put {name:?} in the scratch folder"))
                .with_remedy("give it a relative path without `..`"));
        }
        let size = io::copy(&mut file, &mut bundle).step(format_args!("copy {name:?}"))?;
        gifts.push(Gift { name, size });
    }
    bundle.rewind().step("collect files")?;
    Ok((gifts, Some(bundle.into())))
}

pub(crate) fn unwrap(
    gifts: &[Gift],
    bundle: OwnedFd,
    scratch: &Scratch,
    owner: Option<(Uid, Gid)>,
) -> io::Result<()> {
    let bundle = File::from(bundle);
    for Gift { name, size } in gifts {
        let mut contents = (&bundle).take(*size);
        match scratch.create(name, owner) {
            // A grant is mounted there, and stays as it is.
            Err(error) if matches!(error.kind(), AlreadyExists | CrossesDevices) => {
                io::copy(&mut contents, &mut io::sink())
            }
            file => io::copy(&mut contents, &mut file?),
        }?;
    }
    Ok(())
}
