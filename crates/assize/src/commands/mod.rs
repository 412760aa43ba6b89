//! One module for each command. Its `main` returns the exit status.

pub mod doctor;
pub mod judge;
pub mod languages;
pub mod run;

use assize_sandbox::Enforcement;
use serde_json::Value;

/// Each promise of a policy, with what keeps it.
fn enforced_json(enforcement: Enforcement) -> Value {
    enforcement.promises().into_iter().collect()
}
