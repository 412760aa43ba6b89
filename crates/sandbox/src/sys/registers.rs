//! A stopped thread's system call, as each architecture keeps it in registers.

use rustix::io::{Errno, Result};

use super::ptrace::request;

#[derive(Clone, Copy)]
pub(crate) struct Registers {
    general: libc::user_regs_struct,
    /// The call's number, which Arm keeps apart from the registers.
    pub number: i64,
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    const CALL_INSTRUCTION_SIZE: u64 = 2;

    fn places(&mut self) -> [&mut u64; 6] {
        let libc::user_regs_struct { rdi, rsi, rdx, r10, r8, r9, .. } = &mut self.general;
        [rdi, rsi, rdx, r10, r8, r9]
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.general.rax
    }

    /// Makes the thread, which had entered a call with these registers, enter it again.
    pub fn rewind(&mut self) {
        self.general.rip -= Self::CALL_INSTRUCTION_SIZE;
        (self.general.rax, self.number) = (self.general.orig_rax, -1);
    }

    /// Puts back the arguments of a call that has returned, and its number, for a restart.
    pub fn restore(&mut self, original: &Self) {
        self.set_arguments(original.arguments());
        self.number = original.number;
    }

    fn number_of(general: &libc::user_regs_struct) -> u64 {
        general.orig_rax
    }

    pub fn write(mut self, thread: u32) -> Result<()> {
        self.general.orig_rax = self.number as u64;
        transfer(libc::PTRACE_SETREGSET.into(), thread, libc::NT_PRSTATUS, &mut self.general)
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    const CALL_INSTRUCTION_SIZE: u64 = 4;

    fn places(&mut self) -> [&mut u64; 6] {
        let [x0, x1, x2, x3, x4, x5, ..] = &mut self.general.regs;
        [x0, x1, x2, x3, x4, x5]
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.general.regs[0]
    }

    /// Makes the thread, which had entered a call with these registers, enter it again.
    pub fn rewind(&mut self) {
        self.general.pc -= Self::CALL_INSTRUCTION_SIZE;
        self.number = -1;
    }

    /// Puts back the arguments of a call that has returned. The first has become its result, and
    /// the kernel keeps that one for a restart.
    pub fn restore(&mut self, original: &Self) {
        self.general.regs[1..6].copy_from_slice(&original.general.regs[1..6]);
    }

    fn number_of(general: &libc::user_regs_struct) -> u64 {
        general.regs[8]
    }

    pub fn write(mut self, thread: u32) -> Result<()> {
        const NT_ARM_SYSTEM_CALL: i32 = 0x404;
        let set = libc::PTRACE_SETREGSET.into();
        transfer(set, thread, libc::NT_PRSTATUS, &mut self.general)?;
        transfer(set, thread, NT_ARM_SYSTEM_CALL, &mut (self.number as i32))
    }
}

impl Registers {
    /// Fails with `ENOEXEC` for a 32-bit program.
    pub fn read(thread: u32) -> Result<Self> {
        // SAFETY: the structure is all integers.
        let mut general: libc::user_regs_struct = unsafe { std::mem::zeroed() };
        transfer(libc::PTRACE_GETREGSET.into(), thread, libc::NT_PRSTATUS, &mut general)?;
        // The kernel reads only the lower half.
        Ok(Self { general, number: (Self::number_of(&general) as i32).into() })
    }

    pub fn arguments(mut self) -> [u64; 6] {
        self.places().map(|place| *place)
    }

    pub fn set_arguments(&mut self, arguments: [u64; 6]) {
        self.places().into_iter().zip(arguments).for_each(|(place, value)| *place = value);
    }
}

/// `T` has to be all integers.
fn transfer<T: Copy>(direction: i64, thread: u32, set: i32, value: &mut T) -> Result<()> {
    let mut vector =
        libc::iovec { iov_base: std::ptr::from_mut(value).cast(), iov_len: size_of::<T>() };
    // SAFETY: the kernel touches only the vector and the bytes of `value` that it describes.
    unsafe { request(direction, thread, set as u64, (&raw mut vector).expose_provenance()) }?;
    if vector.iov_len == size_of::<T>() { Ok(()) } else { Err(Errno::NOEXEC) }
}
