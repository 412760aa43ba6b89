//! Zips. One that is unpacked may be hostile: nothing is written outside its folder or beyond the limits.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use assize_model::{Bytes, Diagnostic};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::Result;
use crate::icpc::TIME_LIMIT_FILE;
use crate::tree::{DEEPEST, Entry, MOST_ENTRIES, OuterLinks, Tree};

pub(crate) const LARGEST: Bytes = Bytes::mib(4096);
const LONGEST_LINK: u64 = 4096;

/// Unpacks into `folder`, which must be empty, and returns it under the zip's name. No link may be
/// followed out of it.
pub(crate) fn unpack(zip: &Entry, folder: &Path, largest: Bytes) -> Result<Entry> {
    unpack_but(zip, folder, largest, |_, fault| Err(fault))
}

/// The same, but it goes on after a member that cannot be unpacked at some path, if `skip` lets it.
pub(crate) fn unpack_but(
    zip: &Entry,
    folder: &Path,
    largest: Bytes,
    mut skip: impl FnMut(&Path, Diagnostic) -> Result<()>,
) -> Result<Entry> {
    let damaged = |cause: &dyn std::fmt::Display| {
        zip.fault(
            format!("this zip cannot be unpacked: {cause}"),
            "name the folder itself, or zip it again without a password",
        )
    };
    let mut magic = [0; 2];
    if zip.open()?.read_exact(&mut magic).is_err() || magic != *b"PK" {
        let remedy = "name the problem first, as a folder or a zip, and then the submission";
        return Err(zip.fault("this is not a zip or a folder", remedy));
    }
    let mut archive = ZipArchive::new(BufReader::new(zip.open()?)).map_err(|e| damaged(&e))?;
    let members = list(&mut archive).map_err(|e| damaged(&e))?;
    check_size(zip, &members, largest)?;
    let mut planned = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let path = relative_path(&member.name).ok_or_else(|| escapes(zip, &member.name))?;
        planned.push((index, member, folder.join(path)));
    }

    // Links come last, so that no file is written through one.
    planned.sort_by_key(|(_, member, _)| member.is_link);
    for (index, member, path) in planned {
        let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != folder);
        let written = if member.name.matches('/').count() > DEEPEST {
            Err(excess(zip, &format!("{DEEPEST} nested folders")))
        } else if member.is_link && parents.any(Path::is_symlink) {
            Err(escapes(zip, &member.name))
        } else {
            let contents = archive.by_index(index).map_err(|e| damaged(&e));
            contents.and_then(|contents| {
                write(member, contents, &path)
                    .map_err(|e| damaged(&format!("{}: {e}", member.name)))
            })
        };
        written.or_else(|fault| skip(&path, fault))?;
    }
    Entry::named(folder, &zip.label(), OuterLinks::Refuse)
}

/// Writes a problem's folder as a zip, with what its links lead to. A zip is copied as it is.
pub fn pack(path: &Path, zip: &mut File) -> Result<()> {
    let root = Entry::named(path, path, OuterLinks::Warn)?;
    pack_entry(&mut Tree::default(), &root, zip, &mut Bytes(u64::MAX))
}

/// The same, where what is read comes out of `room`. Links can make that more than was unpacked.
pub(crate) fn pack_entry(
    tree: &mut Tree,
    root: &Entry,
    zip: &mut File,
    room: &mut Bytes,
) -> Result<()> {
    let mut spend = |file: &Entry| {
        let size = file.open()?.metadata().map_err(|error| file.unreadable(&error))?.len();
        room.0 = room.0.checked_sub(size).ok_or_else(|| excess(root, &LARGEST.to_string()))?;
        Ok(())
    };
    if !root.is_folder() {
        spend(root)?;
        return io::copy(&mut root.open()?, zip).map(drop).map_err(|error| root.unreadable(&error));
    }
    let (mut zip, options) = (
        ZipWriter::new(io::BufWriter::new(zip)),
        SimpleFileOptions::default().large_file(true).compression_level(Some(1)),
    );
    let mut firsts = HashMap::new();
    let mut files = tree.walk(root)?;
    // A walk takes every name that starts with a dot for clutter.
    files.extend(tree.child(root, TIME_LIMIT_FILE)?.map(|file| (TIME_LIMIT_FILE.into(), file)));
    for (name, file) in files {
        let mut contents = file.open()?;
        let written = match firsts.entry(file.real()).or_insert(name.clone()) {
            // Linked copies of a test stay one test.
            first if *first != name => zip
                .add_symlink(&name, "../".repeat(name.matches('/').count()) + first, options)
                .map_err(io::Error::from),
            _ => {
                spend(&file)?;
                let started = zip.start_file(name, options).map_err(io::Error::from);
                started.and_then(|()| io::copy(&mut contents, &mut zip).map(drop))
            }
        };
        written.map_err(|error| file.unreadable(&error))?;
    }
    zip.finish()
        .map_err(io::Error::from)
        .and_then(|mut file| io::Write::flush(&mut file))
        .map_err(|error| root.unreadable(&error))
}

/// The regular files of a small zip, by their paths. Those are not checked.
pub fn unzip_in_memory(
    zip: &[u8],
    largest: Bytes,
) -> std::result::Result<Vec<(String, Vec<u8>)>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("this zip cannot be unpacked: {error}");
    let mut archive = ZipArchive::new(io::Cursor::new(zip)).map_err(|error| damaged(&error))?;
    let (mut files, mut room) = (Vec::new(), largest.0);
    for (index, Member { name, is_link, .. }) in
        list(&mut archive).map_err(|error| damaged(&error))?.into_iter().enumerate()
    {
        if !is_link && !name.ends_with('/') && !name.split('/').any(|part| part == "__MACOSX") {
            let (member, mut contents) =
                (archive.by_index(index).map_err(|error| damaged(&error))?, Vec::new());
            let length = member
                .take(room + 1)
                .read_to_end(&mut contents)
                .map_err(|error| damaged(&error))?;
            room = room
                .checked_sub(length as u64)
                .ok_or(format!("this zip unpacks to more than {largest}"))?;
            files.push((name.trim_start_matches("./").to_owned(), contents));
        }
    }
    Ok(files)
}

/// A zip of these paths and contents.
pub fn zip_in_memory<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> io::Result<Vec<u8>> {
    let mut zip = ZipSink::new(io::Cursor::new(Vec::new()));
    for (path, contents) in files {
        zip.add(path, contents)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// A zip that is written one file at a time.
#[derive(Debug)]
pub struct ZipSink<W: io::Write + io::Seek>(ZipWriter<W>);

impl<W: io::Write + io::Seek> ZipSink<W> {
    /// An empty one.
    pub fn new(sink: W) -> Self {
        Self(ZipWriter::new(sink))
    }

    /// Adds a file.
    pub fn add(&mut self, path: &str, contents: &[u8]) -> io::Result<()> {
        self.0.start_file(path, SimpleFileOptions::default())?;
        io::Write::write_all(&mut self.0, contents)
    }

    /// Completes it.
    pub fn finish(self) -> io::Result<W> {
        Ok(self.0.finish()?)
    }
}

struct Member {
    /// With forward slashes, although some Windows tools write backslashes.
    name: String,
    size: u64,
    is_link: bool,
}

fn list(archive: &mut ZipArchive<impl Read + io::Seek>) -> zip::result::ZipResult<Vec<Member>> {
    let count = archive.len();
    let member = |index| {
        let file = archive.by_index_raw(index)?;
        let name = file.name()?.replace('\\', "/");
        Ok(Member { name, size: file.size(), is_link: file.is_symlink() })
    };
    (0..count).map(member).collect()
}

fn check_size(zip: &Entry, members: &[Member], largest: Bytes) -> Result<()> {
    let size = members.iter().fold(0, |sum: u64, member| sum.saturating_add(member.size));
    let folders = members.iter().flat_map(|member| {
        member.name.match_indices('/').take(DEEPEST).map(|(end, _)| &member.name[..end])
    });
    if members.len() + folders.collect::<HashSet<_>>().len() > MOST_ENTRIES {
        return Err(excess(zip, &format!("{MOST_ENTRIES} files")));
    }
    if size > largest.0 { Err(excess(zip, &largest.to_string())) } else { Ok(()) }
}

fn excess(zip: &Entry, limit: &str) -> Diagnostic {
    let remedy = "if you trust it, unpack it yourself and name the folder";
    zip.fault(format!("this zip unpacks to more than the limit of {limit}"), remedy)
}

fn escapes(zip: &Entry, name: &str) -> Diagnostic {
    zip.fault(
        format!("the entry {name:?} would be unpacked outside the zip's folder"),
        "zip the folder again, with relative paths",
    )
}

fn relative_path(name: &str) -> Option<PathBuf> {
    let inside = !name.starts_with('/') && name.split('/').all(|part| part != "..");
    inside.then(|| name.split('/').filter(|&part| part != ".").collect())
}

fn write(member: &Member, mut contents: impl Read, path: &Path) -> io::Result<()> {
    if member.name.ends_with('/') && !member.is_link {
        return fs::create_dir_all(path);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if member.is_link {
        return std::os::unix::fs::symlink(io::read_to_string(contents.take(LONGEST_LINK))?, path);
    }
    // The sizes that were checked are only the zip's word, so hold each entry to its own.
    io::copy(&mut contents.by_ref().take(member.size), &mut File::create(path)?)?;
    match contents.read(&mut [0])? {
        0 => Ok(()),
        _ => Err(io::Error::other("it is larger than the zip says")),
    }
}
