//! What a statement is made from.

use std::collections::BTreeMap;
use std::time::Duration;

/// The most bytes that a figure, a PDF or an attachment may have.
pub const LARGEST_FILE: usize = 32 << 20;

/// One statement in one language, as its author wrote it.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// Its path in the package, with `/` between the steps.
    pub path: &'a str,
    /// The code of its language, such as `en`.
    pub language: &'a str,
    /// How it is written.
    pub markup: Markup,
    /// Its text.
    pub contents: &'a [u8],
}

/// A way to write a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    /// CommonMark, with tables, footnotes and mathematics.
    Markdown,
    /// The body of a document, for problemtools, BAPCtools or olymp.sty, or a whole one.
    Latex,
    /// A page, or a part of one.
    Html,
    /// Text that is shown as it is.
    Plain,
}

/// What a statement may quote from its problem's settings.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    /// The title, which the page shows above the text.
    pub name: String,
    /// The time limit, if it is stated.
    pub time_limit: Option<Duration>,
    /// The values for `{{name}}` and `\constant{name}`.
    pub constants: BTreeMap<String, String>,
}

/// The files of a package that anybody may see.
pub trait Folder {
    /// The contents of the file at a path in the package, which has no `.` or `..` among its steps.
    fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable>;
}

/// Why a [`Folder`] does not give a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unavailable {
    /// There is none of that name.
    Missing,
    /// It exists. This is the reason and the remedy, worded to follow its name.
    Refused(String),
}

impl Folder for BTreeMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        self.get(path).cloned().ok_or(Unavailable::Missing)
    }
}
