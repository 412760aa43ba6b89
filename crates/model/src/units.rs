//! Sizes and durations, as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// An amount of memory or data. It is written `256M`, `256MiB`, `64K` or `1G`, all binary.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bytes(pub u64);

impl Bytes {
    /// Far more than any host has, and small enough to add up safely.
    const LARGEST: f64 = (1_u64 << 50) as f64;

    /// So many mebibytes.
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    /// `count` times `unit`, if that is a sensible size.
    pub fn scaled(count: f64, unit: Self) -> Option<Self> {
        let bytes = count * unit.0 as f64;
        (1.0..=Self::LARGEST).contains(&bytes).then_some(Self(bytes as u64))
    }
}

impl FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a size above zero, such as 256M, 64K or 1G";
        let (count, unit) = number_and_unit(text).ok_or(EXPECTED)?;
        let shift = match unit.as_str() {
            "" | "b" => 0,
            "k" | "kb" | "kib" => 10,
            "m" | "mb" | "mib" => 20,
            "g" | "gb" | "gib" => 30,
            "t" | "tb" | "tib" => 40,
            _ => return Err(EXPECTED),
        };
        Self::scaled(count, Self(1 << shift)).ok_or(EXPECTED)
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shift, unit) = match self.0 {
            0..0x400 => (0, "B"),
            0x400..0x10_0000 => (10, "KiB"),
            0x10_0000..0x1_0000_0000 => (20, "MiB"),
            _ => (30, "GiB"),
        };
        let count = (self.0 as f64 / f64::from(1 << shift) * 10.0).round() / 10.0;
        f.pad(&format!("{count} {unit}"))
    }
}

/// A duration that is written `2s`, `500ms` or as a bare number of seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seconds(pub Duration);

impl Seconds {
    const YEAR: f64 = 365.0 * 86_400.0;

    /// So many seconds, if that is a sensible limit.
    pub fn new(count: f64) -> Option<Self> {
        (1e-6..=Self::YEAR).contains(&count).then(|| Self(Duration::from_secs_f64(count)))
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a time above zero, such as 2s, 500ms or 1.5";
        let (count, unit) = number_and_unit(text).ok_or(EXPECTED)?;
        let seconds = match unit.as_str() {
            "" | "s" => count,
            "ms" => count / 1000.0,
            "min" => count * 60.0,
            "h" => count * 3600.0,
            _ => return Err(EXPECTED),
        };
        Self::new(seconds).ok_or(EXPECTED)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} s", (self.0.as_secs_f64() * 1000.0).round() / 1000.0))
    }
}

fn number_and_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    Some((number.trim().parse().ok()?, text[number.len()..].to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_in_every_spelling() {
        for text in ["256M", "256MiB", "256 mb", "0.25G", "262144K", "268435456"] {
            assert_eq!(text.parse(), Ok(Bytes::mib(256)), "{text}");
        }
        for text in ["", "M", "0", "-1M", "1X", "nan", "inf", "1e30G"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_are_seconds_unless_they_say_otherwise() {
        for text in ["1.5", "1.5s", "1500ms"] {
            assert_eq!(text.parse(), Ok(Seconds(Duration::from_millis(1500))), "{text}");
        }
        for text in ["", "s", "0", "-2s", "2 days", "1e99"] {
            assert!(text.parse::<Seconds>().is_err(), "{text}");
        }
    }

    #[test]
    fn both_are_shown_without_needless_digits() {
        assert_eq!(Bytes::mib(2048).to_string(), "2048 MiB");
        assert_eq!(Bytes(1536).to_string(), "1.5 KiB");
        assert_eq!(Seconds(Duration::from_millis(500)).to_string(), "0.5 s");
    }
}
