//! From a source to its verdict, against the toolchain alone.

use std::fs::{self, File};
use std::process::Command;

use crate::fixture::{Fixture, seconds};
use crate::{Figure, Result, compare};

const INPUT: &str = "4 4\n0 1 5\n1 2 1\n0 2 9\n2 3 2\n";
const ANSWER: &str = "0\n5\n6\n8\n";
/// Enough for the language's cache to be made.
const EARLIER_BUILDS: usize = 4;

pub fn cpp(fixture: &Fixture) -> Result<Figure> {
    let medians = rounds(fixture, "routes.cpp", include_str!("programs/routes.cpp"), || {
        seconds(in_folder(fixture, "g++").args(["-O2", "routes.cpp"]))
    })?;
    Ok(Figure::faster(
        "C++ with bits/stdc++.h, to its verdict",
        "g++ -O2",
        medians,
        "at least 2.5×",
        2.5,
    ))
}

pub fn java(fixture: &Fixture) -> Result<Figure> {
    let medians = rounds(fixture, "Routes.java", include_str!("programs/Routes.java"), || {
        let input = File::open(fixture.path("routes/data/secret/1.in"))?;
        Ok(seconds(in_folder(fixture, "javac").arg("Routes.java"))?
            + seconds(in_folder(fixture, "java").arg("Routes").stdin(input))?)
    })?;
    Ok(Figure::faster("Java, to its verdict", "javac and java", medians, "at least 1.5×", 1.5))
}

fn in_folder(fixture: &Fixture, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(fixture.path(""));
    command
}

/// No source is judged twice.
fn rounds(
    fixture: &Fixture,
    name: &str,
    source: &str,
    plain: impl Fn() -> Result<f64>,
) -> Result<[f64; 3]> {
    let problem = fixture.problem("routes", 0)?;
    fs::write(problem.join("data/secret/1.in"), INPUT)?;
    fs::write(problem.join("data/secret/1.ans"), ANSWER)?;
    let mut source = source.to_owned();
    let mut judge = || {
        source.push_str("// Another.\n");
        fs::write(fixture.path(name), &source)?;
        seconds(fixture.assize("judge").arg(&problem).arg(fixture.path(name)))
    };
    (0..EARLIER_BUILDS).try_for_each(|_| judge().map(drop))?;
    compare(15, || Ok((judge()?, plain()?)))
}
