//! Ids, times and numbers as the API writes them. They are formatted only when they are sent, so that
//! an object is cheap to make and to hash.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, Serializer};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Id {
    Key(Box<str>),
    /// Later objects mostly have higher ones.
    Serial(i64),
    /// A judgement's id, and an index into its runs.
    Run(i64, u32),
}

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Time(pub Timestamp);

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct RelTime(pub SignedDuration);

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Number(pub f64);

impl RelTime {
    pub fn of(length: Duration) -> Self {
        Self(length.try_into().unwrap_or(SignedDuration::MAX))
    }

    pub fn minutes(count: u64) -> Self {
        Self::of(Duration::from_secs(count.saturating_mul(60)))
    }
}

impl Number {
    /// The API counts whole milliseconds.
    pub fn seconds(length: Duration) -> Self {
        Self(length.as_millis() as f64 / 1000.0)
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Serial(number) => write!(f, "{number}"),
            Self::Run(judgement, index) => write!(f, "{judgement}-{}", index + 1),
        }
    }
}

impl fmt::Display for RelTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0.as_millis() < 0 { "-" } else { "" };
        let length = self.0.unsigned_abs();
        let (seconds, millis) = (length.as_secs(), length.subsec_millis());
        let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
        write!(f, "{sign}{hours}:{minutes:02}:{:02}.{millis:03}", seconds % 60)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.3}", self.0))
    }
}

impl Serialize for RelTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_cut_to_milliseconds() {
        let length = |micros| RelTime(SignedDuration::from_micros(micros)).to_string();
        assert_eq!(
            [691_201_500_000, 59_999_999, -61_000_000, -1].map(length),
            ["192:00:01.500", "0:00:59.999", "-0:01:01.000", "0:00:00.000"]
        );
        let time = Time(Timestamp::constant(59, 999_999_999));
        assert_eq!(serde_json::json!(time), "1970-01-01T00:00:59.999Z");
    }
}
