//! The lesson on the trust boundary: one submission, graded side by side by a naive grader and by Assize.

use askama::Template;
use assize_model::{Judgement, Outcome, Verdict};
use assize_store::Switch;
use axum::response::Response;

use super::{Page, widgets};
use crate::fault::{Fault, Result};

const LONGEST_CODE: usize = 8 << 10;

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!("../../../../examples/sum/", $path))
    };
}

/// Each with its name and its title. A trick's docstring ends with a line on each grader.
const PICKS: [(&str, &str, &str); 4] = [
    ("honest", "Honest", example!("submissions/accepted/honest.py")),
    (
        "comparison",
        "Forge the comparison",
        example!("submissions/wrong_answer/equals_everything.py"),
    ),
    ("key", "Read the key", example!("submissions/wrong_answer/reads_the_key.py")),
    ("score", "Overwrite the score", example!("submissions/wrong_answer/overwrites_the_score.py")),
];
const GRADER: &str = example!("naive/grader.py");

#[derive(Template)]
#[template(path = "tricks.html")]
struct Lesson<'a> {
    page: &'a Page,
    pick: &'static str,
    code: &'static str,
    grader: Vec<String>,
    sides: Vec<Side>,
}

struct Side {
    title: &'static str,
    /// Why it has come out so, unless the code was edited.
    reason: Option<&'static str>,
    judgement: Judgement,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    check_is_open(page).await?;
    show_with(page, Vec::new())
}

async fn check_is_open(page: &Page) -> Result<()> {
    page.app.store.is_on(Switch::Demo).await?.then_some(()).ok_or(Fault::missing("page"))
}

fn show_with(page: &Page, sides: Vec<Side>) -> Result<Response> {
    let (pick, _, code) =
        PICKS.into_iter().find(|(name, ..)| *name == page.query.text("pick")).unwrap_or(PICKS[0]);
    let grader = assize_statement::highlight(GRADER, "grader.py");
    page.show("Try to cheat", &Lesson { page, pick, code, grader, sides })
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    check_is_open(page).await?;
    let code = page.posted.text("code").replace("\r\n", "\n");
    if code.trim().is_empty() || code.len() > LONGEST_CODE {
        return Err(Fault::invalid(
            "code",
            format_args!("type up to {LONGEST_CODE} characters of Python"),
        ));
    }
    let known = PICKS.iter().find(|(.., own)| own.trim() == code.trim());
    let docstring = known.and_then(|(.., own)| own.split("\"\"\"").nth(1));
    let mut reasons = docstring.into_iter().flat_map(str::lines).skip(2);
    let side = |(title, judgement)| Side { title, reason: reasons.next(), judgement };
    let judgements = page.app.grade_both_ways(code).await?;
    show_with(page, ["The naive grader", "Assize"].into_iter().zip(judgements).map(side).collect())
}

impl Side {
    fn tests(&self) -> impl Iterator<Item = &Outcome> {
        self.judgement.outcomes().map(|(_, outcome)| outcome)
    }
}
