//! The problem's way of checking, against outputs whose verdict is known.

use assize_model::{Diagnostic, KnownOutput, Verdict};

use super::Verifier;
use crate::check::Desk;
use crate::error::Result;

impl Verifier<'_> {
    pub(super) fn check_outputs(&self) -> Result<()> {
        let bench = self.bench;
        let check = |KnownOutput { name, test, output, valid }: &KnownOutput| {
            let ruling =
                bench.check(test, &mut bench.open(*output)?, &mut Desk::default(), bench.cancel)?;
            let wanted = if *valid { Verdict::AC } else { Verdict::WA };
            if ruling.verdict != wanted {
                let message = format!(
                    "this output should get {wanted}, and gets {}: {}",
                    ruling.verdict, ruling.message
                );
                self.error(Diagnostic::new(
                    name,
                    message.trim_end_matches([':', ' ']),
                    "correct it, or the output validator",
                ));
            }
            Ok(())
        };
        bench
            .engine
            .crew(bench.definition.limits.validation.memory)
            .map(&self.package.jury.outputs, check)
            .map(drop)
    }
}
