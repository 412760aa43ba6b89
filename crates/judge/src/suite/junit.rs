//! Suites for JUnit 4 and 5, which are built and run together with the submission.

use std::collections::BTreeMap;
use std::path::Path;

use assize_model::{Diagnostic, Suite, decode_text};
use regex_lite::Regex;

use super::{OURS, harness};
use crate::Sources;
use crate::libraries::find;

/// Where Debian and its kin keep jars.
const SYSTEM_JARS: &str = "/usr/share/java";
const JUNIT_4: &[&str] = &["junit4.jar", "hamcrest.jar"];
const JUNIT_5: &[&str] = &[
    "junit-jupiter-api.jar",
    "junit-jupiter-engine.jar",
    "junit-jupiter-params.jar",
    "junit-platform-commons.jar",
    "junit-platform-engine.jar",
    "junit-platform-launcher.jar",
    "junit-vintage-engine.jar",
    "opentest4j.jar",
    "apiguardian-api.jar",
    "univocity-parsers.jar",
];

pub(super) fn join(
    sources: &mut Sources,
    tests: BTreeMap<String, Vec<u8>>,
    data: BTreeMap<String, Vec<u8>>,
    problem: &str,
) -> Result<(), Diagnostic> {
    let (mut is_jupiter, mut has_junit) = (false, false);
    let package = Regex::new(r"(?m)^\s*package\s+([\w.]+)").ok();
    for (name, contents) in tests {
        let Some(stem) = name.strip_suffix(".java") else {
            has_junit |= is_junit(name.as_ref());
            if name.ends_with(".jar") {
                sources.put_beside(&name, contents)
            } else {
                sources.put(&name, contents)
            }
            continue;
        };
        let (text, class) = (
            String::from_utf8_lossy(&decode_text(&contents)).into_owned(),
            stem.rsplit('/').next().unwrap_or(stem),
        );
        let package =
            package.as_ref().and_then(|package| Some(format!("{}.", &package.captures(&text)?[1])));
        sources.harness.args.push(package.unwrap_or_default() + class);
        is_jupiter |= text.contains("org.junit.jupiter");
        // Students hand in their copies of the tests too.
        let copies = sources.compiled.iter().filter(|own| {
            Path::new(own).ends_with(format!("{class}.java")) && sources.files.contains_key(*own)
        });
        Vec::from_iter(copies.cloned()).iter().for_each(|copy| sources.make_room(copy));
        sources.compile_beside(&name, text);
    }
    data.into_iter().for_each(|(name, contents)| sources.put(&name, contents));

    let (runner, debian, needed) = if is_jupiter {
        ("AssizeJUnit5", "junit5", [JUNIT_5, JUNIT_4].concat())
    } else {
        ("AssizeJUnit4", "junit4", JUNIT_4.to_vec())
    };
    for (name, text) in harness("java")
        .into_iter()
        .filter(|(name, _)| name.starts_with(runner) || name == "AssizeReport.java")
    {
        sources.compile_beside(&format!("{OURS}/{name}"), text);
    }
    sources.entry = Some(runner.to_owned());
    if !has_junit && !sources.libraries.jars.iter().any(|jar| is_junit(jar)) {
        if find(SYSTEM_JARS.as_ref(), needed[0]).is_empty() {
            let remedy = format!(
                "install {debian}, list its jars among the `files`, or name an `environment` that has them"
            );
            return Err(Diagnostic::new(problem, "JUnit is not installed", remedy));
        }
        sources
            .libraries
            .jars
            .extend(needed.iter().flat_map(|name| find(SYSTEM_JARS.as_ref(), name)));
        sources.libraries.folders.push(SYSTEM_JARS.into());
    }
    Ok(())
}

fn is_junit(jar: &Path) -> bool {
    jar.extension() == Some("jar".as_ref())
        && jar.file_name().is_some_and(|name| name.to_string_lossy().starts_with("junit"))
}

/// What the compiler said, less the names and lines of tests, which may be hidden ones.
pub(super) fn without_tests(output: &str, suite: &Suite) -> String {
    let (mut kept, mut lines) = (String::new(), output.lines());
    while let Some(line) = lines.next() {
        let complaint = line
            .split_once(".java:")
            .filter(|(stem, _)| suite.files.contains_key(&format!("{stem}.java")));
        match complaint.and_then(|(_, rest)| rest.split_once(": ")) {
            Some((_, words)) => {
                kept += &format!("in the tests: {words}\n");
                lines.find(|line| line.trim() == "^");
            }
            None => kept += &format!("{line}\n"),
        }
    }
    kept
}
