//! What crosses the wire: jobs for workers, and the documents of the native API.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

pub mod api;
mod blob;
mod job;
mod source;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use blob::BlobId;
pub use job::{Edition, Lease, Need, OVERTIME, Prepared, Progress, Report, Task};
pub use source::{Capabilities, JobSource, SourceError, VERSION, VERSION_HEADER, WORKER_ROUTES};

/// As CBOR, which unlike JSON has bytes and every float.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes)
        .expect("our types can be written, and a vector takes them");
    bytes
}

/// The reverse of [`encode`].
pub fn decode<T: DeserializeOwned>(bytes: impl std::io::Read) -> std::io::Result<T> {
    ciborium::from_reader(bytes)
        .map_err(|error| std::io::Error::new(std::io::ErrorKind::InvalidData, error.to_string()))
}
