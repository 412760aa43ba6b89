//! Tests that share a run. Those of different visibilities never do, since a process could keep a hidden
//! test's input and show it in a visible one.

use std::collections::BTreeMap;
use std::time::Duration;

use assize_model::{Bytes, Execution, Visibility};

use super::{Attempt, Measured};
use crate::bench::Bench;
use crate::entrant::Entrant;
use crate::error::Result;

impl Bench<'_> {
    /// The tests that share each run, from the most visible.
    pub fn batches(
        &self,
        numbers: impl Iterator<Item = usize>,
        can_select: bool,
    ) -> Vec<Vec<usize>> {
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for number in numbers {
            let visibility =
                if can_select { self.tests[number].visibility } else { Visibility::Hidden };
            batches.entry(visibility).or_default().push(number);
        }
        batches.into_values().collect()
    }

    /// Each of these numbers, with what came of its test.
    pub fn run_together(
        &self,
        entrant: &Entrant,
        numbers: impl Iterator<Item = usize>,
        limit: Duration,
        memory: Bytes,
    ) -> Result<Vec<(usize, Measured)>> {
        let can_select = !matches!(entrant, Entrant::Suite(candidate) if !candidate.can_select());
        let batches = self.batches(numbers, can_select);
        let run = |numbers: Vec<usize>| {
            let tests: Vec<_> = numbers.iter().map(|&number| self.tests[number]).collect();
            let measured = match (entrant, &self.definition.execution) {
                (Entrant::Program(program), Execution::Function(function)) => {
                    Attempt::new(self, program, limit, memory, self.cancel).call(
                        function,
                        &tests,
                        &mut |_, _, _| (),
                    )?
                }
                (Entrant::Suite(candidate), _) => candidate.examine(self, &tests, limit, memory)?,
                _ => Vec::new(),
            };
            Ok(Vec::from_iter(numbers.into_iter().zip(measured)))
        };
        // Runs that can leave something for each other go one at a time, from the most visible.
        let shared = &self.permit.permissions;
        let all = match shared.write.is_empty() && shared.connect.is_empty() {
            true => self.engine.crew(memory).map(batches, run)?,
            false => batches.into_iter().map(run).collect::<Result<_>>()?,
        };
        Ok(all.concat())
    }
}
