//! The report of `assize run --report`. Its field names are a promise.

use assize_sandbox::{Report, Status};
use serde_json::{Value, json};

use super::explain::Denial;
use crate::commands::{enforced_json, sampled};

pub fn report_json(report: &Report, denials: Option<&[Denial]>) -> Value {
    let status = match report.status {
        Status::Exited => "exited",
        Status::TimeLimit => "time_limit",
        Status::WallLimit => "wall_limit",
        Status::MemoryLimit => "memory_limit",
        Status::OutputLimit | Status::ScratchLimit => "output_limit",
        Status::Forbidden(_) => "forbidden",
        _ => "signaled",
    };
    let system_call = match &report.status {
        Status::Forbidden(violation) => Some(&violation.system_call),
        _ => None,
    };
    let denial = |denial: &Denial| json!({ "access": denial.access, "target": denial.target });
    json!({
        "status": status,
        "exit_code": report.exit_code,
        "signal": report.signal,
        "system_call": system_call,
        "cpu_seconds": report.cpu_time.as_secs_f64(),
        "wall_seconds": report.wall_time.as_secs_f64(),
        "memory_bytes": report.memory_bytes,
        "backend": report.enforcement.backend.to_string(),
        "accounting": report.enforcement.accounting.to_string(),
        "enforced": enforced_json(report.enforcement),
        "sampled": sampled(report.enforcement),
        "denied": denials.map(|denials| denials.iter().map(denial).collect::<Value>()),
    })
}
