//! The harnesses of suites are embedded as folders, which Cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=harnesses");
}
