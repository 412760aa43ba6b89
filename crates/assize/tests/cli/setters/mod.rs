//! The commands for those who make problems. None of this depends on the sandbox's backend.

mod answers;
mod verify;

use serde_json::Value;

use crate::lab::{Lab, Ran};

const SUM: &str = "print(sum(map(int, input().split())))";

impl Lab {
    fn verify(&self, flags: &[&str]) -> Ran {
        self.assize(&[&["verify", "--json", "problem"], flags].concat())
    }
}

impl Ran {
    fn problem(&self) -> &Value {
        &self.json["problems"][0]
    }

    /// Checks that there is a finding with all these words, and the exit status.
    #[track_caller]
    fn finds(&self, status: i32, severity: &str, words: &[&str]) {
        let is_it = |one: &Value| {
            one["severity"] == severity && words.iter().all(|word| one.to_string().contains(word))
        };
        assert!(
            self.problem()["diagnostics"].as_array().unwrap().iter().any(is_it),
            "{}",
            self.stdout
        );
        assert_eq!(
            (self.status, self.problem()["ok"] == true),
            (status, status == 0),
            "{}",
            self.stderr
        );
    }
}
