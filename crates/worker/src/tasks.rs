//! Each kind of job, in the engine's terms.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Seek, Write};
use std::sync::Mutex;

use assize_formats::Loaded;
use assize_judge::{Cancel, Event, Job, Submission};
use assize_model::{
    Diagnostic, Extent, Files, Group, Node, Problem, Ran, RunReport, Upload, Verdict, Verification,
    Viewer,
};
use assize_protocol::{BlobId, Edition, Prepared, Progress, Report, SourceError, Task};
use tempfile::TempDir;

use crate::heartbeat::Heartbeat;
use crate::{Worker, lock};

/// Why a job has ended early.
enum Early {
    Refused(Diagnostic),
    Failed(String),
}

type Result<T> = std::result::Result<T, Early>;

impl From<Diagnostic> for Early {
    fn from(fault: Diagnostic) -> Self {
        Self::Refused(fault)
    }
}

impl From<assize_judge::Error> for Early {
    fn from(error: assize_judge::Error) -> Self {
        match error {
            assize_judge::Error::Input(fault) => fault.into(),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<SourceError> for Early {
    fn from(error: SourceError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<io::Error> for Early {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Worker {
    pub(crate) fn perform(&self, task: &Task, cancel: &Cancel, heartbeat: &Heartbeat) -> Report {
        let report = match task {
            Task::Prepare(package) => self.prepare(*package, cancel),
            Task::Verify(package, edition) => self.verify(*package, edition, cancel),
            Task::Judge(edition, upload, extent) => {
                self.judge(edition, upload, *extent, cancel, heartbeat)
            }
            Task::Try(edition, upload) => self.try_out(edition, upload, cancel),
            Task::Run(request) => {
                self.engine.run(request, cancel).map(Report::Ran).map_err(Early::from)
            }
        };
        self.cache.shrink();
        report.unwrap_or_else(|early| match early {
            Early::Refused(fault) => Report::Refused(fault),
            Early::Failed(reason) => Report::Failed(reason),
        })
    }

    fn unpack(&self, package: BlobId) -> Result<(Loaded, TempDir)> {
        let (zip, scratch) = (self.cache.blob(package)?, self.workspace.folder("package")?);
        Ok((assize_formats::read_uploaded_package(&zip, scratch.path())?, scratch))
    }

    fn prepare(&self, package: BlobId, cancel: &Cancel) -> Result<Report> {
        let (Loaded { package, files, warnings, .. }, _scratch) = self.unpack(package)?;
        let warnings = Mutex::new(warnings);
        let events = &|event| {
            if let Event::Warning(warning) = event {
                lock(&warnings).push(warning);
            }
        };
        let job = Job { cancel, events };
        let problem = self.engine.prepare(package, &files, job)?;
        self.engine.check(&problem, &files, cancel)?;

        let (mut blobs, mut sent) = (BTreeMap::new(), HashSet::new());
        for file in problem.definition.file_ids() {
            let id = BlobId::of(files.open(file)?)?;
            if sent.insert(id) {
                self.source.upload(id, files.open(file)?)?;
            }
            blobs.insert(file, id);
        }
        let bytes = assize_protocol::encode(&Prepared { problem, files: blobs });
        let (id, mut file) =
            (BlobId::of(&bytes[..])?, tempfile::tempfile_in(self.workspace.path())?);
        file.write_all(&bytes).and_then(|()| file.rewind())?;
        self.source.upload(id, file)?;
        Ok(Report::Prepared(id, lock(&warnings).clone()))
    }

    fn verify(&self, package: BlobId, edition: &Edition, cancel: &Cancel) -> Result<Report> {
        let (Loaded { mut package, files, warnings, .. }, _scratch) = self.unpack(package)?;
        (package.timing.stated, package.definition.limits.memory) =
            (Some(edition.time_limit), edition.memory_limit);
        let found =
            self.engine.verify(&package, &files, Extent::Needed, Job { cancel, events: &drop })?;
        Ok(Report::Verified(Verification {
            warnings: [warnings, found.warnings].concat(),
            ..found
        }))
    }

    /// The hidden tests are taken out first, so that nothing in the report can depend on them.
    fn try_out(&self, edition: &Edition, upload: &Upload, cancel: &Cancel) -> Result<Report> {
        let (prepared, files) = self.cache.problem(edition.prepared)?;
        let mut problem = edition.apply(&prepared.problem).into_owned();
        let tests = Viewer::PARTICIPANT.tests(&problem.definition).into_iter().cloned();
        problem.definition.root = Group::new("", tests.map(Node::Test).collect());
        let submission =
            Submission::of_upload(upload, self.engine.languages(), &problem.definition)?;
        let job = Job { cancel, events: &drop };
        let judgement = self.engine.judge(&problem, &files, &submission, Extent::All, job)?;
        if judgement.verdict == Verdict::JE {
            let message = "its own programs failed on a visible test";
            return Err(Diagnostic::new("the problem", message, "tell the jury").into());
        }
        let runs = (judgement.verdict != Verdict::CE)
            .then(|| judgement.outcomes().map(|(_, outcome)| Ran::from(outcome)).collect());
        Ok(Report::Ran(RunReport { runs, compile_output: judgement.compile_output }))
    }

    fn judge(
        &self,
        edition: &Edition,
        upload: &Upload,
        extent: Extent,
        cancel: &Cancel,
        heartbeat: &Heartbeat,
    ) -> Result<Report> {
        let (prepared, files) = self.cache.problem(edition.prepared)?;
        let problem = edition.apply(&prepared.problem);
        let Problem { definition, .. } = &*problem;
        let submission = Submission::of_upload(upload, self.engine.languages(), definition)?;
        let numbers: HashMap<_, _> =
            definition.root.tests().into_iter().map(|test| &*test.name).zip(0..).collect();
        let events = &|event| {
            if let Event::Tested { name, result } = event {
                numbers
                    .get(&*name)
                    .into_iter()
                    .for_each(|&test| heartbeat.tell(Progress { test, result: result.clone() }));
            }
        };
        Ok(Report::Judged(self.engine.judge(
            &problem,
            &files,
            &submission,
            extent,
            Job { cancel, events },
        )?))
    }
}
