//! The sandbox that these tests get. `ASSIZE_BACKEND` and `ASSIZE_ACCOUNTING` choose it, as for users.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::lab::binary;

static REPORT: LazyLock<Value> = LazyLock::new(|| {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut run = Command::new(binary());
    let output = run.args(["run", "--report"]).arg(report.path()).arg("true").output().unwrap();
    serde_json::from_reader(report).unwrap_or_else(|_| panic!("{output:?}"))
});

pub fn backend() -> &'static str {
    REPORT["backend"].as_str().unwrap()
}

pub fn has_namespaces() -> bool {
    backend() == "namespace"
}

pub fn has_cgroup() -> bool {
    REPORT["accounting"] != "sampling"
}

/// Whether runs are a user who owns nothing, with no mounts to lend them rights.
pub fn is_outsider() -> bool {
    rustix::process::geteuid().is_root() && !has_namespaces()
}

/// Whether the tests themselves run under a filter, as in a container. Its errors come first.
pub fn is_filtered() -> bool {
    fs::read_to_string("/proc/self/status").unwrap().contains("Seccomp:\t2")
}

/// Where a script has set this host up, it says what `auto` has to make of it.
#[test]
fn the_sandbox_is_the_one_that_this_host_calls_for() {
    let found = format!("{} {}", backend(), REPORT["accounting"].as_str().unwrap());
    let expected = std::env::var("ASSIZE_TEST_EXPECT").unwrap_or_default();
    assert!(found.starts_with(&expected) && REPORT["exit_code"] == 0, "{found}");
}
