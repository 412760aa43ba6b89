//! Counts, times and scores, as people read them.

use std::time::Duration;

/// A number of things, with the plural where it is due.
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// With about two or three digits.
pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.009_95 => format!("{:.1} ms", seconds * 1000.0),
        seconds @ ..0.9995 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.2} s"),
    }
}

/// With at most three decimals.
pub fn score(score: f64) -> String {
    ((score * 1000.0).round() / 1000.0).to_string()
}

/// A score, and the best one if there is a best.
pub fn out_of(points: f64, most: Option<f64>) -> String {
    most.map_or(score(points), |most| format!("{} of {}", score(points), score(most)))
}
