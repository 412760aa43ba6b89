//! Lengths of time as the ICPC's files and tools write them: `h:mm:ss.mmm`.

use std::time::Duration;

use jiff::SignedDuration;

/// Reads `h:mm:ss`, with any fraction and a sign, or `h:mm`.
pub fn parse_reltime(text: &str) -> Option<SignedDuration> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (clock, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let number = |part: &str| part.parse::<u32>().ok().filter(|_| is_number(part)).map(i64::from);
    let (hours, minutes, seconds) =
        match clock.split(':').map(number).collect::<Option<Vec<_>>>()?[..] {
            [hours, minutes] if clock == unsigned => (hours, minutes, 0),
            [hours, minutes, seconds] => (hours, minutes, seconds),
            _ => return None,
        };
    if minutes >= 60 || seconds >= 60 || !is_number(fraction) {
        return None;
    }
    let nanoseconds = format!("{fraction:0<9.9}").parse().ok()?;
    let length = SignedDuration::new(hours * 3600 + minutes * 60 + seconds, nanoseconds);
    Some(if unsigned == text { length } else { -length })
}

/// Reads a penalty, which was a number of minutes until the Contest API's release 2026-01.
pub fn parse_penalty(text: &str) -> Option<Duration> {
    match text.parse::<u32>() {
        Ok(minutes) => Some(Duration::from_mins(minutes.into())),
        Err(_) => parse_reltime(text)?.try_into().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_with_or_without_their_small_parts() {
        let read = |text| parse_reltime(text).map(|length| length.as_millis());
        assert_eq!(read("192:00:01.5"), Some(691_201_500));
        assert_eq!(read("-0:00:01.0019999999"), Some(-1001));
        assert_eq!(read("2:30"), Some(9_000_000));
        assert_eq!(["300", "1:60:00", "1:+1:00", "1:00.5", "1:00:00.", ""].map(read), [None; 6]);
        assert_eq!(["20", "0:20:00"].map(parse_penalty), [Some(Duration::from_mins(20)); 2]);
    }
}
