//! What the jury can do to one submission, and what has been done to it.

use askama::Template;
use assize_formats::figures;
use assize_model::Verdict;
use assize_store::{Edit, JudgementRow, Rejudge, Submission};
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "submission/jury.html")]
pub(super) struct Panel<'a> {
    page: &'a Page,
    row: &'a Submission,
    history: Vec<JudgementRow>,
    verdicts: Options,
    is_ignored: bool,
}

impl<'a> Panel<'a> {
    pub async fn of(page: &'a Page, row: &'a Submission) -> Result<Option<Self>> {
        if !page.is_staff() {
            return Ok(None);
        }
        let seen =
            page.attendance.as_ref().and_then(|attendance| attendance.view().submission(row.id));
        let verdicts = Verdict::ALL.into_iter().filter(|&verdict| verdict != Verdict::JE);
        Ok(Some(Self {
            page,
            row,
            history: page.app.store.judgements(row.id).await?,
            verdicts: options(verdicts.map(|verdict| (verdict, verdict.title()))),
            is_ignored: seen.is_some_and(|seen| seen.is_ignored),
        }))
    }
}

pub async fn act(page: &Page) -> Result<Response> {
    let (_, row, posted) = (page.staff()?, super::submission(page).await?, &page.posted);
    let id = row.id;
    if row.contest.is_none() && posted.action() == "rejudge" {
        page.app.store.rejudge(Rejudge::Submission(id)).await?;
        return page.noted(&format!("Rejudged submission {id}")).await;
    }
    page.contest()?.check_is_not_final()?;
    let (deed, edit) = match posted.action() {
        "rejudge" => {
            return crate::pages::manage::rejudgings::start(
                page,
                vec![id],
                &format!("Submission {id}"),
            )
            .await;
        }
        "ignore" => (format!("Struck out submission {id}"), Edit::Ignore(id, true)),
        "count" => (format!("Had submission {id} count again"), Edit::Ignore(id, false)),
        "rule" => {
            let verdict: Verdict = posted
                .text("verdict")
                .parse()
                .map_err(|message| Fault::invalid("verdict", message))?;
            let (score, reason) = (score(page, &row, verdict).await?, posted.required("reason")?);
            let old = row.verdict.as_deref().unwrap_or("no verdict");
            (
                format!("Changed submission {id} from {old} to {verdict}: {reason}"),
                Edit::Rule(id, verdict, score),
            )
        }
        _ => return Err(posted.unknown_action()),
    };
    page.edit(&deed, vec![edit]).await?;
    page.done(&widgets::sentence(deed))
}

/// What was typed, or else all or nothing.
async fn score(page: &Page, row: &Submission, verdict: Verdict) -> Result<f64> {
    let problem =
        page.app.target_at(row.version_id.or(row.next_version_id), Vec::new()).await?.problem;
    let most =
        if problem.definition.scored { problem.definition.root.rule.max_score } else { Some(1.0) };
    match page.posted.number::<f64>("score")? {
        Some(score) if score.is_finite() && (0.0..=most.unwrap_or(score)).contains(&score) => {
            Ok(score)
        }
        Some(_) => Err(Fault::invalid(
            "score",
            format_args!(
                "it is from 0 to {}",
                most.map_or("any number".to_owned(), figures::score)
            ),
        )),
        None if verdict == Verdict::AC => {
            most.ok_or(Fault::invalid("score", "this problem has no full score, so give one"))
        }
        None => Ok(0.0),
    }
}
