//! Holding and changing a run's calls with `ptrace`.
//!
//! A second thread could change a path or an address after it has been checked. So the call is given
//! a copy, in pages that are mapped read-only into each new program before its first call. The filter
//! keeps the program from changing that mapping, and a tracer can write there all the same.

use std::collections::HashMap;
use std::ops::Range;

use rustix::io::{Errno, Result};

use syscalls::Sysno;

use super::{Argument, Call, Event, Reply};
use crate::seccomp::bpf::FOREIGN_MARK;
use crate::sys::ptrace::{self, Stop};
use crate::sys::registers::Registers;

/// Where no loader or runtime puts anything. Arm may have only 39 bits of address.
const START: u64 = if cfg!(target_arch = "x86_64") { 0x4F00 << 32 } else { 0x30 << 32 };
pub(crate) const PAGES: Range<u64> = START..START + (1 << 30);

/// Room for two paths, for one call in progress.
const SLOT: u64 = 2 * ARGUMENT;
const ARGUMENT: u64 = libc::PATH_MAX as u64;

/// What a thread is in the middle of. Any such thread stops on entering and leaving a call.
enum State {
    LeavingExec,
    BeforeFirstCall,
    /// Its first call has been made into the one that maps the pages.
    Mapping(Registers),
    Substituted {
        original: Registers,
        slot: u64,
    },
}

pub(crate) struct Tracer {
    maps_pages: bool,
    states: HashMap<u32, State>,
}

impl Tracer {
    pub fn new(maps_pages: bool) -> Self {
        Self { maps_pages, states: HashMap::new() }
    }

    pub(super) fn forget(&mut self, thread: u32) {
        self.states.remove(&thread);
    }

    fn resume(&self, thread: u32, signal: i32) -> Result<()> {
        ptrace::resume(thread, signal, self.states.contains_key(&thread))
    }

    pub(super) fn release(&mut self, process: u32) -> Result<()> {
        if self.maps_pages {
            self.states.insert(process, State::LeavingExec);
        }
        self.resume(process, 0)
    }

    pub(super) fn stopped(&mut self, thread: u32, stop: Stop) -> Result<Option<Event>> {
        let result = match stop {
            Stop::Held => self.held(thread),
            Stop::AtCall => self.at_call(thread),
            Stop::Executed => {
                let former_thread = ptrace::message(thread)? as u32;
                self.forget(former_thread);
                self.forget(thread);
                Ok(Some(Event::Executed { process: thread, former_thread }))
            }
            Stop::Started => self.resume(thread, 0).map(|()| Some(Event::Passed(thread))),
            Stop::Suspended => ptrace::listen(thread).map(|()| None),
            Stop::Signal(signal) => self.resume(thread, signal).map(|()| None),
        };
        let from_32_bits = Call { thread, number: -1, foreign: true, args: [0; 6], id: 0 };
        if matches!(result, Err(Errno::NOEXEC)) {
            Ok(Some(Event::Held(from_32_bits)))
        } else {
            result
        }
    }

    fn held(&mut self, thread: u32) -> Result<Option<Event>> {
        let foreign = ptrace::message(thread)? == u64::from(FOREIGN_MARK);
        if !foreign && matches!(self.states.get(&thread), Some(State::Mapping(_))) {
            return self.resume(thread, 0).map(|()| None);
        }
        let registers = Registers::read(thread)?;
        let (number, args) = (registers.number as i32, registers.arguments());
        Ok(Some(Event::Held(Call { thread, number, foreign, args, id: 0 })))
    }

    fn at_call(&mut self, thread: u32) -> Result<Option<Event>> {
        let mut event = None;
        match self.states.remove(&thread) {
            None => {}
            Some(State::LeavingExec) => drop(self.states.insert(thread, State::BeforeFirstCall)),
            Some(State::BeforeFirstCall) => {
                let original = Registers::read(thread)?;
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
                let (access, size) = (libc::PROT_READ as u64, PAGES.end - PAGES.start);
                let mut mmap = original;
                mmap.number = Sysno::mmap.id().into();
                mmap.set_arguments([PAGES.start, size, access, flags as u64, u64::MAX, 0]);
                mmap.write(thread)?;
                self.states.insert(thread, State::Mapping(original));
            }
            Some(State::Mapping(mut original)) => {
                if *Registers::read(thread)?.result() != PAGES.start {
                    // Only a program made for the purpose has something there already.
                    return Err(Errno::EXIST);
                }
                original.rewind();
                original.write(thread)?;
            }
            Some(State::Substituted { original, .. }) => {
                // Programs rely on a call leaving its arguments in their registers.
                let mut registers = Registers::read(thread)?;
                registers.restore(&original);
                registers.write(thread)?;
                event = Some(Event::Passed(thread));
            }
        }
        self.resume(thread, 0).map(|()| event)
    }

    pub(super) fn answer(&mut self, thread: u32, reply: Reply) -> Result<()> {
        match reply {
            Reply::Proceed => {}
            Reply::Return(result) => {
                let mut registers = Registers::read(thread)?;
                let errno = result.map_or_else(Errno::raw_os_error, |()| 0);
                (registers.number, *registers.result()) = (-1, -i64::from(errno) as u64);
                registers.write(thread)?;
            }
            Reply::Substitute(call, changes) => self.substitute(thread, call, changes)?,
        }
        self.resume(thread, 0)
    }

    fn substitute(
        &mut self,
        thread: u32,
        call: Option<Sysno>,
        changes: Vec<(usize, Argument)>,
    ) -> Result<()> {
        let original = Registers::read(thread)?;
        let slot = self.free_slot().ok_or(Errno::NOMEM)?;
        let (mut args, mut address) = (original.arguments(), slot);
        for (index, argument) in changes {
            args[index] = match argument {
                Argument::Value(value) => value,
                Argument::Bytes(bytes) => {
                    write(thread, address, &bytes)?;
                    address += ARGUMENT;
                    address - ARGUMENT
                }
            };
        }
        let mut changed = original;
        changed.set_arguments(args);
        changed.number = call.map_or(original.number, |call| call.id().into());
        self.states.insert(thread, State::Substituted { original, slot });
        changed.write(thread)
    }

    fn free_slot(&self) -> Option<u64> {
        let is_taken = |wanted| {
            let has_it =
                |state: &State| matches!(state, State::Substituted { slot, .. } if *slot == wanted);
            self.states.values().any(has_it)
        };
        PAGES.step_by(SLOT as usize).find(|&slot| !is_taken(slot)).filter(|_| self.maps_pages)
    }
}

/// Writes `bytes`, and at least one zero after them.
fn write(thread: u32, address: u64, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 >= ARGUMENT {
        return Err(Errno::NAMETOOLONG);
    }
    let (words, rest) = bytes.as_chunks();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    let addresses = (address..).step_by(8);
    addresses
        .zip(words.iter().chain([&last]))
        .try_for_each(|(at, word)| ptrace::poke(thread, at, *word))
}
