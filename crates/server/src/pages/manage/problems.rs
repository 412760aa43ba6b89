//! A contest's problems: their order, labels and colours, how ready each is, and adding more.

use askama::Template;
use assize_contest::{Problem, collate};
use assize_formats::figures;
use assize_model::Seconds;
use assize_store::{Edit, Listed, Placement};
use axum::response::Response;

use crate::contests::placement;
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::{Page, widgets};

const LONGEST_LABEL: usize = 8;

#[derive(Template)]
#[template(path = "manage/problems.html")]
struct Problems<'a> {
    page: &'a Page,
    /// Each with the classes and the words of its badges.
    lines: Vec<(&'a Problem, Vec<(&'static str, &'static str)>)>,
    /// The archive's others.
    others: Options,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, listing, mut lines) =
        (page.contest()?, page.app.store.listing(None).await?, Vec::new());
    for (problem, placed) in
        attendance.view().problems().iter().zip(attendance.snapshot.problems.iter())
    {
        lines.push((
            problem,
            states(page, listing.iter().find(|one| one.id == problem.id), placed.version).await?,
        ));
    }
    let others = listing.iter().filter(|one| attendance.view().problem(one.id).is_none());
    let others = options(others.map(|one| (&one.slug, format!("{} ({})", one.name, one.slug))));
    page.show("Problems", &Problems { page, lines, others })
}

async fn states(
    page: &Page,
    listed: Option<&Listed>,
    version: Option<i64>,
) -> Result<Vec<(&'static str, &'static str)>> {
    let (app, mut all) = (
        &page.app,
        Vec::from_iter(listed.filter(|one| one.has_failed).map(|_| ("bad", "Upload failed"))),
    );
    let Some(id) = version else {
        return Ok(if all.is_empty() { vec![("pending", "Preparing")] } else { all });
    };
    all.push(match (app.store.is_verifying(id).await?, app.store.findings(id).await?.1) {
        (true, _) => ("pending", "Verifying"),
        (_, None) => ("", "Ready"),
        (_, Some(found)) if found.is_ok() => ("good", "Verified"),
        _ => ("bad", "Fails its checks"),
    });
    let statement = app.statement(&app.version(version).await?).await?;
    all.extend(statement.texts.is_empty().then_some(("odd", "No statement")));
    all.extend((!statement.notes.is_empty()).then_some(("odd", "Check its statement")));
    Ok(all)
}

pub async fn act(page: &Page) -> Result<Response> {
    let (Page { app, posted, .. }, attendance) = (page, page.contest()?);
    let placed = &attendance.snapshot.problems;
    if posted.action() == "verify" {
        for version in placed.iter().filter_map(|one| one.version) {
            app.store.verify(&app.version(Some(version)).await?).await?;
        }
        return page.done("The jury's submissions are being judged, behind any of the teams'.");
    }
    attendance.check_is_not_final()?;
    let mut all: Vec<_> = placed.iter().map(|one| one.placement.clone()).collect();
    let deed = match (posted.action(), posted.number::<i64>("remove")?) {
        (_, Some(id)) => {
            all.retain(|one| one.problem != id);
            format!(
                "Took out the problem {}",
                attendance.view().problem(id).ok_or(Fault::missing("problem"))?.key
            )
        }
        ("labels", _) => {
            relabel(page, &mut all)?;
            "Changed the problems' labels and colours".to_owned()
        }
        ("add", _) => {
            let problem = app.problem(page.caller.as_ref(), posted.text("problem")).await?;
            all.retain(|one| one.problem != problem.id);
            all.push(placement(problem.id, &all));
            format!("Added the problem {}", problem.slug)
        }
        ("upload", _) => {
            let drafts = page.drafts().await?;
            let deed = format!(
                "Uploaded {}",
                Vec::from_iter(drafts.iter().map(|(problem, _)| &*problem.key)).join(", ")
            );
            // Unpacking takes long enough for somebody else's upload to come between.
            let now = app.attend(page.caller.as_ref(), &attendance.contest().key).await?;
            let all = app.place(&now.snapshot.problems, drafts).await?;
            app.edit(&now, page.caller()?, &deed, vec![Edit::Problems(all)]).await?;
            return page.done(&widgets::sentence(deed));
        }
        _ => return Err(posted.unknown_action()),
    };
    page.edit(&deed, vec![Edit::Problems(all)]).await?;
    page.done(&widgets::sentence(deed))
}

/// Problems go in the order of their labels, if any of those changes.
fn relabel(page: &Page, all: &mut [Placement]) -> Result<()> {
    let (posted, mut labels, mut is_changed) = (&page.posted, Vec::new(), false);
    for one in all.iter_mut() {
        let [label, rgb, color] =
            ["label", "rgb", "color"].map(|name| format!("{name}-{}", one.problem));
        let text = posted.required(&label)?;
        if text.chars().count() > LONGEST_LABEL || !text.chars().all(char::is_alphanumeric) {
            return Err(Fault::invalid(
                &label,
                format_args!("a label is up to {LONGEST_LABEL} letters and digits"),
            ));
        } else if labels.contains(&text.to_lowercase()) {
            return Err(Fault::invalid(&label, "another problem has this label"));
        }
        let is_colour = |text: &&str| {
            text.len() == 7
                && text.starts_with('#')
                && text[1..].bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let rgb = posted
            .find(&rgb)
            .filter(is_colour)
            .ok_or(Fault::invalid(&rgb, "give a colour, as in #ff8800"))?;
        labels.push(text.to_lowercase());
        is_changed |= one.label != text;
        (one.label, one.rgb, one.color) = (text, Some(rgb.to_lowercase()), posted.line(&color)?);
    }
    if is_changed {
        all.sort_by(|a, b| {
            a.label.len().cmp(&b.label.len()).then_with(|| collate(&a.label, &b.label))
        });
    }
    Ok(())
}

impl Problems<'_> {
    fn time_limit(problem: &Problem) -> Seconds {
        Seconds(problem.time_limit)
    }
}
