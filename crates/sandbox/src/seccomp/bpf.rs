//! Compiles rules to classic BPF.
//!
//! Neighbouring calls with the same rule form a range, and the program is a binary search over the
//! ranges. It is short, which matters because the kernel compiles it anew for every run.

use std::collections::BTreeMap;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W,
    sock_filter,
};

#[cfg(target_arch = "x86_64")]
pub(super) const NATIVE_ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
pub(super) const NATIVE_ARCH: u32 = 0xC000_00B7;

/// From here on, numbers belong to the x32 ABI, which shares x86-64's architecture id.
pub(super) const FIRST_FOREIGN_NUMBER: u32 = 0x4000_0000;

/// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Allow,
    /// Returns this error without making the call. With 0, the call seems to succeed.
    Fail(i32),
    /// Holds the call up for the supervisor.
    Notify,
}

impl Action {
    pub fn code(self) -> u32 {
        match self {
            Self::Allow => libc::SECCOMP_RET_ALLOW,
            Self::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
            Self::Notify => libc::SECCOMP_RET_USER_NOTIF,
        }
    }
}

/// Holds if one half of an argument, under a mask, is one of some values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Condition {
    offset: u32,
    mask: u32,
    values: Vec<u32>,
}

impl Condition {
    /// Tests the lower half, which is all that the kernel reads of an `int`.
    pub fn one_of(argument: u32, values: &[u32]) -> Self {
        Self { offset: ARGUMENTS + 8 * argument, mask: u32::MAX, values: values.to_vec() }
    }

    pub fn masked(argument: u32, mask: u32, value: u32) -> Self {
        Self { mask, ..Self::one_of(argument, &[value]) }
    }

    /// Tests all 64 bits.
    pub fn exactly(argument: u32, value: u64) -> [Self; 2] {
        let upper = Self::one_of(argument, &[(value >> 32) as u32]);
        [Self::one_of(argument, &[value as u32]), Self { offset: upper.offset + 4, ..upper }]
    }
}

/// The first case whose conditions all hold decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Rule {
    cases: Vec<(Vec<Condition>, Action)>,
    otherwise: Action,
}

impl Rule {
    pub const fn always(action: Action) -> Self {
        Self { cases: Vec::new(), otherwise: action }
    }

    pub fn unless(mut self, conditions: impl Into<Vec<Condition>>, action: Action) -> Self {
        self.cases.push((conditions.into(), action));
        self
    }
}

/// A call that has no rule gets `ENOSYS`, so that a new C library falls back instead of breaking.
pub(super) fn compile(rules: &BTreeMap<u32, Rule>) -> Vec<sock_filter> {
    let (unknown, foreign) =
        (Rule::always(Action::Fail(libc::ENOSYS)), Rule::always(Action::Notify));
    let end = rules.keys().next_back().map_or(0, |last| last + 1);
    let mut ranges: Vec<_> =
        (0..=end).map(|number| (number, rules.get(&number).unwrap_or(&unknown))).collect();
    ranges.push((FIRST_FOREIGN_NUMBER, &foreign));
    // -1 is no call at all: debuggers use it to skip one.
    ranges.push((u32::MAX, &unknown));
    ranges.dedup_by_key(|&mut (_, rule)| rule);

    let header = [load(ARCH), jump(BPF_JEQ, NATIVE_ARCH, 1, 0), ret(Action::Notify), load(NUMBER)];
    [&header[..], &search(&ranges)].concat()
}

/// Each range is its first number and its rule. The number is in the accumulator.
fn search(ranges: &[(u32, &Rule)]) -> Vec<sock_filter> {
    if let [(_, rule)] = ranges {
        return decide(rule);
    }
    let (lower, upper) = ranges.split_at(ranges.len() / 2);
    let (boundary, lower, upper) = (upper[0].0, search(lower), search(upper));
    let branch = match u8::try_from(lower.len()) {
        Ok(_) => vec![jump(BPF_JGE, boundary, lower.len(), 0)],
        Err(_) => vec![jump(BPF_JGE, boundary, 0, 1), plain(BPF_JMP | BPF_JA, lower.len() as u32)],
    };
    [branch, lower, upper].concat()
}

fn decide(rule: &Rule) -> Vec<sock_filter> {
    let mut code = Vec::new();
    for (conditions, action) in &rule.cases {
        // Built from the end, so that each condition knows how much to skip when it fails.
        let mut case = vec![ret(*action)];
        for condition in conditions.iter().rev() {
            case.splice(..0, test(condition, case.len()));
        }
        code.extend(case);
    }
    code.push(ret(rule.otherwise));
    code
}

/// Goes on if the condition holds, and otherwise skips `rest` instructions.
fn test(condition: &Condition, rest: usize) -> Vec<sock_filter> {
    let mut code = vec![load(condition.offset)];
    if condition.mask != u32::MAX {
        code.push(plain(BPF_ALU | BPF_AND | BPF_K, condition.mask));
    }
    for (left, &value) in (0..condition.values.len()).rev().zip(&condition.values) {
        code.push(jump(BPF_JEQ, value, left, if left == 0 { rest } else { 0 }));
    }
    code
}

fn plain(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    plain(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn ret(action: Action) -> sock_filter {
    plain(BPF_RET | BPF_K, action.code())
}

fn jump(comparison: u32, k: u32, if_true: usize, if_false: usize) -> sock_filter {
    let short = |skip| u8::try_from(skip).expect("one rule is far shorter than 256 instructions");
    sock_filter {
        jt: short(if_true),
        jf: short(if_false),
        ..plain(BPF_JMP | comparison | BPF_K, k)
    }
}
