//! The example problems pass their own checks.

use crate::lab::{Lab, examples};

#[test]
fn every_example_has_right_and_wrong_submissions_that_are_judged_so() {
    let ran = Lab::new().assize(&["verify", "--json", examples().to_str().unwrap()]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let problems = ran.json["problems"].as_array().unwrap();
    assert_eq!(
        problems.len(),
        examples().read_dir().unwrap().flatten().filter(|entry| entry.path().is_dir()).count()
    );
    for problem in problems {
        let submissions = problem["submissions"].as_array().unwrap();
        let count = |verdict| submissions.iter().filter(|one| one["verdict"] == verdict).count();
        assert!(
            count("AC") > 0 && count("WA") > 0 && submissions.iter().any(|one| one["ok"] == true),
            "{problem}"
        );
    }
}
