//! Packages whose settings have been damaged at random. Each is refused, or makes sense.
//!
//! `ASSIZE_FUZZ_CASES` makes this a longer search, from a new seed.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{
    Check, Examiner, Extent, Grade, Judgement, Outcome, Package, Test, TestResult, Verdict,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

type Settings = &'static [(&'static str, &'static str)];

const LEGACY: Settings = &[
    (
        "problem.yaml",
        "type: scoring\nvalidation: custom score\ngrading: { objective: min }\nlimits: { time_multiplier: 2.5 , memory: 64 }",
    ),
    ("data/testdata.yaml", "on_reject: continue\nrange: 0 inf\ngrader_flags: ignore_sample"),
    (
        "data/secret/a/testdata.yaml",
        "accept_score: 30\ngrader_flags: min always_accept\noutput_validator_flags: { name: v , flags: x }",
    ),
    (
        "data/secret/b/testdata.yaml",
        "grading: custom\nreject_score: -1\ninput_validator_flags: n=1",
    ),
    ("domjudge-problem.ini", "name = 'A'\ntimelimit = 1"),
    (
        "submissions/accepted/a.py",
        "# @EXPECTED_RESULTS@: CORRECT , TIMELIMIT\n# @EXPECTED_SCORE@: 3",
    ),
];
const CURRENT: Settings = &[
    (
        "problem.yaml",
        "problem_format_version: 2025-09\ntype: [ scoring , multi-pass ]\nconstants: { n: { value: 40 } , m: x }\nlimits: { validation_passes: 3 }",
    ),
    ("data/secret/test_group.yaml", "max_score: 100\nscore_aggregation: sum"),
    ("data/secret/a/test_group.yaml", "max_score: {{n}}\nrequire_pass: sample\nargs: [ 1 ]"),
    (
        "data/secret/b/test_group.yaml",
        "scoring: { score: 5 , aggregation: min }\nrequire_pass: [ secret/a ]",
    ),
    (
        "submissions/submissions.yaml",
        "accepted: { permitted: [ AC , WA ] , score: [ 1 , 2 ] }\n'*/{a,b}.py': { secret/a: { score: 4 , use_for_time_limit: upper } }",
    ),
];
const POLYGON: Settings = &[(
    "problem.xml",
    r#"<problem> <judging input-file="" output-file="o" > <testset name="tests" > <time-limit>1000</time-limit>
    <memory-limit>1048576</memory-limit> <input-path-pattern>%d.in</input-path-pattern> <answer-path-pattern>%01d.out</answer-path-pattern>
    <tests> <test group="a" points="1" /> <test group="b" points="2" /> <test cmd="v 1" /> </tests>
    <groups> <group name="a" points-policy="complete-group" > <dependencies> <dependency group="b" /> </dependencies> </group> </groups>
    </testset> </judging> <files> <executables> <executable> <source path="v.py" /> </executable> </executables> </files>
    <assets> <checker> <source path="v.py" /> </checker> <solutions> <solution tag="main" > <source path="v.py" /> </solution> </solutions> </assets> </problem>"#,
)];
const DMOJ_LISTED: Settings = &[
    (
        "init.yml",
        "points: 2\ngenerator: { source: v.py , time_limit: 1 }\ntest_cases:\n- { in: 1.in , out: 1.out , points: 0 , checker: { name: floats , args: { precision: 3 } } }\n- batched: [ { generator_args: [ 1 ] , checker: v.py } ]\n- { batched: [ { in: 2.in , checker: { name: bridged , args: { files: v.py , args_format_string: 'a {input_file}' } } } ] , dependencies: [ 1 ] }",
    ),
    ("tests/a/test.yml", "source: test.yml\ntime: 1\nmemory: 64\ncases: [ AC , SC ]\nscore: 1"),
];
const DMOJ_MATCHED: Settings = &[(
    "init.yml",
    "test_cases: { input_format: '(?P<case>\\d+).in' , case_points: [ 1 , 2 ] }\nsymlinks: { a: /dev/stdin }",
)];
const ALL: &[Settings] = &[LEGACY, CURRENT, POLYGON, DMOJ_LISTED, DMOJ_MATCHED];

const ODD_WORDS: &[&str] = &[
    "",
    "0",
    "-1",
    "1e308",
    "1e-308",
    ".nan",
    "-.inf",
    "18446744073709551615",
    "~",
    "yes",
    "[",
    "]",
    "{",
    "}",
    "[]",
    "{}",
    "\n",
    "\"",
    "é",
    "\0",
    "../..",
    "/etc",
    "%999d",
    "&a",
    "*a",
    "{{n}}",
    "unbounded",
    "secret",
    "secret/b",
    "pass-fail",
    "avg",
    "points=\"NaN\"",
    "group=\"a\"",
    "<test/>",
];

fn read(settings: &[(&str, String)]) -> Option<Package> {
    let folder = tempfile::tempdir().unwrap();
    let (root, scratch) = (folder.path().join("problem"), folder.path().join("scratch"));
    let tests = ["sample/1", "secret/a/1", "secret/a/2", "secret/b/1"]
        .map(|test| ["in", "ans"].map(|end| format!("data/{test}.{end}")));
    let others: Vec<_> = match settings[0].0 {
        "problem.yaml" => tests
            .iter()
            .flatten()
            .map(String::as_str)
            .chain(["output_validators/v.py", "graders/g.py", "submissions/accepted/a.py"])
            .collect(),
        _ => vec!["1.in", "1.out", "2.in", "2.out", "v.py"],
    };
    for (name, text) in others
        .into_iter()
        .map(|name| (name, ""))
        .chain(settings.iter().map(|(name, text)| (*name, &**text)))
    {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    fs::create_dir(&scratch).unwrap();
    assize_formats::read_package(&root, &scratch).ok().map(|loaded| loaded.package)
}

/// Gives each test the verdict at its number.
struct Scripted(Vec<Verdict>);

impl Examiner for Scripted {
    type Error = ();

    fn outcome(&mut self, number: usize) -> Result<Arc<Outcome>, ()> {
        Ok(Outcome::without_run(self.0[number % self.0.len()], String::new()).into())
    }

    fn grade(&mut self, _: &[String], members: &[Grade]) -> Result<Result<Grade, String>, ()> {
        Ok(members.last().copied().ok_or(String::new()))
    }

    fn tested(&mut self, _: &Test, _: &TestResult) {}
}

fn check_makes_sense(Package { definition, jury, pending, .. }: &Package, verdicts: Vec<Verdict>) {
    let (root, mut examiner) = (&definition.root, Scripted(verdicts));
    assert!(
        !root.tests().is_empty()
            && pending.generations.iter().all(|one| one.generator < pending.generators.len())
    );
    for test in root.tests() {
        if let Check::Validators(calls) = &test.setup.check {
            assert!(
                !calls.is_empty()
                    && calls.iter().all(|call| call.validator < definition.validators.len())
            );
        }
    }
    let [needed, all] = [Extent::Needed, Extent::All].map(|extent| {
        Judgement::unbuilt(root, None, Duration::ZERO, String::new())
            .tally(root, extent, &mut examiner)
            .unwrap()
    });
    assert_eq!((needed.verdict, needed.score), (all.verdict, all.score));
    assert!(all.score.is_finite() && !all.tests.contains(&None));
    for submission in &jury.submissions {
        submission.expectation.miss(&needed, root);
    }
}

fn config() -> ProptestConfig {
    let cases = std::env::var("ASSIZE_FUZZ_CASES").ok().map(|cases| cases.parse().unwrap());
    let rng_seed = cases.map_or(RngSeed::Fixed(4), |_| RngSeed::Random);
    ProptestConfig {
        cases: cases.unwrap_or(2000),
        rng_seed,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[test]
fn undamaged_they_all_open() {
    for settings in ALL {
        let whole: Vec<_> = settings.iter().map(|&(name, text)| (name, text.to_owned())).collect();
        assert!(read(&whole).is_some(), "{settings:?}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_they_are_refused_or_make_sense(
        settings in select(ALL),
        damage in prop::collection::vec((any::<(Index, Index, Index)>(), prop::option::of(select(ODD_WORDS))), 0..3),
        verdicts in prop::collection::vec(select(&[Verdict::AC, Verdict::AC, Verdict::WA, Verdict::TLE, Verdict::JE][..]), 4),
    ) {
        let mut files: Vec<_> = settings.iter().map(|&(name, text)| (name, Vec::from_iter(text.split(' ')))).collect();
        for ((file, word, other), odd) in damage {
            let words = &mut file.get_mut(&mut files).1;
            *word.get_mut(words) = odd.unwrap_or(*other.get(words));
        }
        if let Some(package) = read(&Vec::from_iter(files.into_iter().map(|(name, words)| (name, words.join(" "))))) {
            check_makes_sense(&package, verdicts);
        }
    }
}
