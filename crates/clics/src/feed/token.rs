//! Tokens. One is a checksum of what a client holds after a line, and not a place in a log. So any server
//! can resume from it at any time, and it tells the client nothing that it was not sent.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;

use crate::Kind;
use crate::scalars::Id;

/// The kinds that a token sums up. Runs count with their judgements.
pub(super) const COLLECTIONS: [Kind; 11] = [
    Kind::JudgementTypes,
    Kind::Languages,
    Kind::Problems,
    Kind::Groups,
    Kind::Organizations,
    Kind::Teams,
    Kind::Accounts,
    Kind::Submissions,
    Kind::Judgements,
    Kind::Clarifications,
    Kind::Awards,
];

/// A mark for each of those.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Token(pub [Mark; COLLECTIONS.len()]);

/// What a client holds of one collection.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    /// The sum of its objects' weights.
    pub sum: u32,
    /// None of them has a higher serial id.
    pub newest: i64,
}

/// A `since_token` that no feed of Assize's has given out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UnknownToken;

impl Mark {
    pub fn add(&mut self, id: &Id, weight: u32) {
        self.sum = self.sum.wrapping_add(weight);
        if let Id::Serial(number) = *id {
            self.newest = self.newest.max(number);
        }
    }

    /// Whether the client may hold an object with this id.
    pub fn covers(&self, id: &Id) -> bool {
        !matches!(*id, Id::Serial(number) if number > self.newest)
    }
}

impl Token {
    pub fn parse(text: &str) -> Result<Self, UnknownToken> {
        let bytes = BASE64.decode(text).map_err(|_| UnknownToken)?;
        let (mut token, mut rest) = (Self::default(), &bytes[..]);
        for (mark, kind) in token.0.iter_mut().zip(COLLECTIONS) {
            mark.sum = u32::from_le_bytes(take(&mut rest)?);
            if has_serial_ids(kind) {
                mark.newest = i64::from_le_bytes(take(&mut rest)?);
            }
        }
        if rest.is_empty() { Ok(token) } else { Err(UnknownToken) }
    }

    pub fn encode(&self) -> String {
        let mut bytes = Vec::with_capacity(size_of::<Self>());
        for (mark, kind) in self.0.iter().zip(COLLECTIONS) {
            bytes.extend(mark.sum.to_le_bytes());
            if has_serial_ids(kind) {
                bytes.extend(mark.newest.to_le_bytes());
            }
        }
        BASE64.encode(bytes)
    }
}

pub(super) fn has_serial_ids(kind: Kind) -> bool {
    matches!(kind, Kind::Submissions | Kind::Judgements | Kind::Clarifications)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], UnknownToken> {
    let (first, rest) = bytes.split_first_chunk().ok_or(UnknownToken)?;
    *bytes = rest;
    Ok(*first)
}

impl fmt::Display for UnknownToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("since_token is not a token of this feed: leave it out to start afresh")
    }
}

impl std::error::Error for UnknownToken {}
