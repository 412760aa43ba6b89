//! Compiles rules to classic BPF.
//!
//! Neighbouring calls with the same rule form a range, and the program is a binary search over the
//! ranges. It is short, which matters because the kernel compiles it anew for every run.

use std::collections::BTreeMap;

use libc::{BPF_JEQ, BPF_JGE, sock_filter};

use super::assembler::{Assembler, Target};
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

/// A few single calls among others that are all alike take one instruction each to pick out, and a search would take two.
const MOST_PICKED_OUT: usize = 5;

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

/// The calls from one number to the next range's.
struct Range<'a> {
    first: u32,
    is_single: bool,
    rule: &'a Rule,
}

pub(super) fn compile(rules: &BTreeMap<u32, Rule>, verdicts: Verdicts) -> Vec<sock_filter> {
    const FORBIDDEN: Action = Action::Hold(Reason::Forbidden);
    let (unknown, foreign) = (Rule::UNKNOWN, Rule::always(FORBIDDEN));
    let end = rules.keys().next_back().map_or(0, |last| last + 1);
    let mut starts: Vec<_> =
        (0..=end).map(|number| (number, rules.get(&number).unwrap_or(&unknown))).collect();
    starts.push((FIRST_FOREIGN_NUMBER, &foreign));
    // -1 is no call at all: debuggers use it to skip one.
    starts.push((u32::MAX, &unknown));
    starts.dedup_by_key(|&mut (_, rule)| rule);
    let range = |(index, &(first, rule)): (usize, _)| {
        let is_single = starts.get(index + 1).is_some_and(|next| next.0 == first + 1);
        Range { first, is_single, rule }
    };
    let ranges: Vec<_> = starts.iter().enumerate().map(range).collect();

    let mut compiler = Compiler { code: Assembler::default(), verdicts };
    compiler.search(&ranges);
    let mut code = compiler.code;
    let native = code.load(NUMBER, u32::MAX);
    code.jump(BPF_JEQ, NATIVE_ARCH, native, Target::Verdict(verdicts.of(FORBIDDEN) | FOREIGN_MARK));
    code.load(ARCH, u32::MAX);
    code.finish()
}

/// Each method writes its code in front of all that is there, and returns where that starts.
struct Compiler {
    code: Assembler,
    verdicts: Verdicts,
}

impl Compiler {
    /// The call's number is in the accumulator, and lies in one of `ranges`.
    fn search(&mut self, ranges: &[Range<'_>]) -> Target {
        let usual = ranges.iter().find(|range| !range.is_single).unwrap_or(&ranges[0]).rule;
        let others: Vec<_> = ranges.iter().filter(|range| range.rule != usual).collect();
        if others.len() <= MOST_PICKED_OUT && others.iter().all(|range| range.is_single) {
            let otherwise = self.decide(usual);
            return others.iter().fold(otherwise, |otherwise, range| {
                let found = self.decide(range.rule);
                self.code.jump(BPF_JEQ, range.first, found, otherwise)
            });
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        let (above, below) = (self.search(upper), self.search(lower));
        self.code.jump(BPF_JGE, upper[0].first, above, below)
    }

    fn decide(&mut self, rule: &Rule) -> Target {
        let verdicts = self.verdicts;
        let verdict = |action| Target::Verdict(verdicts.of(action));
        rule.cases.iter().rev().fold(verdict(rule.otherwise), |otherwise, (conditions, action)| {
            let tests = conditions.iter().rev();
            tests.fold(verdict(*action), |then, condition| self.test(condition, then, otherwise))
        })
    }

    fn test(&mut self, condition: &Condition, then: Target, otherwise: Target) -> Target {
        if condition.values.is_empty() {
            return otherwise;
        }
        let values = condition.values.iter().rev();
        values.fold(otherwise, |next, &value| self.code.jump(BPF_JEQ, value, then, next));
        self.code.load(ARGUMENTS + 4 * condition.word, condition.mask)
    }
}
