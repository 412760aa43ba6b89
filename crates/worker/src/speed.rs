//! How fast this machine is, by a fixed mix of arithmetic, branches and reads from memory.

use std::hint::black_box;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// 1 MiB, which is about what a core has to itself.
const CELLS: usize = 1 << 18;
const STEPS: u32 = 10_000;
const ROUND: Duration = Duration::from_millis(8);
const ROUNDS: usize = 7;

/// Steps in a millisecond of CPU time, in the best round. Other work on the machine only ever makes one slower.
pub(crate) fn measure() -> u32 {
    let (mut cells, mut state) = (vec![1_u32; CELLS], 1_u32);
    let round = |_| {
        let (began, mut steps) = (cpu_time(), 0);
        while cpu_time() - began < ROUND {
            for _ in 0..STEPS {
                let cell = &mut cells[(state >> 8) as usize % CELLS];
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223) ^ *cell;
                *cell = if state & 1 << 20 == 0 { state / (*cell | 1) } else { state };
            }
            black_box(&mut cells);
            steps += STEPS;
        }
        (f64::from(steps) / (cpu_time() - began).as_secs_f64() / 1e3) as u32
    };
    (0..ROUNDS).map(round).max().unwrap_or_default()
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
