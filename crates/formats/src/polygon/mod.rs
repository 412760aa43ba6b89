//! Packages from Polygon, whose programs follow testlib.

mod cases;
mod groups;
mod xml;

use assize_model::Argument::{Answer, Input, Output};
use assize_model::Verdict::{AC, JE, MLE, RTE, TLE, WA};
use assize_model::{
    Bytes, Call, Check, Definition, Execution, Expectation, FileSet, InputValidator, Jury,
    JurySubmission, Limits, NamedFiles, Package, Program, Protocol, Seconds, Timing, Validator,
};

pub(crate) use self::cases::sample_names;
use crate::tree::{Entry, Tree};
use crate::{Result, named_files};

pub(crate) const NAME: &str = "problem.xml";
/// Polygon has no limit on output, and its answers can be large.
const OUTPUT_LIMIT: Bytes = Bytes::mib(256);

struct Reader<'a> {
    tree: &'a mut Tree,
    root: &'a Entry,
    file: &'a Entry,
    problem: &'a xml::Problem,
    /// What the package's own programs may include.
    headers: FileSet,
}

pub(crate) fn read(tree: &mut Tree, root: &Entry, file: &Entry) -> Result<Package> {
    let problem = &xml::read(file)?;
    let set = problem
        .judging
        .testset
        .iter()
        .find(|set| set.name == "tests")
        .filter(|set| !set.tests.all.is_empty());
    let set = set
        .ok_or_else(|| file.fault("this problem has no tests", "give it a testset named tests"))?;
    if let Some(count) = set.test_count.filter(|&count| count != set.tests.all.len()) {
        let message = format!("this says {count} tests, and {} are listed", set.tests.all.len());
        return Err(file.fault_at("<test-count", message, "make them agree"));
    }
    set.tests.all.iter().try_for_each(|_| tree.count_test(file))?;
    let mut reader = Reader { tree, root, file, problem, headers: FileSet::new() };
    reader.check_supported()?;
    reader.read_headers()?;

    let validators = reader.validators()?;
    let calls = (0..validators.len())
        .map(|validator| Call { validator, args: vec![Input, Output, Answer] });
    let (tests, pending) = reader.tests(set, Check::Validators(calls.collect()))?;
    let (root_group, scored) = groups::arrange(tests, set, file)?;

    let limits =
        Seconds::new(set.time_limit / 1000.0).zip(Bytes::scaled(set.memory_limit, Bytes(1)));
    let (Seconds(time), memory) = limits.ok_or_else(|| {
        file.fault_at(
            "-limit",
            "the tests lack a sensible time or memory limit",
            "give them in milliseconds and in bytes",
        )
    })?;
    let execution =
        if problem.assets.interactor.is_some() { Execution::Interactive } else { Execution::Batch };
    let named =
        |name: &String| (!["", "stdin", "stdout"].contains(&name.as_str())).then(|| name.clone());
    let files = NamedFiles {
        input: named(&problem.judging.input_file),
        output: named(&problem.judging.output_file),
    };
    let names = &problem.names.all;
    let name = names.iter().find(|name| name.key == "english").or(names.first());
    let definition = Definition {
        name: name.map_or(root.name.to_string(), |name| name.value.clone()),
        limits: Limits { memory, output: OUTPUT_LIMIT, ..Limits::default() },
        scored,
        validators,
        files: named_files::check(files, &execution, file)?,
        execution,
        root: root_group,
        ..Definition::default()
    };
    Ok(Package {
        definition,
        timing: Timing { stated: Some(time), ..Timing::CURRENT },
        pending,
        jury: reader.jury()?,
    })
}

impl Reader<'_> {
    fn check_supported(&self) -> Result<()> {
        let xml::Problem { judging, files, assets, properties, .. } = self.problem;
        let checker = assets.checker.as_ref().and_then(|checker| checker.kind.as_deref());
        let in_percent = |property: &xml::Property| {
            property.key.contains("as-percent") && property.value == "true"
        };
        let features = [
            (
                judging.run_count.is_some_and(|runs| runs > 1),
                "run-count",
                "Polygon problems that run a solution twice",
            ),
            (
                files.resources.all.iter().any(|file| file.for_types.is_some()),
                "for-types",
                "Polygon's graders, which are built with solutions",
            ),
            (assets.scorer.is_some(), "<scorer", "Polygon's scorers"),
            (
                checker.is_some_and(|kind| kind != "testlib"),
                "<checker",
                "Polygon checkers of another type than testlib",
            ),
            (
                properties.all.iter().any(in_percent),
                "as-percent",
                "checkers that give points in percent",
            ),
        ];
        features
            .iter()
            .find(|feature| feature.0)
            .map_or(Ok(()), |(_, word, feature)| Err(self.file.unsupported(word, feature)))
    }

    fn read_headers(&mut self) -> Result<()> {
        let is_header = |path: &&String| {
            [".h", ".hpp", ".pas"].iter().any(|extension| path.ends_with(extension))
        };
        for path in
            self.problem.files.resources.all.iter().map(|resource| &resource.path).filter(is_header)
        {
            if let Some(header) = self.tree.find(self.root, path)? {
                self.headers.extend(self.tree.file_set(&header)?);
            }
        }
        Ok(())
    }

    fn program(&mut self, source: &xml::Source) -> Result<Program> {
        let entry = self.tree.require(self.root, &source.path, self.file)?;
        let language = match source.language.as_str() {
            "python.2" | "python.pypy2" => Some("python2"),
            "python.3" => Some("python3"),
            other if other.starts_with("python.pypy3") => Some("pypy3"),
            other if other.starts_with("pas.") => Some("pascal"),
            _ => None,
        };
        Ok(Program { language: language.map(str::to_owned), ..self.tree.program(&entry)? })
    }

    /// A program with the headers that are in its language.
    fn tool(&mut self, source: &xml::Source) -> Result<Program> {
        let mut program = self.program(source)?;
        let is_pascal = program.language.as_deref() == Some("pascal");
        program.entry = program.files.keys().next().filter(|_| is_pascal).cloned();
        let headers = self.headers.iter().filter(|(name, _)| name.ends_with(".pas") == is_pascal);
        program.files.extend(headers.map(|(name, &id)| (name.clone(), id)));
        Ok(program)
    }

    /// The interactor, if there is one, and then the checker.
    fn validators(&mut self) -> Result<Vec<Validator>> {
        let assets = &self.problem.assets;
        if assets.checker.is_none() {
            return Err(self.file.fault(
                "this problem has no checker",
                "choose one in Polygon, and download the package again",
            ));
        }
        let validator = |asset: &xml::Asset| {
            Ok(Validator {
                program: self.tool(&asset.source)?,
                protocol: Protocol::Testlib,
                unbuffered: false,
            })
        };
        assets.interactor.iter().chain(&assets.checker).map(validator).collect()
    }

    fn jury(&mut self) -> Result<Jury> {
        let mut jury = Jury::default();
        for asset in &self.problem.assets.validators.all {
            let (name, program) = (asset.source.path.clone(), self.tool(&asset.source)?);
            jury.input_validators.push(InputValidator { name, program, accepts: 0 });
        }
        for asset in &self.problem.assets.solutions.all {
            let tag = asset.kind.as_deref().unwrap_or_default();
            let expectation = match tag {
                "do-not-run" => continue,
                "main" | "accepted" => Expectation::accepted(),
                "rejected" => Expectation::verdict(&[WA, TLE, RTE]),
                "wrong-answer" | "presentation-error" => Expectation::verdict(&[WA]),
                "time-limit-exceeded" => Expectation::verdict(&[TLE]),
                "time-limit-exceeded-or-accepted" => Expectation::verdict(&[TLE, AC]),
                "time-limit-exceeded-or-memory-limit-exceeded" => Expectation::verdict(&[TLE, MLE]),
                "memory-limit-exceeded" => Expectation::verdict(&[MLE]),
                "runtime-error" => Expectation::verdict(&[RTE]),
                "failed" => Expectation::verdict(&[JE, RTE]),
                _ => {
                    let message = format!("the tag {tag:?} is unknown, so any verdict will do");
                    self.tree.warn([self.file.fault_at(
                        &asset.source.path,
                        message,
                        "check its spelling",
                    )]);
                    Expectation::default()
                }
            };
            jury.reference = jury.reference.or((tag == "main").then_some(jury.submissions.len()));
            jury.submissions.push(JurySubmission::new(
                asset.source.path.clone(),
                self.program(&asset.source)?,
                expectation,
            ));
        }
        Ok(jury)
    }
}
