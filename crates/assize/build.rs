//! `assize new` embeds the examples, which Cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=../../examples");
}
