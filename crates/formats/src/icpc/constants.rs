//! A package's constants, which replace `{{name}}` and `{{name.variant}}` in its programs and settings.

use std::collections::BTreeMap;

use assize_model::{Bytes, FileSet, Program, decode_text};
use serde::Deserialize;

use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::Scalar;

/// As much as a program may have.
const LARGEST: Bytes = Bytes::mib(64);
const LONGEST_NAME: usize = 256;

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a constant is a number, a string, or a map of those")]
pub(super) enum Constant {
    Value(Scalar),
    Variants(BTreeMap<String, Scalar>),
}

/// Each value by the name that stands between the braces.
#[derive(Debug, Default)]
pub(super) struct Constants(BTreeMap<Vec<u8>, String>);

impl<'a> FromIterator<(&'a String, &'a Constant)> for Constants {
    fn from_iter<I: IntoIterator<Item = (&'a String, &'a Constant)>>(stated: I) -> Self {
        let mut all = BTreeMap::new();
        for (name, constant) in stated {
            let variants: Vec<_> = match constant {
                Constant::Value(value) => vec![("value", value)],
                Constant::Variants(variants) => {
                    variants.iter().map(|(key, value)| (&**key, value)).collect()
                }
            };
            for (variant, Scalar(value)) in variants {
                all.insert(format!("{name}.{variant}").into(), value.clone());
                all.extend((variant == "value").then(|| (name.clone().into(), value.clone())));
            }
        }
        Self(all)
    }
}

impl Constants {
    /// `text`, which is that of `file`, with the constants filled in. None if it has none of them.
    fn fill(&self, text: &[u8], file: &Entry) -> Result<Option<Vec<u8>>> {
        let (mut filled, mut copied) = (Vec::new(), 0);
        for start in 0..text.len() {
            let Some(rest) = text[start..].strip_prefix(b"{{").filter(|_| start >= copied) else {
                continue;
            };
            let length =
                rest.iter().take(LONGEST_NAME).take_while(|byte| !b"{}".contains(byte)).count();
            if let Some(value) =
                self.0.get(&rest[..length]).filter(|_| rest[length..].starts_with(b"}}"))
            {
                filled.extend([&text[copied..start], value.as_bytes()].concat());
                copied = start + length + 4;
            }
            if filled.len() as u64 > LARGEST.0 {
                return Err(file.fault(
                    format!("its constants make this larger than {LARGEST}"),
                    "shorten them",
                ));
            }
        }
        Ok((copied > 0).then(|| [&filled, &text[copied..]].concat()))
    }

    pub fn text(&self, file: &Entry) -> Result<String> {
        let text = file.text()?;
        Ok(self
            .fill(text.as_bytes(), file)?
            .map_or(text, |filled| String::from_utf8_lossy(&filled).into_owned()))
    }

    /// Like [`Tree::file_set`], with a filled-in copy of each text file that needs one.
    pub fn file_set(&self, tree: &mut Tree, entry: &Entry) -> Result<FileSet> {
        let mut files = FileSet::new();
        for (path, file) in tree.walk(entry)? {
            let bytes = if self.0.is_empty() { Vec::new() } else { file.start(LARGEST.0 + 1)? };
            let text = decode_text(&bytes);
            let id = match self.fill(&text, &file)?.filter(|_| !text.contains(&0)) {
                Some(filled) => tree.write(&filled, &file)?,
                None => tree.id(&file)?,
            };
            files.insert(path, id);
        }
        Ok(files)
    }

    pub fn program(&self, tree: &mut Tree, entry: &Entry) -> Result<Program> {
        let (name, files) = (entry.label().display().to_string(), self.file_set(tree, entry)?);
        Ok(Program { name, files, ..Program::default() })
    }
}
