//! The example problems' submissions get the verdicts that their folders name.

use std::fs;
use std::path::{Path, PathBuf};

use crate::lab::{Lab, examples};

fn inside(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn every_example_has_right_and_wrong_submissions_that_are_judged_so() {
    let lab = Lab::new();
    let problems: Vec<_> = inside(&examples()).into_iter().filter(|path| path.is_dir()).collect();
    assert!(!problems.is_empty());
    for problem in problems {
        let folders = inside(&problem.join("submissions"));
        assert!(folders.len() > 1 && problem.join("submissions/accepted").exists());
        for submission in folders.iter().flat_map(|folder| inside(folder)) {
            let verdict = match submission.parent().unwrap().file_name().unwrap().to_str().unwrap()
            {
                "accepted" => "AC",
                "wrong_answer" => "WA",
                "time_limit_exceeded" => "TLE",
                "run_time_error" => "RTE",
                other => panic!("{other} names no verdict"),
            };
            lab.assize(&[
                "judge",
                "--json",
                problem.to_str().unwrap(),
                submission.to_str().unwrap(),
            ])
            .gets(verdict);
        }
    }
}
