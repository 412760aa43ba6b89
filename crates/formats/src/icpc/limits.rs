//! The limits in `problem.yaml`.

use std::time::Duration;

use assize_model::{Bytes, Limits, Resources, Seconds, Timing};
use serde::Deserialize;

use crate::yaml::OtherKeys;

const MOST_PASSES: u32 = 1000;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct StatedLimits {
    time_limit: Option<Time>,
    time_resolution: Option<Time>,
    time_multiplier: Option<Factor>,
    time_safety_margin: Option<Factor>,
    time_multipliers: Option<Multipliers>,
    validation_passes: Option<Passes>,
    memory: Option<Size<MEBIBYTES>>,
    output: Option<Size<MEBIBYTES>>,
    code: Option<Size<KIBIBYTES>>,
    compilation_time: Option<Time>,
    compilation_memory: Option<Size<MEBIBYTES>>,
    validation_time: Option<Time>,
    validation_memory: Option<Size<MEBIBYTES>>,
    validation_output: Option<Size<MEBIBYTES>>,
    #[serde(flatten)]
    pub other: OtherKeys,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<Factor>,
    time_limit_to_tle: Option<Factor>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Passes(u32);

impl TryFrom<String> for Passes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let passes = text.parse().ok().filter(|passes| (1..=MOST_PASSES).contains(passes));
        passes
            .map(Self)
            .ok_or(format!("{text:?} is not a number of passes from 1 to {MOST_PASSES}"))
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Factor(f64);

impl TryFrom<String> for Factor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let factor = text.parse().ok().filter(|factor| (0.001..=1000.0).contains(factor));
        factor.map(Self).ok_or(format!("{text:?} is not a multiplier, such as 2 or 2.5"))
    }
}

/// Seconds, unless it has a unit.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Time(Duration);

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let time = text.parse().map(|Seconds(time)| Self(time));
        time.map_err(|_| format!("{text:?} is not a time in seconds, such as 2 or 1.5"))
    }
}

const KIBIBYTES: u64 = 1 << 10;
const MEBIBYTES: u64 = 1 << 20;

/// So many `UNIT`s, unless it has a unit of its own.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Size<const UNIT: u64>(Bytes);

impl<const UNIT: u64> TryFrom<String> for Size<UNIT> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let size = text
            .parse()
            .map_or_else(|_| text.parse().ok(), |count| Bytes::scaled(count, Bytes(UNIT)));
        size.map(Self).ok_or(format!("{text:?} is not a size, in units of {}", Bytes(UNIT)))
    }
}

impl StatedLimits {
    pub fn timing(&self, legacy: bool) -> Timing {
        let usual = if legacy { Timing::LEGACY } else { Timing::CURRENT };
        let factors = self.time_multipliers.unwrap_or_default();
        let factor = |stated: Option<Factor>, usual| stated.map_or(usual, |factor| factor.0);
        Timing {
            stated: self.time_limit.map(|time| time.0),
            multiplier: factor(factors.ac_to_time_limit.or(self.time_multiplier), usual.multiplier),
            resolution: self.time_resolution.map_or(usual.resolution, |time| time.0),
            safety_margin: factor(
                factors.time_limit_to_tle.or(self.time_safety_margin),
                usual.safety_margin,
            ),
        }
    }

    /// A key whose value looks like milliseconds or bytes, and the unit that it is in.
    pub fn in_other_units(&self) -> Option<(&'static str, &'static str)> {
        let time = self
            .time_limit
            .filter(|time| time.0.as_secs() >= 500)
            .map(|_| ("time_limit", "seconds"));
        time.or(self.memory.filter(|size| size.0 > Bytes::mib(65_535)).map(|_| ("memory", "MiB")))
    }

    pub fn passes(&self) -> u32 {
        self.validation_passes.map_or(2, |passes| passes.0)
    }

    /// Every limit but that on a submission's time.
    pub fn others(&self) -> Limits {
        let usual = Limits::default();
        let time = |stated: Option<Time>, usual| stated.map_or(usual, |time| time.0);
        let size = |stated: Option<Size<MEBIBYTES>>, usual| stated.map_or(usual, |size| size.0);
        Limits {
            memory: size(self.memory, usual.memory),
            output: size(self.output, usual.output),
            code: self.code.map(|size| size.0),
            build: Resources {
                time: time(self.compilation_time, usual.build.time),
                memory: size(self.compilation_memory, usual.build.memory),
                ..usual.build
            },
            validation: Resources {
                time: time(self.validation_time, usual.validation.time),
                memory: size(self.validation_memory, usual.validation.memory),
                output: size(self.validation_output, usual.validation.output),
            },
        }
    }
}
