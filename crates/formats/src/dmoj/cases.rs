//! DMOJ's cases and batches, as tests and groups.

use std::sync::Arc;

use assize_model::{
    Aggregation, Bytes, Check, FileId, Generation, Group, Limits, Modes, Node, Resources, Rule,
    ScoreMode, Setup, Stop, Test, Worth, tidy,
};
use serde_json::json;

use super::Reader;
use super::config::{Config, Generator};
use crate::Result;
use crate::tree::full_name;
use crate::yaml::Scalar;

const GENERATED: Bytes = Bytes::mib(256);

impl Reader<'_> {
    /// A member that is worth nothing is a pretest, and nothing is run after it fails.
    pub(super) fn tests(&mut self, cases: &[Config]) -> Result<Group> {
        let (mut children, mut batches) = (Vec::new(), 0);
        for (case, number) in cases.iter().zip(1..) {
            let keys = self.keys(case, self.config)?;
            let Some(members) = &case.batched else {
                let points = self.points(&keys)?;
                children.push(Node::Test(self.test(number.to_string(), &keys, points, 0)?));
                continue;
            };
            batches += 1;
            children.push(
                self.batch(
                    batches,
                    members,
                    &keys,
                    case.dependencies.as_deref().unwrap_or_default(),
                )?
                .into(),
            );
        }
        if children.is_empty() {
            return Err(self.file.fault("this problem has no tests", "list them under test_cases"));
        }
        let max_score = Some(tidy(children.iter().filter_map(Node::max_score).sum()));
        let aggregation = Aggregation::BuiltIn(Modes { score: ScoreMode::Sum, ..Modes::default() });
        Ok(Group {
            name: String::new(),
            rule: Rule { aggregation, stop: Stop::AtFailedPretest, max_score, ..Rule::default() },
            children,
        })
    }

    fn keys(&mut self, case: &Config, outer: &Config) -> Result<Config> {
        self.check_keys(case)?;
        let is_overall = case.binary_data.is_some()
            || case.output_limit_length.is_some()
            || case.time_limit.is_some()
            || case.memory_limit.is_some();
        if is_overall
            || case.interactive.is_some()
            || case.signature_grader.is_some()
            || case.symlinks.is_some()
        {
            return Err(self
                .file
                .unsupported("test_cases", "limits, interactors or binary_data for single cases"));
        }
        Ok(case.within(outer))
    }

    fn points(&self, keys: &Config) -> Result<f64> {
        let points =
            Some(keys.points.map_or(1.0, |points| points.0)).filter(|&points| points >= 0.0);
        points.ok_or_else(|| {
            self.file.fault_at("points: -", "points cannot be negative", "correct them")
        })
    }

    fn batch(
        &mut self,
        number: usize,
        members: &[Config],
        keys: &Config,
        dependencies: &[usize],
    ) -> Result<Group> {
        let name_of = |number: &usize| format!("batch{number}");
        if let Some(other) = dependencies.iter().find(|other| !(1..number).contains(other)) {
            let message =
                format!("batch {number} depends on {other}, which is not an earlier batch");
            return Err(self.file.fault_at("dependencies", message, "number the batches from 1"));
        } else if members.is_empty() || members.iter().any(|member| member.batched.is_some()) {
            return Err(self.file.fault_at(
                "batched",
                format!("batch {number} is empty, or has a batch within it"),
                "give it cases",
            ));
        }
        let (name, points, mut children) = (name_of(&number), self.points(keys)?, Vec::new());
        for (member, place) in members.iter().zip(1..) {
            let keys = self.keys(member, keys)?;
            children.push(Node::Test(self.test(
                full_name(&name, &place.to_string()),
                &keys,
                points,
                number,
            )?));
        }
        let requires = dependencies.iter().map(name_of).collect();
        Ok(Group {
            name,
            rule: Rule { requires, ..Rule::scoring(ScoreMode::Min, Some(points)) },
            children,
        })
    }

    /// `batch` is 0 for a case on its own.
    fn test(&mut self, name: String, keys: &Config, points: f64, batch: usize) -> Result<Test> {
        self.tree.count_test(self.file)?;
        let (mut input, mut answer) = (self.data(&keys.input)?, self.data(&keys.out)?);
        if let Some(generator) =
            keys.generator.as_ref().filter(|_| input.is_none() || answer.is_none())
        {
            let args: Vec<_> =
                keys.generator_args.iter().flatten().map(|arg| arg.0.clone()).collect();
            if input.is_some() && (!args.is_empty() || keys.generator_in.is_some()) {
                let message =
                    format!("case {name} has both an input and the means to generate one");
                return Err(self.file.fault_at("generator_", message, "remove one of them"));
            }
            let (generator, stdin) =
                (self.generator(generator)?, self.data(&keys.generator_in)?.or(input));
            let [stdout, stderr] =
                [input, answer].map(|given| given.is_none().then(|| self.tree.files.reserve()));
            (input, answer) = (input.or(stdout), answer.or(stderr));
            self.pending.generations.push(Generation {
                test: name.clone(),
                generator,
                args,
                stdin,
                stdout,
                stderr,
            });
        }
        let input = match input.or(self.empty_file) {
            Some(input) => input,
            None => *self.empty_file.insert(self.tree.write(b"", self.file)?),
        };
        let worth = if points > 0.0 {
            Worth::Partial(points)
        } else {
            Worth::Fixed { accepted: 0.0, rejected: 0.0 }
        };
        let case = json!({
            "point_value": points,
            "case_position": self.position,
            "batch": batch,
            "problem_id": self.root.name,
            "binary_data": self.config.binary_data.is_some_and(|truth| truth.0),
        });
        self.position += 1;
        let setup =
            Arc::new(Setup { check: self.check(keys.checker.as_ref(), case)?, ..Setup::default() });
        if answer.is_none() && !matches!(setup.check, Check::Validators(_)) {
            self.tree.warn([self.file.fault(
                format!("case {name} has no `out`, so only empty output is right"),
                "name its answer",
            )]);
        }
        Ok(Test { worth, ..Test::new(name, input, answer, setup) })
    }

    fn data(&mut self, path: &Option<Scalar>) -> Result<Option<FileId>> {
        path.as_ref()
            .map(|path| self.require(&path.0).and_then(|file| self.tree.id(&file)))
            .transpose()
    }

    fn generator(&mut self, generator: &Generator) -> Result<usize> {
        let (program, (time, memory)) = match generator {
            Generator::Files(files) => (self.program(files.all(), None, None)?, (None, None)),
            Generator::Full { source, language, flags, time_limit, memory_limit } => (
                self.program(source.all(), language.as_deref(), flags.as_ref())?,
                self.limits(*time_limit, *memory_limit, self.file)?,
            ),
        };
        let usual = Limits::default().validation;
        let (time, memory) = (time.unwrap_or(usual.time), memory.unwrap_or(usual.memory));
        Ok(self.pending.generator((program, Resources { time, memory, output: GENERATED })))
    }
}
