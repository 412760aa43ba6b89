//! A package's limits: those in `problem.yaml`, and the time limits that judges keep beside it.

use std::time::Duration;

use assize_model::{Bytes, Limits, Resources, Seconds, TimeLimit};
use serde::Deserialize;

use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::OtherKeys;

const LEGACY_MULTIPLIER: f64 = 5.0;
const MULTIPLIER: f64 = 2.0;
const RESOLUTION: Duration = Duration::from_secs(1);

pub(crate) const LEGACY_INFERENCE: TimeLimit =
    TimeLimit::Inferred { multiplier: LEGACY_MULTIPLIER, resolution: RESOLUTION };

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct StatedLimits {
    time_limit: Option<Time>,
    time_resolution: Option<Time>,
    time_multiplier: Option<Factor>,
    time_multipliers: Option<Multipliers>,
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

#[derive(Debug, Clone, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<Factor>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Factor(f64);

impl TryFrom<String> for Factor {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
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

    fn try_from(text: String) -> std::result::Result<Self, String> {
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

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let size = text
            .parse()
            .map_or_else(|_| text.parse().ok(), |count| Bytes::scaled(count, Bytes(UNIT)));
        size.map(Self).ok_or(format!("{text:?} is not a size, in units of {}", Bytes(UNIT)))
    }
}

impl StatedLimits {
    pub fn stated_time(&self) -> Option<TimeLimit> {
        self.time_limit.map(|time| TimeLimit::Stated(time.0))
    }

    pub fn inference(&self, legacy: bool) -> TimeLimit {
        let stated = self.time_multipliers.as_ref().and_then(|factors| factors.ac_to_time_limit);
        let default = if legacy { LEGACY_MULTIPLIER } else { MULTIPLIER };
        TimeLimit::Inferred {
            multiplier: stated.or(self.time_multiplier).map_or(default, |factor| factor.0),
            resolution: self.time_resolution.map_or(RESOLUTION, |time| time.0),
        }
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

/// The limit in `.timelimit`, or else in `domjudge-problem.ini`.
pub(crate) fn time_limit_beside(tree: &mut Tree, root: &Entry) -> Result<Option<TimeLimit>> {
    let (file, value) = if let Some(file) = tree.child(root, ".timelimit")? {
        let value = file.text()?;
        (file, value)
    } else if let Some(file) = tree.child(root, "domjudge-problem.ini")? {
        let text = file.text()?;
        let mut settings = text.lines().filter_map(|line| line.split_once('='));
        let Some((_, value)) = settings.find(|(key, _)| key.trim() == "timelimit") else {
            return Ok(None);
        };
        (file, value.trim().trim_matches(['\'', '"']).to_owned())
    } else {
        return Ok(None);
    };
    let Seconds(limit) = value.parse().map_err(|_| {
        let start: String = value.trim().chars().take(40).collect();
        file.fault(
            format!("{start:?} is not a time limit"),
            "write it in seconds, such as 2 or 1.5",
        )
    })?;
    Ok(Some(TimeLimit::Stated(limit)))
}
