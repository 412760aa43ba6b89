//! The verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The verdicts, named by their CLICS ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Verdict {
    /// Accepted.
    AC,
    /// Wrong answer.
    WA,
    /// Time limit exceeded.
    TLE,
    /// Memory limit exceeded.
    MLE,
    /// Output limit exceeded.
    OLE,
    /// Run-time error.
    RTE,
    /// Security violation.
    SV,
    /// Compile error.
    CE,
    /// Judging error: the problem is at fault, and not the submission.
    JE,
}

impl Verdict {
    /// From the best to the gravest.
    pub const ALL: [Self; 9] = {
        use Verdict::*;
        [AC, WA, OLE, TLE, MLE, RTE, SV, CE, JE]
    };

    /// The verdict in words.
    pub fn title(self) -> &'static str {
        match self {
            Self::AC => "Accepted",
            Self::WA => "Wrong answer",
            Self::TLE => "Time limit exceeded",
            Self::MLE => "Memory limit exceeded",
            Self::OLE => "Output limit exceeded",
            Self::RTE => "Run-time error",
            Self::SV => "Security violation",
            Self::CE => "Compile error",
            Self::JE => "Judging error",
        }
    }

    /// Its rank among failures, as the ICPC's default grader has it.
    pub(crate) fn gravity(self) -> usize {
        Self::ALL.iter().take_while(|&&other| other != self).count()
    }

    /// Whether it bears out a jury's label. Juries know fewer verdicts than we do: to them, running
    /// out of memory or being stopped is a crash. Endless output is a crash, a wrong answer or a
    /// timeout, depending on the judge that they used.
    pub fn counts_as(self, label: Self) -> bool {
        use Verdict::*;
        self == label || matches!((self, label), (MLE | SV, RTE) | (OLE, RTE | WA | TLE))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

impl std::str::FromStr for Verdict {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|verdict| verdict.to_string() == id)
            .ok_or("expected a verdict, such as AC")
    }
}
