//! Which of a package's files a statement may show. Every file that it reads passes through here.
//!
//! A file is judged by where it really lies, so a link is no way around the rules.

use std::collections::HashSet;
use std::path::Path;

use assize_model::{FileId, Visibility, decode_text};
use assize_statement::{Folder, LARGEST_FILE, Unavailable};

use super::{ATTACHMENTS, FOLDERS, language_and_extension, samples};
use crate::tree::{Entry, OuterLinks, Tree, full_name, natural_order};
use crate::{Loaded, Result};

const POLYGON_FOLDERS: &[&str] = &["statements", "statement-sections"];
/// Where else pictures are kept. The first is the package's own folder.
const PICTURE_FOLDERS: &[&str] = &["", "img", "images", "figures", "pictures", "assets", "media"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif", "svg", "webp"];
const TEXTS: &[&str] = &["tex", "md", "html", "txt"];
/// BAPCtools and Polygon keep these beside the statement.
const SPOILERS: &[&str] = &["solution", "tutorial", "editorial", "problem-properties"];

pub(super) struct Public<'a> {
    loaded: &'a Loaded,
    /// The inputs and answers of the samples, and the outputs that are shown with them.
    sample_files: HashSet<FileId>,
    /// In lower case.
    hidden_tests: HashSet<String>,
}

impl<'a> Public<'a> {
    pub fn new(loaded: &'a Loaded) -> Self {
        let (package, tests) = (&loaded.package, loaded.package.definition.root.tests());
        let data = tests.iter().filter(|test| samples::is_sample(test));
        let data = data.flat_map(|test| [Some(test.input), test.answer]).flatten();
        let outputs = package.jury.outputs.iter().filter(|known| samples::is_sample(&known.test));
        let lies_with_samples = |id: &FileId| {
            loaded
                .files
                .path(*id)
                .is_some_and(|path| path.starts_with(loaded.folder.join("data/sample")))
        };
        let outputs = outputs.map(|known| known.output).filter(lies_with_samples);
        let hidden = tests.iter().filter(|test| test.visibility != Visibility::Visible);
        Self {
            loaded,
            sample_files: data.chain(outputs).collect(),
            hidden_tests: hidden.map(|test| test.name.to_lowercase()).collect(),
        }
    }

    /// The names in a folder, with numbers in their order.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let listing = self.find(folder).and_then(|found| Tree::default().list_any(found.as_ref()));
        let listing = listing.unwrap_or_default();
        let mut names: Vec<_> = listing.entries().iter().map(|one| one.name.to_string()).collect();
        names.sort_by_cached_key(|name| natural_order(name));
        names
    }

    /// How `name` is spelt in a folder that has it.
    pub fn name_in(&self, folder: &str, name: &str) -> Option<String> {
        self.names_in(folder).into_iter().find(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn files_beneath(&self, folder: &str) -> Result<Vec<String>> {
        let found = self.find(folder)?.filter(Entry::is_folder);
        let files = found.map(|found| Tree::default().walk(&found)).transpose()?;
        let mut paths: Vec<_> =
            files.iter().flatten().map(|(path, _)| full_name(folder, path)).collect();
        paths.sort();
        Ok(paths)
    }

    /// The case of a name is forgiven, as it was on the author's machine.
    pub fn find(&self, path: &str) -> Result<Option<Entry>> {
        let mut tree = Tree::default();
        let mut entry = Entry::named(&self.loaded.folder, Path::new(""), OuterLinks::Warn)?;
        for step in path.split('/').filter(|step| !step.is_empty()) {
            entry = match tree.find(&entry, step)? {
                Some(exact) => exact,
                None => match tree.list_any(Some(&entry))?.get(step) {
                    Some(alike) => alike.clone(),
                    None => return Ok(None),
                },
            };
        }
        Ok(Some(entry))
    }

    /// `real` passes through no link.
    fn allows(&self, real: &Path) -> bool {
        let Ok(path) = real.strip_prefix(&self.loaded.folder) else { return false };
        if let Some(id) = self.loaded.files.id(real) {
            return self.sample_files.contains(&id) || self.is_handed_out(id, path);
        }
        let path = path.to_string_lossy().to_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let (top, stem) = (first(folder, '/'), first(name, '.'));
        let is_picture = PICTURES.contains(&name.rsplit('.').next().unwrap_or_default());
        if top == ATTACHMENTS {
            true
        } else if FOLDERS.contains(&top) || POLYGON_FOLDERS.contains(&top) {
            is_picture || !SPOILERS.contains(&stem)
        } else if let Some(group) =
            folder.strip_prefix("data/").filter(|it| first(it, '/') == "sample")
        {
            let mut stems = name.match_indices('.').map(|(end, _)| full_name(group, &name[..end]));
            !name.ends_with(".yaml") && !stems.any(|test| self.hidden_tests.contains(&test))
        } else {
            let is_statement = language_and_extension(name)
                .is_some_and(|(_, extension)| extension == "pdf" || TEXTS.contains(&extension));
            is_picture && PICTURE_FOLDERS.contains(&top)
                || folder.is_empty() && (is_statement || name == "readme.md")
        }
    }

    /// DOMjudge's `problem.pdf` is a link out of its package. Only a folder may have one, as a zip
    /// may be a stranger's.
    fn is_linked_pdf(&self, path: &str, real: &Path) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_pdf = language_and_extension(name).is_some_and(|(_, extension)| extension == "pdf")
            && real.extension().is_some_and(|extension| extension == "pdf");
        is_pdf && self.loaded.real == self.loaded.folder && !real.starts_with(&self.loaded.folder)
    }

    /// A header or a driver may be both built with submissions and given to their authors.
    fn is_handed_out(&self, id: FileId, path: &Path) -> bool {
        let included = self.loaded.package.definition.included.values();
        path.starts_with(ATTACHMENTS) && included.flat_map(|set| set.values()).any(|&own| own == id)
    }
}

impl Folder for Public<'_> {
    fn read(&self, path: &str) -> std::result::Result<Vec<u8>, Unavailable> {
        let refused = |reason: &str| Unavailable::Refused(reason.to_owned());
        let unreadable = |_| refused("cannot be read; check it and its permissions");
        let file = self.find(path).map_err(unreadable)?;
        let file = file.filter(|file| !file.is_folder()).ok_or(Unavailable::Missing)?;
        if file.is_broken() {
            return Err(refused(
                "is a link that leads nowhere; replace it with a copy of its file",
            ));
        } else if !self.allows(&file.real()) && !self.is_linked_pdf(path, &file.real()) {
            return Err(refused(
                "may be secret, and is withheld; if it is not, put a copy in the statement's \
                 folder or in attachments/, and do not name it like a solution",
            ));
        }
        let contents = file.start(LARGEST_FILE as u64 + 1).map_err(unreadable)?;
        if contents.len() > LARGEST_FILE {
            return Err(refused(&format!("is larger than {} MiB; shrink it", LARGEST_FILE >> 20)));
        }
        let is_text = TEXTS.contains(&file.stem_and_extension().1.as_str());
        let is_download = first(path, '/').eq_ignore_ascii_case(ATTACHMENTS);
        Ok(if is_text && !is_download { decode_text(&contents).into_owned() } else { contents })
    }
}

fn first(text: &str, separator: char) -> &str {
    text.split(separator).next().unwrap_or(text)
}
