//! Taking a submission in, and who may know what of it. Pages and APIs all come through here.

use std::sync::Arc;

use assize_model::{Bytes, Definition, Problem, Test, TestResult, Upload, Verdict, Viewer};
use assize_protocol::Progress;
use assize_store::{NewSubmission, Submission, Version};

use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

const LARGEST_UNZIPPED: Bytes = Bytes::mib(16);

/// The files in a zip that has been handed in.
pub(crate) fn unzip(zip: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    assize_formats::unzip_in_memory(zip, LARGEST_UNZIPPED)
        .map_err(|message| Fault::invalid("files", message))
}

/// These files, unless their paths could not be a submission's.
pub(crate) fn upload(
    files: Vec<(String, Vec<u8>)>,
    language: Option<String>,
    entry: Option<String>,
) -> Result<Upload> {
    let count = files.len();
    let files = files.into_iter().map(|(name, contents)| (name, contents.into())).collect();
    let upload = Upload { files, language, entry };
    if upload.files.len() < count {
        return Err(Fault::invalid("files", "two of these have the same name: send them in a zip"));
    }
    upload.check_paths().map(|()| upload).map_err(|message| Fault::invalid("files", message))
}

/// A problem that is ready, as somebody who may see it has come to it.
pub(crate) struct Target {
    pub version: Version,
    pub problem: Arc<Problem>,
    /// The ids of the languages that its contest or assignment allows. None means all.
    pub languages: Vec<String>,
    /// Whether a solution may be tried on its visible tests.
    pub offers_samples: bool,
}

impl Target {
    pub fn allows(&self, language: &str) -> bool {
        let has = |all: &Vec<String>| all.iter().any(|id| id == language);
        (self.languages.is_empty() || has(&self.languages))
            && self.problem.definition.languages.as_ref().is_none_or(has)
    }
}

impl Caller {
    /// The verdict and the score, as far as they may know them.
    pub fn result<'a>(&self, row: &'a Submission) -> (Option<&'a str>, Option<f64>) {
        match self.is_staff() || row.shows_verdict || row.is_whole == Some(true) {
            true => (row.verdict.as_deref(), row.score),
            false => (row.open_verdict.as_deref(), None),
        }
    }

    /// What they hand in for practice.
    pub fn practice<'a>(
        &self,
        problem: &'a str,
        upload: &'a Upload,
        client_key: Option<&'a str>,
    ) -> NewSubmission<'a> {
        NewSubmission {
            account_id: self.id,
            problem,
            client_key,
            upload,
            contest: None,
            coursework: None,
            created_at: assize_store::now(),
        }
    }
}

impl Server {
    /// The archive's problem of this id.
    pub(crate) async fn target(&self, caller: Option<&Caller>, id: &str) -> Result<Target> {
        self.target_at(self.problem(caller, id).await?.version_id, Vec::new()).await
    }

    pub(crate) async fn target_at(
        &self,
        version: Option<i64>,
        languages: Vec<String>,
    ) -> Result<Target> {
        version.ok_or(Fault::conflict("this problem has no version that is ready"))?;
        let version = self.version(version).await?;
        Ok(Target {
            problem: self.prepared(&version).await?,
            version,
            languages,
            offers_samples: true,
        })
    }

    /// Refuses what could not be judged, and returns its language's id if it is a program.
    pub(crate) async fn check_upload(
        &self,
        caller: &Caller,
        target: &Target,
        upload: &Upload,
    ) -> Result<Option<String>> {
        let read = tokio::task::block_in_place(|| {
            assize_judge::Submission::of_upload(upload, &self.languages, &target.problem.definition)
        });
        let read = read.map_err(|fault| {
            Fault::of_files(
                if fault.message.contains("language") { "language" } else { "files" },
                &fault,
            )
        })?;
        let language = read.sources().map(|sources| sources.language().id.clone());
        if let Some(id) = &language {
            if !target.languages.is_empty() && !target.languages.contains(id) {
                let allowed = target.languages.join(", ");
                return Err(Fault::invalid(
                    "language",
                    format_args!("only {allowed} may be used here, and not {id}"),
                ));
            }
            self.check_language(id, Some(target.version.id)).await?;
        }
        self.check_room(Some(caller), 1).await.map(|()| language)
    }

    /// Returns its id once it is safely stored.
    pub(crate) async fn hand_in(
        &self,
        caller: &Caller,
        target: &Target,
        new: NewSubmission<'_>,
    ) -> Result<i64> {
        let language = self.check_upload(caller, target, new.upload).await?;
        Ok(self.store.submit(new, &target.version, language.as_deref()).await?)
    }

    /// The tests that the viewer may see, each with its result if the judging that is going on has come that far.
    pub(crate) fn so_far<'a>(
        &self,
        viewer: Viewer,
        row: &Submission,
        problem: &'a Definition,
    ) -> Vec<(&'a Test, Option<TestResult>)> {
        let mut tests: Vec<_> = problem.root.tests().into_iter().map(|test| (test, None)).collect();
        for Progress { test, result } in
            self.live.since(row.id, row.lease.as_deref().unwrap_or_default(), 0)
        {
            if let Some((_, place)) = tests.get_mut(test) {
                // What a failed checker has said may quote the problem.
                *place = Some(result).filter(|result| {
                    viewer == Viewer::STAFF || result.outcome.verdict != Verdict::JE
                });
            }
        }
        tests.retain(|(test, _)| viewer.sees(test));
        tests
    }

    /// The one of this id, if it is the caller's own or their team's, or they are staff. A course's is found only there.
    pub(crate) async fn submission(&self, caller: &Caller, id: i64) -> Result<Submission> {
        let row = self.store.submission(id).await?.ok_or(Fault::missing("submission"))?;
        let is_theirs = match row.team_id {
            _ if row.assignment_id.is_some() => false,
            _ if caller.is_staff() || row.account_id == caller.id => true,
            Some(team) => self.store.is_member(caller.id, team).await?,
            None => false,
        };
        is_theirs.then_some(row).ok_or(Fault::missing("submission"))
    }
}
