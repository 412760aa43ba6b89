//! One module for each command. Its `main` returns the exit status.

pub mod doctor;
pub mod judge;
pub mod languages;
pub mod run;

use assize_model::Bytes;
use assize_sandbox::Enforcement;
use serde_json::Value;

/// A bare number is bytes, which is rarely what was meant.
fn memory_limit(text: &str) -> Result<Bytes, &'static str> {
    let limit = Some(text.parse()?).filter(|&limit| limit >= Bytes::mib(1));
    limit.ok_or("that is less than 1 MiB: give a unit, as in 256M")
}

/// Each promise of a policy, with what keeps it.
fn enforced_json(enforcement: Enforcement) -> Value {
    enforcement.promises().into_iter().collect()
}

/// The promises whose figures are sampled, so that a run can overshoot them.
fn sampled(enforcement: Enforcement) -> Vec<&'static str> {
    let sampled = enforcement.promises().into_iter().filter(|&(_, means)| means == "sampling");
    sampled.map(|(promise, _)| promise).collect()
}
