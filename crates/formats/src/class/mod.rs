//! A whole class's work, as a folder or a zip with one file or folder for each student.

mod names;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assize_model::{Bytes, Diagnostic, Program};

use self::names::{Owner, Roster};
use crate::tree::{Entry, OuterLinks, Tree, is_clutter, natural_order};
use crate::{DiskFiles, Result, archive};

/// For a zip that one student has handed in.
const LARGEST_OWN_ZIP: Bytes = Bytes::mib(256);
const MOST_ZIPS: usize = 4;

/// One student or team, and where their work lies.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Student {
    /// Their name, or else that of their file.
    pub name: String,
    /// Their id in the system that made the export, if it gives one.
    pub id: String,
    /// Their address, likewise.
    pub email: String,
    /// Whether that system says that the work was late.
    pub is_late: bool,
    /// Each file or folder, and the name that the student gave it.
    parts: Vec<(PathBuf, String)>,
    /// Why some of it could not be unpacked.
    fault: Option<Diagnostic>,
}

/// Finds the students, in the order of their names, and reads none of their work. A zip is unpacked
/// into the empty folder `scratch`. `ignored` is a folder that is no student's.
pub fn read_class(path: &Path, scratch: &Path, ignored: &Path) -> Result<Vec<Student>> {
    let root = Entry::named(path, path, OuterLinks::Refuse)?;
    let is_zipped = !root.is_folder();
    if is_zipped && !root.start(2)?.starts_with(b"PK") {
        return Err(root.fault(
            "this is not a zip or a folder",
            "to grade one submission, use `assize judge`",
        ));
    }
    let mut faults = Vec::new();
    let skip = |path: &Path, fault| {
        // Its student has to be found, even if this was their only file.
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(scratch));
        for folder in
            Vec::from_iter(folders).iter().rev().take(3).take_while(|folder| !folder.is_symlink())
        {
            _ = fs::create_dir(folder);
        }
        faults.push((path.to_owned(), fault));
        Ok(())
    };
    let folder = if is_zipped {
        archive::unpack_but(&root, scratch, archive::LARGEST, skip)?.real()
    } else {
        root.real()
    };
    let list = |folder: &Path| entries(folder, ignored).map_err(|error| root.unreadable(&error));
    let mut found = list(&folder)?;
    while let [(only, name)] = &found[..]
        && only.is_dir()
        && !only.is_symlink()
        && names::is_wrapper(name, is_zipped)
    {
        found = list(only)?;
    }

    let (roster, mut students) = (Roster::take_from(&mut found)?, BTreeMap::new());
    let is_canvas = names::are_of_canvas(found.iter().map(|(_, name)| name.as_str()));
    for (path, name) in found {
        let Owner { key, student, file } = roster.owner(&name, path.is_dir(), is_canvas);
        let (is_late, student) = (student.is_late, students.entry(key).or_insert(student));
        student.is_late |= is_late;
        let own = faults.extract_if(.., |(member, _)| member.starts_with(&path));
        student.fault = own.last().map(|(_, fault)| fault).or(student.fault.take());
        let is_taken = student.parts.iter().any(|(_, other)| *other == file);
        student.parts.push((path, if is_taken { name } else { file }));
    }
    faults.pop().map_or(Ok(()), |(_, fault)| Err(fault))?;
    let mut students: Vec<_> = students.into_values().collect();
    students.sort_by_cached_key(|student| natural_order(&student.name.to_lowercase()));
    match students.is_empty() {
        true => Err(root.fault(
            "there are no submissions here",
            "name a folder or zip with one file or folder for each student",
        )),
        false => Ok(students),
    }
}

/// Each with its name.
fn entries(folder: &Path, ignored: &Path) -> std::io::Result<Vec<(PathBuf, String)>> {
    let all = fs::read_dir(folder)?.map(|entry| {
        entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))
    });
    let mut all = all.collect::<std::io::Result<Vec<_>>>()?;
    all.retain(|(path, name)| !is_clutter(name) && path != ignored);
    all.sort_by_cached_key(|(_, name)| natural_order(name));
    Ok(all)
}

impl Student {
    /// Reads their work as one program. Their zips are unpacked into the empty folder `scratch`.
    pub fn work(&self, scratch: &Path) -> Result<(Program, DiskFiles)> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let (mut tree, mut files) = (Tree::default(), BTreeMap::new());
        for (path, name) in &self.parts {
            if path.is_symlink() {
                return Err(Diagnostic::new(
                    name,
                    "this is a link",
                    "replace it with a copy of its file",
                ));
            }
            let entry = Entry::named(path, name.as_ref(), OuterLinks::Refuse)?;
            files.extend(tree.walk(&entry)?);
        }
        let is_zip = |name: &String, _: &mut Entry| {
            !name.contains('/') && name.to_ascii_lowercase().ends_with(".zip")
        };
        let zips: Vec<_> = files.extract_if(.., is_zip).collect();
        for (number, (_, zip)) in zips.into_iter().enumerate() {
            if number == MOST_ZIPS {
                return Err(
                    zip.fault(format!("there are more than {MOST_ZIPS} zips"), "hand in one")
                );
            }
            let folder = scratch.join(number.to_string());
            fs::create_dir(&folder).map_err(|error| zip.unreadable(&error))?;
            files.extend(tree.walk(&archive::unpack(&zip, &folder, LARGEST_OWN_ZIP)?)?);
        }
        let files = files
            .into_iter()
            .map(|(name, file)| Ok((name, tree.id(&file)?)))
            .collect::<Result<_>>()?;
        Ok((Program { name: self.name.clone(), files, ..Program::default() }, tree.files))
    }
}
