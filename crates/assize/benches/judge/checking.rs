//! The default validator, against that of problemtools.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use crate::fixture::{Fixture, output, seconds};
use crate::{Figure, Result, compare};

const BLOCK: usize = 1_000_000;
/// As in `repeat.c`.
const REPEATS: usize = 200;
const TOLERANCE: [&str; 2] = ["float_tolerance", "1e-6"];

/// One number, as the answer has it and as the output does.
type Spelling = fn(u64) -> [String; 2];

pub fn integers(fixture: &Fixture) -> Result<Figure> {
    let spell = |number| [0, 1].map(|_| format!("{}\n", number % 1_000_000_000));
    against_problemtools(fixture, "200 MB of integers", &[], spell)
}

pub fn spaced_integers(fixture: &Fixture) -> Result<Figure> {
    let spell = |number| ['\n', ' '].map(|space| format!("{}{space}", number % 1_000_000_000));
    against_problemtools(fixture, "200 MB of integers, each spaced otherwise", &[], spell)
}

pub fn floats(fixture: &Fixture) -> Result<Figure> {
    let spell = |number| {
        let number = number as f64 / 2e15;
        [format!("{number:.9}\n"), format!("{number:.7}\n")]
    };
    against_problemtools(fixture, "200 MB of floats, each rounded otherwise", &TOLERANCE, spell)
}

/// Our time is that of the whole command, with building and running a program that prints the output. Theirs is the
/// validator's alone.
fn against_problemtools(
    fixture: &Fixture,
    what: &'static str,
    flags: &[&str],
    spell: Spelling,
) -> Result<Figure> {
    let (validator, problem) = (their_validator()?, fixture.problem("numbers", 0)?);
    let (mut blocks, mut state) = ([String::new(), String::new()], 1_u64);
    while blocks[0].len() < BLOCK {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        blocks.iter_mut().zip(spell(state)).for_each(|(block, word)| *block += &word);
    }
    let (answer, printed) = (problem.join("data/secret/1.ans"), fixture.path("printed"));
    for (path, block) in [&answer, &printed].into_iter().zip(&blocks) {
        fs::write(path, block.repeat(REPEATS))?;
        File::open(path)?.sync_all()?;
    }
    fs::write(problem.join("data/secret/1.in"), &blocks[1])?;
    fs::write(
        problem.join("data/secret/test_group.yaml"),
        format!("output_validator_args: {flags:?}\n"),
    )?;

    let theirs = || -> Result<f64> {
        let mut command = Command::new(&validator);
        command.args([&printed, &answer, &fixture.path("")]).args(flags);
        let began = Instant::now();
        let accepted = command.stdin(File::open(&printed)?).status()?.code() == Some(42);
        Ok(accepted.then(|| began.elapsed().as_secs_f64()).ok_or("it rejected the output")?)
    };
    let medians = compare(3, || Ok((seconds(&mut fixture.judge(&problem, "repeat"))?, theirs()?)))?;
    Ok(Figure::faster(what, "problemtools", medians, "at least 5×", 5.0))
}

/// It comes with `pip install problemtools`.
fn their_validator() -> Result<PathBuf> {
    let ask = "import importlib.resources as r; print(r.files('problemtools'))";
    let package = output(Command::new("python3").args(["-c", ask]));
    let package = package.map_err(|_| "python3 cannot import problemtools")?;
    Ok(PathBuf::from(package.trim()).join("support/default_validator"))
}
