//! A problem as staff see it: its limits, what is odd about it, and its jury's submissions by its tests.

use std::sync::Arc;

use askama::Template;
use assize_course::Rank;
use assize_formats::{figures, grid};
use assize_model::{Bytes, Diagnostic, Verification};
use assize_statement::Statement;
use assize_store::{Problem, ProblemChange, Version};
use axum::body::Body;
use axum::response::Response;
use tokio_util::io::ReaderStream;

use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::pages::page::download;
use crate::pages::{Page, widgets};
use crate::problems::{self, Draft};

#[derive(Template)]
#[template(path = "problem/manage.html")]
struct Manage<'a> {
    page: &'a Page,
    problem: Problem,
    /// Ready or not.
    latest: Version,
    /// The version that submissions get.
    current: Option<(Version, Arc<assize_model::Problem>)>,
    statement: Arc<Statement>,
    warnings: Vec<Diagnostic>,
    verification: Option<Verification>,
    is_verifying: bool,
}

async fn problem(page: &Page) -> Result<Problem> {
    if page.visit.is_none() {
        return page.app.problem(page.caller.as_ref(), page.params.text("problem")).await;
    }
    page.app
        .store
        .course_problem(page.assignment()?.problem)
        .await?
        .ok_or(Fault::missing("problem"))
}

/// What its readers call it. A course's own id for it is random.
fn name<'a>(page: &'a Page, problem: &'a Problem) -> &'a str {
    page.assignment().map_or(&problem.slug, |assignment| &assignment.key)
}

pub async fn show(page: &Page) -> Result<Response> {
    let (app, problem) = (&page.app, problem(page).await?);
    let latest = app
        .store
        .numbered_version(problem.id, problem.last_number)
        .await?
        .ok_or(Fault::missing("problem"))?;
    if page.query.has("download") {
        let zip =
            Body::from_stream(ReaderStream::new(app.store.blobs.stream(latest.package).await?));
        return Ok(download(&format!("{}.zip", name(page, &problem)), "application/zip", zip));
    }
    let current = match problem.version_id {
        Some(_) => app
            .target_at(problem.version_id, Vec::new())
            .await
            .map(|target| Some((target.version, target.problem)))?,
        None => None,
    };
    let shown = problem.version_id.unwrap_or(latest.id);
    let (is_verifying, (warnings, verification)) =
        (app.store.is_verifying(shown).await?, app.store.findings(shown).await?);
    let (statement, title) = (app.statement(&latest).await?, latest.name.clone());
    page.show(
        &title,
        &Manage { page, problem, latest, current, statement, warnings, verification, is_verifying },
    )
}

pub async fn act(page: &Page) -> Result<Response> {
    let (Page { app, posted, .. }, problem) = (page, problem(page).await?);
    page.visit.iter().try_for_each(|visit| visit.check_rank(Rank::Teacher))?;
    let slug = name(page, &problem);
    match posted.action() {
        "settings" => change(page, &problem).await,
        "verify" => {
            app.store.verify(&app.target_at(problem.version_id, Vec::new()).await?.version).await?;
            page.done("")
        }
        "upload" => {
            let drafts: Vec<Draft> =
                page.drafts().await?.into_iter().map(|(_, draft)| draft).collect();
            let [draft] = &drafts[..] else {
                return Err(Fault::invalid(
                    "package",
                    "this has several problems: choose a zip of one",
                ));
            };
            let version = draft.add(&app.store, &problem.slug, None).await?;
            app.verify_once_ready(version.id);
            let (number, again) =
                (version.number, if page.visit.is_some() { "regraded" } else { "rejudged" });
            let rest = format!("Earlier submissions keep their results until they are {again}");
            page.noted(&format!("Uploaded version {number} of {slug}. {rest}")).await
        }
        "delete" if page.visit.is_none() => {
            app.store.delete_problem(problem.id).await?;
            page.note(&format!("Deleted the problem {slug}")).await?;
            page.go("/problems", &format!("Deleted {slug}."))
        }
        _ => Err(posted.unknown_action()),
    }
}

async fn change(page: &Page, problem: &Problem) -> Result<Response> {
    let (posted, old) =
        (&page.posted, page.app.target_at(problem.version_id, Vec::new()).await?.problem);
    let time =
        posted.number("time")?.map(|seconds| problems::time_limit("time", seconds)).transpose()?;
    let memory = posted.number("memory")?.map(|mib| {
        problems::memory_limit("memory", Bytes::scaled(mib, Bytes::mib(1)).unwrap_or_default())
    });
    let (time, memory) = (
        time.filter(|&time| time != old.time_limit),
        memory.transpose()?.filter(|&memory| memory != old.definition.limits.memory),
    );
    let switched = |name, old| Some(posted.has(name)).filter(|&new| new != old);
    let in_practice = |name, old| switched(name, old).filter(|_| page.visit.is_none());
    let change = ProblemChange {
        is_open: in_practice("open", problem.is_open),
        shows_verdict: in_practice("verdict", problem.shows_verdict),
        allows_untrusted: switched("untrusted", problem.allows_untrusted),
        time,
        memory,
    };
    page.app.store.change_problem(problem.id, change).await?;
    let either =
        |new: Option<bool>, on: &str, off: &str| Some(if new? { on } else { off }.to_owned());
    let changes = [
        time.map(|time| format!("time limit {}", figures::time(time))),
        memory.map(|memory| format!("memory limit {memory}")),
        either(change.is_open, "open for practice", "closed for practice"),
        either(
            change.shows_verdict,
            "hidden tests' verdicts told in practice",
            "hidden tests' verdicts not told in practice",
        ),
        either(change.allows_untrusted, "open to untrusted workers", "closed to untrusted workers"),
    ];
    match Vec::from_iter(changes.into_iter().flatten()).join(", ") {
        changes if changes.is_empty() => page.done("Nothing has changed."),
        changes => {
            page.noted(&format!("Changed the problem {}: {changes}", name(page, problem))).await
        }
    }
}

impl Manage<'_> {
    fn may_change(&self) -> bool {
        self.page.visit.as_ref().is_none_or(Visit::is_teacher)
    }

    fn is_preparing(&self) -> bool {
        self.latest.prepared.is_none() && self.latest.fault.is_none()
    }

    fn mebibytes(size: &Bytes) -> f64 {
        size.0 as f64 / Bytes::mib(1).0 as f64
    }
}
