//! Taking a student's work in. What is refused here is not stored, and so costs no attempt.

use assize_course::{Progress, Rules, Stage};
use assize_judge::Submission;
use assize_model::{Definition, Execution, Framework, Upload};
use assize_store::{Coursework, NewSubmission, Scope};
use axum::http::StatusCode;

use super::Visit;
use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

const MOST_NAMED: usize = 8;

impl Visit {
    pub fn check_may_submit(&self, progress: &Progress<'_>) -> Result<()> {
        let refusal = match (progress.stage(), progress.attempts_left()) {
            _ if self.is_trying() => return Ok(()),
            (Stage::Closed, _) => "this assignment is closed",
            (_, Some(0)) if progress.partners.is_empty() => "you have no attempt left",
            (_, Some(0)) => "your team has no attempt left",
            _ => return Ok(()),
        };
        Err(Fault::new(StatusCode::FORBIDDEN, refusal))
    }
}

impl Server {
    /// Returns its id once it is safely stored. Its time is the visit's, which began when all of it had come.
    pub(crate) async fn hand_in_work(
        &self,
        caller: &Caller,
        visit: &Visit,
        key: &str,
        upload: Upload,
        client_key: Option<&str>,
    ) -> Result<i64> {
        let assignment = visit.assignment(key)?;
        let scope = Scope { assignment: Some(assignment.id), account: Some(caller.id) };
        let ledger = self.store.ledger(visit.course.id, scope).await?;
        let progress = ledger.progress(assignment, caller.id, visit.now);
        let partners = if visit.is_trying() { &[] } else { &progress.partners[..] };
        let authors = [&[caller.id], partners].concat();
        let limit = progress.limit().filter(|_| !visit.is_trying());
        let counted = limit.map(|_| progress.team().map(|one| one.attempts.len()).sum());
        let new = NewSubmission {
            coursework: Some(Coursework { assignment: assignment.id, authors: &authors, counted }),
            created_at: visit.now.as_millisecond(),
            ..caller.practice(key, &upload, client_key)
        };
        // A form that is sent twice must not be told that its first sending has used the last attempt.
        if let Some(id) = self.store.repeated(new).await? {
            return Ok(id);
        }
        visit.check_may_submit(&progress)?;
        let target = self.assignment_target(assignment).await?;
        let problem = &target.problem.definition;
        let read = tokio::task::block_in_place(|| {
            Submission::of_upload(&upload, &self.languages, problem)
        });
        check_files(&assignment.rules, problem, &upload, read.as_ref().ok())?;
        self.hand_in(caller, &target, new).await
    }
}

/// Zipping a folder puts it around the files. They are taken out of it if that is where those wanted are, and all others.
pub(crate) fn unwrap(upload: &mut Upload, wanted: &[String]) {
    let is_hidden = |path: &str| path.split('/').any(|part| part.starts_with('.'));
    let has_all = |folder: &&str| {
        (folder.is_empty() || folder.ends_with('/'))
            && upload.files.keys().all(|path| path.starts_with(folder) || is_hidden(path))
            && wanted.iter().all(|name| upload.files.contains_key(&format!("{folder}{name}")))
    };
    let folders = upload.files.keys().filter_map(|path| path.strip_suffix(wanted.first()?));
    if let Some(folder) =
        folders.filter(has_all).min_by_key(|folder| folder.len()).map(str::to_owned)
    {
        let inner = |(path, contents): (String, _)| {
            Some((path.strip_prefix(&folder)?.to_owned(), contents))
        };
        upload.files = std::mem::take(&mut upload.files).into_iter().filter_map(inner).collect();
    }
}

/// What has to be handed in: the teacher's list, or else what the tests import.
pub(crate) fn wanted_files(rules: &Rules, problem: &Definition) -> Vec<String> {
    match &problem.execution {
        Execution::Suite(suite) if rules.files.is_empty() => match &suite.framework {
            Framework::Pytest { modules, .. } => {
                modules.iter().map(|module| format!("{}.py", module.replace('.', "/"))).collect()
            }
            _ => Vec::new(),
        },
        _ => rules.files.clone(),
    }
}

/// `read` has the files where the tests will find them, if it could be read at all.
fn check_files(
    rules: &Rules,
    problem: &Definition,
    upload: &Upload,
    read: Option<&Submission>,
) -> Result<()> {
    let placed = read.map(Submission::paths).unwrap_or_default();
    let has = |name: &str| upload.files.contains_key(name) || placed.contains(&name);
    let is_there = |name: &String| {
        let package = name.strip_suffix(".py").map(|module| format!("{module}/"));
        has(name)
            || package.is_some_and(|folder| placed.iter().any(|path| path.starts_with(&folder)))
    };
    let mut missing = wanted_files(rules, problem);
    missing.retain(|name| !is_there(name));
    let lack = match &problem.execution {
        _ if !missing.is_empty() => list(missing.iter()),
        Execution::Function(function) if !mentions(upload, &function.signatures[0].name) => {
            format!("source code that defines {}", function.signatures[0].name)
        }
        _ => return Ok(()),
    };
    let is_archive = |path: &String| {
        [".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"]
            .iter()
            .any(|end| path.to_lowercase().ends_with(end))
    };
    let advice = match upload.files.keys().any(is_archive) {
        true => "Choose the files themselves, or one zip with no archive in it. ",
        false => "",
    };
    let sent = list(upload.files.keys());
    Err(Fault::invalid(
        "files",
        format_args!("this needs {lack}, and you sent {sent}. {advice}No attempt was used"),
    ))
}

/// Languages differ in how they spell a name of several words.
fn mentions(upload: &Upload, name: &str) -> bool {
    let plain = |text: &[u8]| {
        String::from_utf8_lossy(&assize_model::decode_text(text)).to_lowercase().replace('_', "")
    };
    upload.files.values().any(|text| plain(text).contains(&plain(name.as_bytes())))
}

fn list<'a>(paths: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = paths.len().saturating_sub(MOST_NAMED);
    let named = Vec::from_iter(paths.take(MOST_NAMED).map(|path| format!("{path:.80}"))).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
