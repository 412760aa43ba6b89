//! Suites for pytest, across the bridge or in one process with the submission.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assize_model::{Framework, Suite};
use assize_sandbox::Policy;
use serde_json::json;

use super::{Candidate, OURS, Round, harness, runner};
use crate::Sources;
use crate::bench::Bench;
use crate::error::Result;
use crate::executable::Executable;
use crate::execute::Attempt;
use crate::libraries::{Libraries, find};

/// The habit of running other programs, which the submission's side then may do.
const SUBPROCESS: &str = "subprocess";
const TASKS_WITH_SUBPROCESSES: u32 = 32;

type Contents = BTreeMap<String, Vec<u8>>;

impl Bench<'_> {
    /// Returns the tests' side, if there is a bridge. No file of the submission's is in that, and no test
    /// is in `sources`.
    pub(super) fn join_pytest(
        &self,
        suite: &Suite,
        sources: &mut Sources,
        tests: Contents,
        data: Contents,
    ) -> Result<Option<Executable>> {
        // A syntax error in a file that nothing imports does no harm.
        sources.compiled.retain(|name| suite.layout.contains(name));
        sources.harness.files =
            sources.files.extract_if(.., |name, _| !sources.compiled.contains(name)).collect();
        let bridged = suite.is_bridged();
        let mut tester = Sources {
            libraries: sources.libraries.clone(),
            ..Sources::empty("the tests", &sources.language)
        };
        let put = |sources: &mut Sources, folder: &str, files: &Contents| {
            files.iter().for_each(|(name, text)| {
                sources.put_beside(&format!("{folder}{name}"), text.clone())
            });
        };
        let equip = |sources: &mut Sources, start: &str| {
            put(sources, "", &data);
            for (name, text) in harness("python") {
                sources.put_beside(&format!("{OURS}/{name}"), text);
            }
            sources.harness.start = Some(format!("{OURS}/{start}"));
        };
        if bridged {
            equip(sources, "serve.py");
        }
        let testing = if bridged { &mut tester } else { sources };
        equip(testing, "run_tests.py");
        put(testing, &format!("{OURS}/suite/"), &tests);
        add_pytest(testing)?;
        Ok(if bridged { self.build(&tester)?.executable } else { None })
    }
}

/// Adds the first folder that has pytest, unless the interpreter or the environment has it.
fn add_pytest(sources: &mut Sources) -> Result<()> {
    let toolchain = sources.toolchain()?;
    let prefix = PathBuf::from(toolchain.variables.get("prefix").unwrap_or("/usr"));
    let version: Vec<_> = toolchain.version().unwrap_or_default().split('.').take(2).collect();
    let (lib, variable) = (format!("lib/python{}", version.join(".")), |name| {
        std::env::var_os(name).map(PathBuf::from)
    });
    let has_it = |folder: &PathBuf| !find(folder, "pytest/__init__.py").is_empty();
    let Libraries { folders, packages, .. } = &mut sources.libraries;
    if !packages.iter().chain([&prefix.join(&lib).join("site-packages")]).any(has_it) {
        let homes = [variable("VIRTUAL_ENV"), variable("HOME").map(|home| home.join(".local"))];
        let homes = homes.into_iter().flatten().map(|home| home.join(&lib).join("site-packages"));
        let system = [
            prefix.join("local").join(&lib).join("dist-packages"),
            "/usr/lib/python3/dist-packages".into(),
        ];
        let found = homes.chain(system).find(has_it);
        folders.extend(found.clone());
        packages.extend(found);
    }
    Ok(())
}

impl Candidate {
    pub(super) fn run_pytest(&self, attempt: &Attempt<'_>, ids: Option<&[&str]>) -> Result<Round> {
        let Framework::Pytest { modules, trusts_equality, .. } = &self.suite.framework else {
            return Ok(Round::default());
        };
        let habits = ids.map(|_| &self.suite.habits);
        let plan = json!({
            "tests": ids,
            "modules": modules,
            "submitted": self.submitted,
            "bridged": self.tester.is_some(),
            "trusts_equality": trusts_equality,
            "habits": habits,
            "output_limit": attempt.limits.output,
        });
        let mut policy = attempt.policy();
        if habits.is_none_or(|habits| habits.words.contains(SUBPROCESS)) || self.tester.is_none() {
            policy = with_subprocesses(policy, attempt);
        }
        runner::run(attempt, policy, plan.to_string().as_bytes(), self.tester.as_ref())
    }
}

/// A problem's own limit on processes stands.
fn with_subprocesses(policy: Policy, attempt: &Attempt<'_>) -> Policy {
    let most = attempt.bench.engine.most_processes().min(TASKS_WITH_SUBPROCESSES);
    match attempt.bench.permit.permissions.processes {
        None if most > 1 => ["/bin", "/usr/bin"]
            .into_iter()
            .fold(policy, Policy::read)
            .child_programs(true)
            .tasks(most),
        _ => policy,
    }
}
