//! Writing classic BPF. Its jumps only go forwards, so a program is written from its end, and every target is known.

use std::collections::HashMap;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter,
};

/// How far a conditional jump can skip, less the instruction that its other target may need.
const REACH: usize = u8::MAX as usize - 1;

#[derive(Debug, Clone, Copy)]
pub(super) enum Target {
    /// Any instruction that returns this.
    Verdict(u32),
    /// The instruction that has so many after it, itself included.
    Code(usize),
}

#[derive(Default)]
pub(super) struct Assembler {
    reversed: Vec<sock_filter>,
    /// Where each verdict was last written.
    verdicts: HashMap<u32, usize>,
}

impl Assembler {
    pub fn jump(&mut self, comparison: u32, k: u32, if_true: Target, if_false: Target) -> Target {
        let places = [if_true, if_false].map(|target| self.within_reach(target));
        let [jt, jf] = places.map(|place| {
            u8::try_from(self.reversed.len() - place).expect("both were brought within reach")
        });
        self.push(sock_filter { jt, jf, ..plain(BPF_JMP | comparison | BPF_K, k) })
    }

    /// Loads a word of the call's data, for the instruction that was written last.
    pub fn load(&mut self, offset: u32, mask: u32) -> Target {
        if mask != u32::MAX {
            self.push(plain(BPF_ALU | BPF_AND | BPF_K, mask));
        }
        self.push(plain(BPF_LD | BPF_W | BPF_ABS, offset))
    }

    /// The program, which starts with the instruction that was written last.
    pub fn finish(mut self) -> Vec<sock_filter> {
        self.reversed.reverse();
        self.reversed
    }

    fn within_reach(&mut self, target: Target) -> usize {
        let here = self.reversed.len();
        let is_near = |place: usize| here - place <= REACH;
        match target {
            Target::Code(place) if is_near(place) => return place,
            Target::Code(place) => self.push(plain(BPF_JMP | BPF_JA, (here - place) as u32)),
            Target::Verdict(verdict) => match self.verdicts.get(&verdict) {
                Some(&place) if is_near(place) => return place,
                _ => {
                    self.verdicts.insert(verdict, here + 1);
                    self.push(plain(BPF_RET | BPF_K, verdict))
                }
            },
        };
        here + 1
    }

    fn push(&mut self, instruction: sock_filter) -> Target {
        self.reversed.push(instruction);
        Target::Code(self.reversed.len())
    }
}

fn plain(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}
