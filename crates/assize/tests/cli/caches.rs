//! What toolchains make once for all builds.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::lab::{Lab, ROOMY, assert_says};

/// The compiler is the submission itself, as a shell script.
const SCRIPTED: &str = r#"name = "Scripted"
    extensions = ["build"]
    toolchain = { program = "sh", package = "dash", reads = ["{executable}"] }
    run.command = ["{executable}", "{output_folder}/program"]
    [build]
    command = ["{executable}", "{sources}", { if = "cache_folder", args = ["{cache_folder}"] }]
    outputs = ["program"]
    cache.command = ["{executable}", "-c", "date +%N > made"]
    cache.outputs = ["made"]
"#;

fn scripted(more: &str) -> Lab {
    let lab = Lab::with_problem(ROOMY);
    lab.write("config/assize/languages/scripted.toml", format!("{SCRIPTED}{more}"));
    lab
}

/// What a build finds in its cache, before it does `deeds`.
fn found_by(lab: &Lab, deeds: &str) -> String {
    let script = format!(r#"echo 'echo 42' > program; [ "$1" ] || exit 0; cat "$1/made"; {deeds}"#);
    let ran = lab.judge("a.build", script, &[]);
    ran.gets("AC");
    ran.json["compile_output"].as_str().unwrap().to_owned()
}

fn shelves(lab: &Lab) -> Vec<PathBuf> {
    let entries = fs::read_dir(lab.path("cache/assize/toolchains")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The built-in language, with its cache made for the first build.
fn eager(id: &str, definition: &str) -> Lab {
    let lab = Lab::with_problem(ROOMY);
    assert!(definition.contains("after = 3"));
    let file = format!("config/assize/languages/{id}.toml");
    lab.write(&file, definition.replace("after = 3", "after = 0"));
    lab
}

#[test]
fn a_builds_cache_is_made_once_and_cannot_be_changed() {
    let lab = scripted("");
    let first = found_by(
        &lab,
        r#"exec 2>/dev/null; chmod a+w "$1" "$1/made"; ln "$1/made" link; echo 1 >> link
        echo 1 >> "$1/made"; echo 1 > "$1/new"; mv "$1/made" moved; rm -f "$1/made"; true"#,
    );
    assert_eq!(first.len(), 10);
    assert_eq!(found_by(&lab, r#"ls "$1""#), first + "made\n");
}

#[test]
fn a_run_cannot_see_its_builds_cache() {
    let build =
        r#"cat "$1/made"; echo "if read n < $1/made; then echo 0; else echo 42; fi" > program"#;
    let ran = scripted("").judge("a.build", build, &[]);
    ran.gets("AC");
    assert_eq!(ran.json["compile_output"].as_str().unwrap().len(), 10);
}

#[test]
fn no_problem_is_granted_the_caches() {
    let lab = scripted("");
    found_by(&lab, "");
    let request = format!("write = [{:?}]", shelves(&lab)[0]);
    lab.write("problem/assize.toml", format!("[policy]\n{request}"));
    lab.write("ceiling.toml", request);
    lab.judge("a.build", ":", &["--policy", "ceiling.toml"]).is_refused(&["toolchains"]);
}

#[test]
fn a_cache_is_made_only_when_enough_builds_have_had_a_use_for_it() {
    let lab = scripted("cache.after = 1\ncache.mentioning = 'please'");
    let found = ["", "# please", "", "# please", ""].map(|words| found_by(&lab, words).len());
    assert_eq!(found, [0, 0, 0, 10, 0]);
}

#[test]
fn a_cache_that_cannot_be_made_is_done_without() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("config/assize/languages/scripted.toml", SCRIPTED.replace("> made", "> made; false"));
    assert_eq!(found_by(&lab, ""), "");
}

#[test]
fn a_cache_is_made_again_if_it_is_damaged_or_a_file_that_it_watches_changes() {
    let lab = scripted("");
    let watched = format!("{SCRIPTED}cache.watches = [{:?}]", lab.write("header", "old"));
    lab.write("config/assize/languages/scripted.toml", watched);
    let first = found_by(&lab, "");
    fs::write(shelves(&lab)[0].join("made"), "cut").unwrap();
    let second = found_by(&lab, "");
    lab.write("header", "newer");
    let third = found_by(&lab, "");
    assert!(second.len() == 10 && first != second && second != third, "{first}{second}{third}");
}

#[test]
fn a_changed_language_gets_a_new_cache_and_one_that_is_long_unused_goes() {
    let lab = scripted("");
    let change = |after: u8| {
        let definition = SCRIPTED.replace("> made", &format!("> made # {after}"));
        lab.write("config/assize/languages/scripted.toml", definition);
        found_by(&lab, "")
    };
    let (first, old) = (change(1), shelves(&lab).remove(0));
    assert_ne!(change(2), first);
    assert!(old.exists());
    let long_ago = SystemTime::now() - Duration::from_hours(40 * 24);
    File::open(&old).unwrap().set_modified(long_ago).unwrap();
    change(3);
    assert!(!old.exists() && shelves(&lab).len() == 2);
}

#[test]
fn cpp_takes_the_precompiled_header_unless_something_before_it_matters() {
    let lab = eager("cpp", include_str!("../../../judge/languages/cpp.toml"));
    let include = "#include <bits/stdc++.h>\n";
    let main = "int main() { std::vector<int> v; v.reserve(1); v[0] = 42; std::cout << v[0]; }";
    lab.judge("a.cpp", format!("{include}{include}{main}"), &[]).gets("AC");
    let checked = lab.judge("a.cpp", format!("#define _GLIBCXX_ASSERTIONS\n{include}{main}"), &[]);
    checked.gets("RTE");

    // Only a build that goes without it opens this file, which has to keep its size.
    let stub = shelves(&lab)[0].join("bits/stdc++.h");
    fs::write(&stub, format!("{:1$}", "#error", fs::read(&stub).unwrap().len())).unwrap();
    let ran = lab.judge("a.cpp", format!("{include}int main() {{ std::sort(1); }}"), &[]);
    assert_says(&ran.json["compile_output"], "no matching function");
    assert!(!ran.stdout.contains("#error") && !ran.stdout.contains("assize-work"), "{ran:?}");
}

#[test]
fn javac_maps_its_classes_from_the_archive() {
    let definition = include_str!("../../../judge/languages/java.toml");
    let lab = eager("java", &definition.replace("-Xlog:cds*=off", "-Xlog:class+load"));
    let source = "class A { public static void main(String[] args) { System.out.print(42); } }";
    let ran = lab.judge("A.java", source, &[]);
    ran.gets("AC");
    assert_says(&ran.json["compile_output"], "source: shared objects file (top)");
}
