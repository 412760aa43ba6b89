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
    time_limit: Option<Amount>,
    time_resolution: Option<Amount>,
    time_multiplier: Option<Amount>,
    time_multipliers: Option<Multipliers>,
    memory: Option<Amount>,
    output: Option<Amount>,
    code: Option<Amount>,
    compilation_time: Option<Amount>,
    compilation_memory: Option<Amount>,
    validation_time: Option<Amount>,
    validation_memory: Option<Amount>,
    validation_output: Option<Amount>,
    #[serde(flatten)]
    other: OtherKeys,
}

#[derive(Debug, Clone, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<Amount>,
}

/// A number that makes sense as seconds, as mebibytes or as a factor.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Amount(f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        if (0.001..=1e7).contains(&number) {
            return Ok(Self(number));
        }
        Err(format!(
            "a limit lies between 0.001 and 10000000 (seconds or MiB), and {number} does not"
        ))
    }
}

fn seconds(amount: Option<Amount>) -> Option<Duration> {
    Some(Seconds::new(amount?.0)?.0)
}

fn mebibytes(amount: Option<Amount>) -> Option<Bytes> {
    Bytes::scaled(amount?.0, Bytes::mib(1))
}

impl StatedLimits {
    pub fn unknown_keys(&self) -> impl Iterator<Item = &String> {
        self.other
            .keys()
            .filter(|key| !["time_safety_margin", "validation_passes"].contains(&key.as_str()))
    }

    pub fn stated_time(&self) -> Option<TimeLimit> {
        seconds(self.time_limit).map(TimeLimit::Stated)
    }

    pub fn inference(&self, legacy: bool) -> TimeLimit {
        let stated = self.time_multipliers.as_ref().and_then(|factors| factors.ac_to_time_limit);
        let default = if legacy { LEGACY_MULTIPLIER } else { MULTIPLIER };
        TimeLimit::Inferred {
            multiplier: stated.or(self.time_multiplier).map_or(default, |factor| factor.0),
            resolution: seconds(self.time_resolution).unwrap_or(RESOLUTION),
        }
    }

    /// Every limit but that on a submission's time.
    pub fn others(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            memory: mebibytes(self.memory).unwrap_or(usual.memory),
            output: mebibytes(self.output).unwrap_or(usual.output),
            code: self.code.and_then(|kibibytes| Bytes::scaled(kibibytes.0, Bytes(1 << 10))),
            build: Resources {
                time: seconds(self.compilation_time).unwrap_or(usual.build.time),
                memory: mebibytes(self.compilation_memory).unwrap_or(usual.build.memory),
                ..usual.build
            },
            validation: Resources {
                time: seconds(self.validation_time).unwrap_or(usual.validation.time),
                memory: mebibytes(self.validation_memory).unwrap_or(usual.validation.memory),
                output: mebibytes(self.validation_output).unwrap_or(usual.validation.output),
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
