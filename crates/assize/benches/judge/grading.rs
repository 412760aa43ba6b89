//! What it costs to keep the grade out of a submission's reach.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use assize_judge::{Cancel, Job, Submission};
use assize_model::{Extent, Verdict};

use crate::fixture::{Fixture, output, seconds};
use crate::{Figure, Result, compare, median};

const CALLS: usize = 100;
const SOLVE: &str = "def solve(a, b):\n    return a + b\n";

/// The interpreter itself, without any shim that stands before it on the `PATH`.
fn python() -> Result<Command> {
    let path = output(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]))?;
    Ok(Command::new(path.trim()))
}

/// The problem, a submission, and a script that makes the same calls.
fn calls(fixture: &Fixture) -> Result<(PathBuf, PathBuf, Command)> {
    let [problem, submission, script] =
        ["calls", "solve.py", "calls.py"].map(|name| fixture.path(name));
    let call = |n| format!("[[function.calls]]\narguments = [{n}, 7]\nreturns = {}\n", n + 7);
    let head = "[function]\nsignature = 'solve(a: int, b: int) -> int'\n".to_owned();
    fs::create_dir_all(&problem)?;
    fs::write(problem.join("assize.toml"), head + &String::from_iter((0..CALLS).map(call)))?;
    fs::write(&submission, SOLVE)?;
    fs::write(
        &script,
        format!("{SOLVE}for n in range({CALLS}):\n    assert solve(n, 7) == n + 7\n"),
    )?;
    let mut bare = python()?;
    bare.arg(script);
    Ok((problem, submission, bare))
}

fn within_three(what: &'static str, [ours, theirs, ratio]: [f64; 3], baseline: &str) -> Figure {
    let value =
        format!("{ratio:.2}× {baseline} ({:.0} ms against {:.0})", ours * 1e3, theirs * 1e3);
    Figure { what, value, target: "at most 3×", met: ratio <= 3.0 }
}

/// As each student of a class costs: the syntax check and the calls.
pub fn calls_in_engine(fixture: &Fixture) -> Result<Figure> {
    let (problem, submission, mut bare) = calls(fixture)?;
    let (engine, scratch) = fixture.engine(1)?;
    let loaded = assize_formats::read_package(&problem, scratch.path())?;
    let (program, files) = assize_formats::read_submission(&[submission])?;
    let submission =
        Submission::read(&program, &files, engine.languages(), &loaded.package.definition)?;
    let job = Job { cancel: &Cancel::default(), events: &drop };
    let problem = engine.prepare(loaded.package, &loaded.files, job)?;
    let medians = compare(31, || {
        let began = Instant::now();
        match engine.judge(&problem, &loaded.files, &submission, Extent::All, job)?.verdict {
            Verdict::AC => Ok((began.elapsed().as_secs_f64(), seconds(&mut bare)?)),
            other => Err(format!("the submission got {other}").into()),
        }
    })?;
    Ok(within_three("100 Python calls, in a running engine", medians, "a bare interpreter"))
}

/// With starting up, reading the problem and finding the toolchain.
pub fn calls_by_command(fixture: &Fixture) -> Result<Figure> {
    let (problem, submission, mut bare) = calls(fixture)?;
    let mut ours = fixture.assize("judge");
    ours.args([problem, submission]).env("PATH", Path::new(bare.get_program()).with_file_name(""));
    let medians = compare(31, || Ok((seconds(&mut ours)?, seconds(&mut bare)?)))?;
    Ok(within_three("100 Python calls, by the command", medians, "a bare interpreter"))
}

/// Needs the folder `exercises/practice` of exercism/python in `ASSIZE_BENCH_EXERCISES`.
pub fn bridge(fixture: &Fixture) -> Result<Figure> {
    let exercises =
        env::var_os("ASSIZE_BENCH_EXERCISES").ok_or("ASSIZE_BENCH_EXERCISES is not set")?;
    let mut pairs = Vec::new();
    for exercise in fs::read_dir(exercises)? {
        let (exercise, problem) = (exercise?.path(), tempfile::tempdir_in(fixture.path(""))?);
        let module = exercise.file_name().unwrap_or_default().to_string_lossy().replace('-', "_");
        let (file, tests) = (format!("{module}.py"), format!("{module}_test.py"));
        fs::copy(exercise.join(".meta/example.py"), problem.path().join(&file))?;
        fs::copy(exercise.join(&tests), problem.path().join(&tests))?;
        let keys = format!(
            "framework = 'pytest'\nfiles = ['{tests}']\nmodules = ['{module}']\ntrust_equality = true"
        );
        fs::write(
            problem.path().join("assize.toml"),
            format!("reference = '{file}'\n[suite]\n{keys}"),
        )?;

        let (mut ours, mut plain) = (fixture.assize("judge"), python()?);
        ours.args([".", &file]).current_dir(&problem);
        plain.args(["-m", "pytest", "-q", "-p", "no:cacheprovider", &tests]).current_dir(&problem);
        // The first run includes the reference's, and fails for an exercise that cannot cross.
        if output(&mut ours).is_ok() {
            pairs.push((seconds(&mut ours)?, seconds(&mut plain)?));
        }
    }
    let (count, worst) =
        (pairs.len(), pairs.iter().map(|(ours, plain)| ours / plain).fold(0.0, f64::max));
    pairs.first().ok_or("no exercise could be judged")?;
    let of = |pick: fn(&(f64, f64)) -> f64| median(pairs.iter().map(pick).collect());
    let medians = [of(|pair| pair.0), of(|pair| pair.1), of(|pair| pair.0 / pair.1)];
    Ok(within_three(
        "a bridged suite",
        medians,
        &format!("plain pytest over {count} exercises, and {worst:.1}× at worst"),
    ))
}
