//! Function problems, suites, and what students and staff are told of them.

mod bridge;
mod cheating;
mod class;
mod dialects;
mod functions;
mod results;
mod unprotected;

use crate::lab::{Lab, Ran};

/// A function problem. `rest` follows its signature.
fn function(signature: &str, rest: &str) -> Lab {
    let lab = Lab::new();
    lab.write("problem/assize.toml", format!("[function]\nsignature = {signature:?}\n{rest}\n"));
    lab
}

/// A pytest suite for the module `work`. `rest` follows its keys.
fn suite(reference: &str, tests: &str, rest: &str) -> Lab {
    let (lab, head) = (Lab::new(), "reference = 'reference'\n[suite]\nframework = 'pytest'");
    let toml = format!("{head}\nfiles = ['tests']\nmodules = ['work']\n{rest}\n");
    lab.add(&[
        ("assize.toml", &toml),
        ("reference/work.py", reference),
        ("tests/test_work.py", tests),
    ]);
    lab
}

impl Ran {
    /// Every test's verdict, with spaces between.
    #[track_caller]
    fn verdicts(&self) -> String {
        let tests = self.json["tests"].as_array().unwrap_or_else(|| panic!("{self:#?}"));
        Vec::from_iter(tests.iter().map(|test| test["verdict"].as_str().unwrap_or("-"))).join(" ")
    }

    #[track_caller]
    fn has_verdicts(&self, verdicts: &str) -> &Self {
        assert_eq!(self.verdicts(), verdicts, "{}", self.stdout);
        self
    }

    fn message(&self, test: usize) -> &serde_json::Value {
        &self.json["tests"][test]["message"]
    }
}
