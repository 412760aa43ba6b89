//! Files, named by their contents.

use std::str::FromStr;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// The BLAKE3 hash of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BlobId(pub blake3::Hash);

impl BlobId {
    /// That of all that `contents` yields.
    pub fn of(contents: impl io::Read) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(contents)?.finalize()))
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for BlobId {
    type Err = blake3::HexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for BlobId {
    type Error = blake3::HexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
