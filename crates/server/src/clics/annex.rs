//! What the Contest API tells of a contest beyond its snapshot. Each part is read when it is first asked for, and kept.

use std::collections::HashMap;
use std::sync::Arc;

use assize_clics::{Details, FileRef, Kind, Language, Run, Runs};
use assize_contest::{Audience, Judged, Seen};
use assize_model::{Judgement, Outcome};
use assize_protocol::api;
use assize_store::Placed;
use jiff::Timestamp;
use tokio::sync::Mutex;

use super::call::Call;
use crate::fault::Result;

#[derive(Debug, Default)]
pub(crate) struct Annex {
    statements: Mutex<Statements>,
    entry_points: Mutex<Gathered<HashMap<i64, String>>>,
    runs: Mutex<Gathered<Runs>>,
}

#[derive(Debug, Default)]
struct Statements {
    /// The problems that they were listed for.
    of: Arc<[Placed]>,
    files: HashMap<i64, Vec<FileRef>>,
}

/// What has been read from rows that never change.
#[derive(Debug, Default)]
struct Gathered<T> {
    /// Their ids, and when they were stored. After a restore, an id may be another row's.
    rows: HashMap<i64, Timestamp>,
    found: Arc<T>,
}

impl<T> Gathered<T> {
    fn lacks(&self, id: i64, time: Timestamp) -> bool {
        self.rows.get(&id) != Some(&time)
    }
}

impl Call {
    /// As much as objects of these kinds need.
    pub async fn details(&self, kinds: &[Kind]) -> Result<Details> {
        let (mut details, wants) = (self.outline(), |kind| kinds.contains(&kind));
        if wants(Kind::Languages) {
            let offered = self.app.offered_languages().await?;
            details.languages = offered.into_values().map(language).collect();
        }
        if wants(Kind::Problems) {
            details.statements = self.statements().await?;
        }
        if wants(Kind::Submissions) && self.attendance.audience != Audience::Public {
            details.entry_points = self.entry_points().await?;
        }
        if (wants(Kind::Judgements) || wants(Kind::Runs)) && self.attendance.is_jury() {
            details.runs = Some(self.runs().await?);
        }
        Ok(details)
    }

    /// Those that cost nothing.
    pub fn outline(&self) -> Details {
        let code_limit = Some(self.app.settings.body);
        Details { code_limit, runs: Some(Arc::default()), ..Details::default() }
    }

    async fn statements(&self) -> Result<HashMap<i64, Vec<FileRef>>> {
        let (problems, contest) =
            (&self.attendance.snapshot.problems, &self.attendance.contest().key);
        let mut kept = self.attendance.desk.annex.statements.lock().await;
        if Arc::ptr_eq(&kept.of, problems) {
            return Ok(kept.files.clone());
        }
        let mut files = HashMap::<_, Vec<_>>::new();
        for Placed { placement, slug, version } in
            problems.iter().filter(|one| one.version.is_some())
        {
            let statement = self.app.statement(&self.app.version(*version).await?).await?;
            for text in statement.texts.iter().filter(|text| text.pdf.is_some()) {
                files.entry(placement.problem).or_default().push(FileRef {
                    href: format!("contests/{contest}/problems/{slug}/statement/{}", text.language),
                    filename: format!("{slug}.{}.pdf", text.language),
                    mime: "application/pdf".into(),
                });
            }
        }
        *kept = Statements { of: Arc::clone(problems), files: files.clone() };
        Ok(files)
    }

    async fn entry_points(&self) -> Result<Arc<HashMap<i64, String>>> {
        let own = self.attendance.team().map(|team| team.id);
        let is_theirs = |seen: &Seen<'_>| self.attendance.is_jury() || seen.team == own;
        let mut kept = self.attendance.desk.annex.entry_points.lock().await;
        let theirs = self.attendance.view().submissions().filter(is_theirs);
        for seen in Vec::from_iter(theirs.filter(|seen| kept.lacks(seen.id, seen.time))) {
            let entry = self.app.store.upload(seen.id).await?.and_then(|upload| upload.entry);
            let found = Arc::make_mut(&mut kept.found);
            match entry {
                Some(entry) => found.insert(seen.id, entry),
                None => found.remove(&seen.id),
            };
            kept.rows.insert(seen.id, seen.time);
        }
        Ok(Arc::clone(&kept.found))
    }

    async fn runs(&self) -> Result<Arc<Runs>> {
        let mut kept = self.attendance.desk.annex.runs.lock().await;
        let all = self.attendance.view().submissions().filter_map(|seen| seen.judged);
        for &Judged { id, time, .. } in
            Vec::from_iter(all.filter(|one| kept.lacks(one.id, one.time)))
        {
            let judgement = self.app.store.judgement(id).await?;
            let runs = judgement.iter().flat_map(Judgement::outcomes).map(run).collect();
            Arc::make_mut(&mut kept.found).insert(id, runs);
            kept.rows.insert(id, time);
        }
        Ok(Arc::clone(&kept.found))
    }
}

fn run((index, outcome): (usize, &Outcome)) -> Run {
    Run { ordinal: index as u32 + 1, verdict: outcome.verdict, time: outcome.cpu_time }
}

/// None needs an entry point, as the engine finds it.
fn language(
    api::Language { id, name, version, extensions, build, run }: api::Language,
) -> Language {
    let words = |command: Option<String>| {
        let command = command.unwrap_or_default().replace("{sources}", "{files}");
        command.split_whitespace().map(str::to_owned).collect()
    };
    let (compiler, runner) = (words(build), words(run));
    Language { id, name, extensions, entry_point_name: None, compiler, runner, version }
}
