//! A package's constants, which replace `{{name}}` and `{{name.variant}}` in its programs and settings.

use std::collections::BTreeMap;
use std::fmt;

use assize_model::{Bytes, FileSet, Program, decode_text};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::Result;
use crate::tree::{Entry, Tree};

/// As much as a program may have.
const LARGEST: Bytes = Bytes::mib(64);
const LONGEST_NAME: usize = 256;

/// A constant as `problem.yaml` has it.
#[derive(Debug)]
pub(super) enum Constant {
    /// Read as a number or a truth, which loses the spelling of `007`, `1e9` or `NO`.
    Typed,
    /// Each variant's text. A plain one has only `value`.
    Variants(BTreeMap<String, String>),
}

impl<'de> Deserialize<'de> for Constant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Typed)
    }
}

macro_rules! typed {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, _: $type) -> std::result::Result<Self, E> { Ok(Self::Typed) })*
    };
}

impl<'de> Visitor<'de> for Constant {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a string, or a map of those")
    }

    typed!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_str<E>(self, text: &str) -> std::result::Result<Self, E> {
        Ok(Self::Variants([("value".to_owned(), text.to_owned())].into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<Self, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(map)).map(Self::Variants)
    }
}

/// Each value by the name that stands between the braces.
#[derive(Debug, Default)]
pub(super) struct Constants(BTreeMap<Vec<u8>, String>);

impl Constants {
    /// `text` is that of the file which they were read from.
    pub fn new(stated: BTreeMap<String, Spanned<Constant>>, text: &str) -> Self {
        let mut all = BTreeMap::new();
        for (name, Spanned { value, defined, .. }) in stated {
            let variants = match value {
                Constant::Variants(variants) => variants,
                Constant::Typed => {
                    let place = defined.span().byte_offset().zip(defined.span().byte_len());
                    let spelling = place.and_then(|(start, length)| {
                        text.get(start as usize..(start + length) as usize)
                    });
                    [("value".to_owned(), spelling.unwrap_or_default().to_owned())].into()
                }
            };
            all.extend(variants.get("value").map(|value| (name.clone().into(), value.clone())));
            all.extend(
                variants
                    .into_iter()
                    .map(|(variant, value)| (format!("{name}.{variant}").into(), value)),
            );
        }
        Self(all)
    }

    pub fn into_values(self) -> BTreeMap<String, String> {
        let name = |name: Vec<u8>| String::from_utf8_lossy(&name).into_owned();
        self.0.into_iter().map(|(key, value)| (name(key), value)).collect()
    }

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
