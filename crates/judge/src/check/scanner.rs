//! Reading tokens and white space from a stream of any length, in a buffer of fixed size.

use std::io::{self, Read};

/// A longer token comes in several pieces.
pub(super) const LONGEST_PIECE: usize = 32 << 10;

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The first token and what follows it, if the token is seen to end and comes in one piece. It looks at eight bytes at a
/// time, and so may miss a token among the last seven.
pub(super) fn split_token(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let bytes = &bytes[bytes.iter().position(|&byte| !is_space(byte))?..];
    let mut length = 0;
    while length < LONGEST_PIECE - 8 {
        let word = u64::from_le_bytes(*bytes[length..].first_chunk()?);
        // The lowest bit that is set lies in the first byte that is a space or less.
        let low = word.wrapping_sub(EACH_BYTE * 0x21) & !word & (EACH_BYTE * 0x80);
        length += low.trailing_zeros() as usize / 8;
        if low != 0 {
            return is_space(bytes[length]).then(|| bytes.split_at(length));
        }
    }
    None
}

/// A place in a stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub line: u64,
    /// How many tokens have begun on this line.
    pub tokens: u64,
    within_token: bool,
}

impl Place {
    fn after(mut self, mut bytes: &[u8]) -> Self {
        if let Some(last) = memchr::memrchr(b'\n', bytes) {
            let lines = memchr::memchr_iter(b'\n', bytes).count() as u64;
            self = Self { line: self.line + lines, tokens: 0, within_token: false };
            bytes = &bytes[last + 1..];
        }
        let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { return self };
        // Sums that fit in a byte are made many at a time.
        let starts = bytes.chunks(256).zip(bytes[1..].chunks(256)).map(|(before, at)| {
            let starts = before.iter().zip(at).map(|(&a, &b)| u8::from(is_space(a) & !is_space(b)));
            u64::from(starts.sum::<u8>())
        });
        self.tokens += starts.sum::<u64>() + u64::from(!self.within_token && !is_space(first));
        Self { within_token: !is_space(last), ..self }
    }

    /// The number on its line of the token that is here, or that would come next.
    pub fn token(self) -> u64 {
        self.tokens + u64::from(!self.within_token)
    }
}

pub(super) struct Scanner<R> {
    source: R,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// That of the buffer's first byte. Counting whole buffers is much quicker than keeping count.
    place: Place,
}

impl<R: Read> Scanner<R> {
    pub fn new(source: R) -> Self {
        let place = Place { line: 1, tokens: 0, within_token: false };
        Self { source, buffer: vec![0; 2 * LONGEST_PIECE].into(), start: 0, end: 0, place }
    }

    /// What has been read and not consumed.
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    pub fn place(&self) -> Place {
        self.place.after(&self.buffer[..self.start])
    }

    /// Returns false at the end of the stream.
    fn read_more(&mut self) -> io::Result<bool> {
        self.place = self.place();
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let count = self.source.read(&mut self.buffer[self.end..])?;
        self.end += count;
        Ok(count > 0)
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.buffered().is_empty() {
            self.read_more()?;
        }
        Ok(self.buffered().first().copied())
    }

    /// Says whether that took it to another line.
    pub fn skip_space(&mut self) -> io::Result<bool> {
        let mut has_newline = false;
        while self.peek()?.is_some_and(is_space) {
            let space = self.buffered().iter().take_while(|&&byte| is_space(byte));
            self.start += space.inspect(|&&byte| has_newline |= byte == b'\n').count();
        }
        Ok(has_newline)
    }

    /// The rest of the current token, without consuming it. If that is [`LONGEST_PIECE`] long, more may
    /// follow.
    pub fn piece(&mut self) -> io::Result<&[u8]> {
        let mut length = 0;
        loop {
            let window = &self.buffered()[..self.buffered().len().min(LONGEST_PIECE)];
            length += window[length..].iter().take_while(|&&byte| !is_space(byte)).count();
            if length < window.len() || length == LONGEST_PIECE || !self.read_more()? {
                return Ok(&self.buffered()[..length]);
            }
        }
    }
}
