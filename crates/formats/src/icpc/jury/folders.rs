//! What the name of its folder says about a submission.

use assize_model::Verdict::{AC, CE, MLE, OLE, RTE, TLE, WA};
use assize_model::{Demand, Expectation, Scope, Verdict};

use crate::icpc::metadata::Version;

/// Every verdict that a test can have, as juries know them.
pub(super) const ANY: &[Verdict] = &[AC, WA, TLE, RTE];

/// The verdicts that format 2025-09 permits on every test, and requires on one.
pub(super) fn permitted_and_required(
    folder: &str,
) -> Option<(&'static [Verdict], &'static [Verdict])> {
    Some(match folder {
        "accepted" => (&[AC], ANY),
        "rejected" => (ANY, &[WA, TLE, RTE]),
        "wrong_answer" => (&[AC, WA], &[WA]),
        "time_limit_exceeded" => (&[AC, TLE], &[TLE]),
        "run_time_error" => (&[AC, RTE], &[RTE]),
        "brute_force" => (&[AC, RTE, TLE], &[RTE, TLE]),
        _ => return None,
    })
}

/// Adds the demands, and the bounds on time that they imply.
pub(super) fn demand(
    expectation: &mut Expectation,
    scope: &Scope,
    permitted: &[Verdict],
    required: &[Verdict],
    times: bool,
) {
    let is_any = |verdicts: &[Verdict]| ANY.iter().all(|verdict| verdicts.contains(verdict));
    expectation
        .demands
        .extend((!is_any(permitted)).then(|| Demand::Permitted(scope.clone(), permitted.to_vec())));
    expectation
        .demands
        .extend((!is_any(required)).then(|| Demand::Required(scope.clone(), required.to_vec())));
    expectation.fast_on.extend((times && !permitted.contains(&TLE)).then(|| scope.clone()));
    expectation.slow_on.extend((times && required == [TLE]).then(|| scope.clone()));
}

pub(super) fn expectation(folder: &str, version: Version) -> Expectation {
    let (folder, mut expectation) =
        (folder.to_ascii_lowercase().replace('-', "_"), Expectation::default());
    match (folder.as_str(), version) {
        // Here a submission is labelled by its first failure, whatever it would do on later tests.
        ("wrong_answer", Version::Legacy | Version::Draft) | ("no_output", _) => {
            return Expectation::verdict(&[WA]);
        }
        ("run_time_error", Version::Legacy | Version::Draft) => {
            demand(&mut expectation, &Scope::All, ANY, &[RTE], true)
        }
        ("time_limit_exceeded", Version::Legacy | Version::Draft) => {
            expectation = Expectation::verdict(&[TLE, WA]);
            demand(&mut expectation, &Scope::All, ANY, &[TLE], true);
        }
        ("partially_accepted", Version::Legacy) => {
            expectation.demands = vec![Demand::Verdict(vec![AC]), Demand::PartialScore]
        }
        ("partially_accepted", _) => expectation.demands.push(Demand::PartialScore),
        ("compiler_error" | "compile_error", _) => return Expectation::verdict(&[CE]),
        ("check_manually", _) => return Expectation::verdict(&[AC, WA, TLE, RTE, CE]),
        ("memory_limit" | "memory_limit_exceeded", _) => return Expectation::verdict(&[MLE]),
        ("output_limit" | "output_limit_exceeded", _) => return Expectation::verdict(&[OLE]),
        (other, _) => {
            let (permitted, required) = permitted_and_required(other).unwrap_or((ANY, ANY));
            demand(&mut expectation, &Scope::All, permitted, required, true);
        }
    }
    expectation
}
