//! Where a run's output goes. It comes through pipes, so that it can be counted and is not charged
//! to the run's memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::Mode;

/// The destination of standard output or standard error.
#[derive(Debug)]
pub struct Output(Destination);

#[derive(Debug)]
enum Destination {
    Capture(usize),
    Forward(File),
    Pipe(PipeWriter),
}

impl Output {
    /// Keeps the first `keep` bytes and the last `keep` bytes.
    pub fn capture(keep: usize) -> Self {
        Self(Destination::Capture(keep))
    }

    /// Copies the stream to `target`, which the run itself never holds.
    pub fn forward(target: OwnedFd) -> Self {
        Self(Destination::Forward(target.into()))
    }

    /// Gives the run the writing end of an anonymous pipe. What it writes there does not count
    /// towards the output limit.
    pub fn pipe(writer: PipeWriter) -> Self {
        Self(Destination::Pipe(writer))
    }

    /// Returns the run's end, and ours.
    pub(crate) fn open(self) -> io::Result<(OwnedFd, Drain)> {
        let (keep, target) = match self.0 {
            Destination::Pipe(writer) => {
                return Ok((let_run_reopen(writer.into())?, Drain::default()));
            }
            Destination::Capture(keep) => (keep, None),
            Destination::Forward(target) => (0, Some(target)),
        };
        let (reader, writer) = io::pipe()?;
        let captured = Captured::new(keep);
        Ok((let_run_reopen(writer.into())?, Drain { pipe: Some(reader), target, captured }))
    }
}

/// Opening `/dev/stdout` checks the pipe's mode, and the run may have a uid of its own.
pub(crate) fn let_run_reopen(pipe: OwnedFd) -> io::Result<OwnedFd> {
    rustix::fs::fchmod(&pipe, Mode::from_raw_mode(0o666))?;
    Ok(pipe)
}

/// The beginning and the end of a stream.
#[derive(Debug, Clone, Default)]
pub struct Captured {
    keep: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl Captured {
    /// Nothing yet, of a stream that the caller drains itself. `keep` bytes of each end are kept.
    pub fn new(keep: usize) -> Self {
        Self { keep, ..Self::default() }
    }

    /// The first bytes.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The last bytes of what follows the head.
    pub fn tail(&self) -> Vec<u8> {
        self.tail.iter().copied().collect()
    }

    /// How many bytes between the head and the tail were dropped.
    pub fn omitted(&self) -> u64 {
        self.total - (self.head.len() + self.tail.len()) as u64
    }

    /// Takes in the next bytes of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(self.keep - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(&rest[rest.len().saturating_sub(self.keep)..]);
        self.tail.drain(..self.tail.len().saturating_sub(self.keep));
    }
}

/// Our end of one stream.
#[derive(Debug, Default)]
pub(crate) struct Drain {
    pipe: Option<PipeReader>,
    target: Option<File>,
    pub captured: Captured,
}

impl Drain {
    fn deliver(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.captured.push(bytes);
        match self.target.as_mut().map_or(Ok(()), |target| target.write_all(bytes)) {
            // The reader has gone, so let the run see that, as it would in a pipeline.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.pipe = None,
            other => other?,
        }
        Ok(())
    }
}

/// Both output streams of a run, under their common limit.
#[derive(Debug)]
pub(crate) struct Streams {
    pub drains: [Drain; 2],
    room: u64,
    pub overflowed: bool,
}

impl Streams {
    pub fn new(stdout: Drain, stderr: Drain, limit: u64) -> Self {
        Self { drains: [stdout, stderr], room: limit, overflowed: false }
    }

    /// Serves both streams until standard output yields bytes, which are left in `buffer`. Returns 0
    /// once both have ended or the limit is passed.
    pub fn read_stdout(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.overflowed && !buffer.is_empty() {
            let Some((index, mut pipe)) = self.ready()? else { break };
            let count = match pipe.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            if count == 0 {
                self.drains[index].pipe = None;
                continue;
            }
            let allowed = count.min(usize::try_from(self.room).unwrap_or(usize::MAX));
            self.room -= allowed as u64;
            self.overflowed = allowed < count;
            self.drains[index].deliver(&buffer[..allowed])?;
            if index == 0 {
                return Ok(allowed);
            }
        }
        Ok(0)
    }

    /// The next stream to read, or `None` when both have ended.
    fn ready(&self) -> io::Result<Option<(usize, &PipeReader)>> {
        match [&self.drains[0].pipe, &self.drains[1].pipe] {
            [None, None] => Ok(None),
            [Some(stdout), None] => Ok(Some((0, stdout))),
            [None, Some(stderr)] => Ok(Some((1, stderr))),
            [Some(stdout), Some(stderr)] => {
                let mut both = [stdout, stderr].map(|pipe| PollFd::new(pipe, PollFlags::IN));
                rustix::io::retry_on_intr(|| poll(&mut both, None))?;
                Ok(Some(if both[1].revents().is_empty() { (0, stdout) } else { (1, stderr) }))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capture_keeps_both_ends_however_the_stream_is_cut() {
        for piece in 1..=10 {
            let mut captured = Captured::new(3);
            b"0123456789".chunks(piece).for_each(|bytes| captured.push(bytes));
            assert_eq!(captured.head(), b"012");
            assert_eq!(captured.tail(), b"789");
            assert_eq!(captured.omitted(), 4);
        }
    }
}
