//! Compiles rules to classic BPF.
//!
//! Neighbouring calls with the same rule form a range, and the program is a binary search over the
//! ranges. It is short, which matters because the kernel compiles it anew for every run.

use std::collections::BTreeMap;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W,
    sock_filter,
};

use super::rule::{Action, Condition, Reason, Rule};

#[cfg(target_arch = "x86_64")]
pub(crate) const NATIVE_ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
pub(crate) const NATIVE_ARCH: u32 = 0xC000_00B7;

/// From here on, numbers belong to the x32 ABI, which shares x86-64's architecture id.
pub(super) const FIRST_FOREIGN_NUMBER: u32 = 0x4000_0000;

/// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

/// What a tracer finds in the verdict on a call through another architecture's entry.
pub(crate) const FOREIGN_MARK: u32 = 1;

/// How actions become the kernel's verdicts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Verdicts {
    /// Held calls go to a tracer, and not to a listener.
    pub traced: bool,
    /// Calls that fail are held too, so that they can be named.
    pub watched: bool,
}

impl Verdicts {
    pub fn of(self, action: Action) -> u32 {
        match action {
            Action::Allow => libc::SECCOMP_RET_ALLOW,
            Action::Fail(errno) if errno == 0 || !self.watched => {
                libc::SECCOMP_RET_ERRNO | errno as u32
            }
            _ if self.traced => libc::SECCOMP_RET_TRACE,
            _ => libc::SECCOMP_RET_USER_NOTIF,
        }
    }
}

pub(super) fn compile(rules: &BTreeMap<u32, Rule>, verdicts: Verdicts) -> Vec<sock_filter> {
    const FORBIDDEN: Action = Action::Hold(Reason::Forbidden);
    let (unknown, foreign) = (Rule::UNKNOWN, Rule::always(FORBIDDEN));
    let end = rules.keys().next_back().map_or(0, |last| last + 1);
    let mut ranges: Vec<_> =
        (0..=end).map(|number| (number, rules.get(&number).unwrap_or(&unknown))).collect();
    ranges.push((FIRST_FOREIGN_NUMBER, &foreign));
    // -1 is no call at all: debuggers use it to skip one.
    ranges.push((u32::MAX, &unknown));
    ranges.dedup_by_key(|&mut (_, rule)| rule);

    let other_arch = ret(verdicts.of(FORBIDDEN) | FOREIGN_MARK);
    let header = [load(ARCH), jump(BPF_JEQ, NATIVE_ARCH, 1, 0), other_arch, load(NUMBER)];
    [&header[..], &search(&ranges, verdicts)].concat()
}

/// Each range is its first number and its rule. The number is in the accumulator.
fn search(ranges: &[(u32, &Rule)], verdicts: Verdicts) -> Vec<sock_filter> {
    if let [(_, rule)] = ranges {
        return decide(rule, verdicts);
    }
    let (lower, upper) = ranges.split_at(ranges.len() / 2);
    let (boundary, lower, upper) = (upper[0].0, search(lower, verdicts), search(upper, verdicts));
    let branch = match u8::try_from(lower.len()) {
        Ok(_) => vec![jump(BPF_JGE, boundary, lower.len(), 0)],
        Err(_) => vec![jump(BPF_JGE, boundary, 0, 1), plain(BPF_JMP | BPF_JA, lower.len() as u32)],
    };
    [branch, lower, upper].concat()
}

fn decide(rule: &Rule, verdicts: Verdicts) -> Vec<sock_filter> {
    let mut code = Vec::new();
    for (conditions, action) in &rule.cases {
        // Built from the end, so that each condition knows how much to skip when it fails.
        let mut case = vec![ret(verdicts.of(*action))];
        for condition in conditions.iter().rev() {
            case.splice(..0, test(condition, case.len()));
        }
        code.extend(case);
    }
    code.push(ret(verdicts.of(rule.otherwise)));
    code
}

/// Goes on if the condition holds, and otherwise skips `rest` instructions.
fn test(condition: &Condition, rest: usize) -> Vec<sock_filter> {
    let mut code = vec![load(ARGUMENTS + 4 * condition.word)];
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

fn ret(verdict: u32) -> sock_filter {
    plain(BPF_RET | BPF_K, verdict)
}

fn jump(comparison: u32, k: u32, if_true: usize, if_false: usize) -> sock_filter {
    let short = |skip| u8::try_from(skip).expect("one rule is far shorter than 256 instructions");
    sock_filter {
        jt: short(if_true),
        jf: short(if_false),
        ..plain(BPF_JMP | comparison | BPF_K, k)
    }
}
