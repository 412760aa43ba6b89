//! Putting the way a run ended into words.

use std::time::Duration;

use assize_model::{Bytes, Resources, Seconds, Verdict, printable};
use assize_sandbox::{Captured, Report, Status};

/// The verdict for a run that did not exit with 0 within its limits, and the reason.
pub(crate) fn failure(report: &Report, limits: Resources) -> Option<(Verdict, String)> {
    let verdict = match report.status {
        _ if report.success() => return None,
        Status::TimeLimit | Status::WallLimit => Verdict::TLE,
        Status::MemoryLimit => Verdict::MLE,
        Status::OutputLimit | Status::ScratchLimit => Verdict::OLE,
        Status::Forbidden(_) => Verdict::SV,
        _ => Verdict::RTE,
    };
    Some((verdict, describe_ending(report, limits)))
}

/// Completes the sentence "the program …".
pub fn describe_ending(report: &Report, limits: Resources) -> String {
    match (&report.status, report.exit_code, report.signal) {
        (Status::TimeLimit, ..) => passed_time_limit(limits.time),
        (Status::WallLimit, ..) => {
            let wall =
                Seconds(Duration::from_millis(report.wall_time.as_millis() as u64 / 100 * 100));
            let idle = report.cpu_time < report.wall_time / 2;
            let hint = if idle { ", asleep or waiting for input" } else { "" };
            format!("reached the wall time limit after {wall}{hint}")
        }
        (Status::MemoryLimit, ..) => passed_memory_limit(limits.memory),
        (Status::OutputLimit, _, Some(signal_hook::consts::SIGXFSZ)) => {
            "passed the file size limit".to_owned()
        }
        (Status::OutputLimit, ..) => passed_output_limit(limits.output),
        (Status::ScratchLimit, ..) => "kept too much in its scratch folder".to_owned(),
        (Status::Forbidden(violation), ..) => format!("made the {violation}"),
        (_, Some(code), _) => format!("exited with code {code}"),
        (_, _, signal) => format!("was killed by {}", signal_name(signal.unwrap_or(0))),
    }
}

pub(crate) fn passed_time_limit(limit: Duration) -> String {
    format!("passed the CPU time limit of {}", Seconds(limit))
}

pub(crate) fn passed_output_limit(limit: Bytes) -> String {
    format!("passed the output limit of {limit}")
}

pub(crate) fn passed_memory_limit(limit: Bytes) -> String {
    format!("passed the memory limit of {limit}")
}

fn signal_name(signal: i32) -> String {
    match signal_hook::low_level::signal_name(signal) {
        Some("SIGSEGV") => "SIGSEGV (invalid memory access)".to_owned(),
        Some("SIGFPE") => "SIGFPE (arithmetic error, such as division by zero)".to_owned(),
        Some("SIGABRT") => "SIGABRT (abort, failed assertion or uncaught exception)".to_owned(),
        Some("SIGILL") => "SIGILL (illegal instruction)".to_owned(),
        Some(name) => name.to_owned(),
        None => format!("signal {signal}"),
    }
}

/// What was kept of a stream, as text that says what is missing.
pub(crate) fn captured_text(captured: &Captured) -> String {
    match captured.omitted() {
        0 => printable(&[captured.head(), &captured.tail()].concat()),
        omitted => {
            let (head, tail) = (printable(captured.head()), printable(&captured.tail()));
            let kept = Bytes(captured.head().len() as u64);
            let omitted = Bytes(omitted);
            format!("{head}\n[cut to the first and last {kept}: {omitted} left out]\n{tail}")
        }
    }
}
