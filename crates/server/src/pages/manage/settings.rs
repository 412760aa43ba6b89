//! A contest's settings. They may change while it runs.

use std::time::Duration;

use askama::Template;
use assize_contest::{Contest, Medals, Phase, Scoring};
use assize_store::{Edit, Note};
use axum::response::Response;

use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::posted::Values;
use crate::pages::{Page, languages, widgets};

const LONGEST: Duration = Duration::from_hours(24 * 366 * 10);
const SCORINGS: [(Scoring, &str); 3] = [
    (Scoring::Icpc, "ICPC: problems solved, then time"),
    (Scoring::Ioi, "IOI: the best score on each subtask"),
    (Scoring::Best, "Points: the best submission to each problem"),
];

fn scoring_name(wanted: Scoring) -> &'static str {
    let words = SCORINGS.iter().find(|(scoring, _)| *scoring == wanted);
    words.and_then(|(_, words)| words.split(':').next()).unwrap_or_default()
}

#[derive(Template)]
#[template(path = "manage/settings.html")]
struct Settings<'a> {
    page: &'a Page,
    contest: &'a Contest,
    scorings: Options,
    languages: Options,
}

pub async fn show(page: &Page) -> Result<Response> {
    let contest = page.contest()?.contest();
    let languages = languages::choices(page, &contest.languages).await?;
    let scorings = options(SCORINGS.map(|(scoring, words)| (format!("{scoring:?}"), words)));
    page.show("Settings", &Settings { page, contest, scorings, languages })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (attendance, posted) = (page.contest()?, &page.posted);
    let old = attendance.contest();
    if posted.action() == "delete" {
        page.check_is_meant(&old.key)?;
        let deed = format!("Deleted the contest {}", old.key);
        page.app
            .store
            .delete_contest(attendance.desk.id, Note { account: &page.caller()?.name, text: &deed })
            .await?;
        return page.go("/", &widgets::sentence(deed));
    }
    page.check_has_seen(old)?;
    let new = read(posted, old)?.following(old, attendance.now);
    if new.freeze > new.duration {
        return Err(Fault::invalid("freeze", "it cannot be longer than the contest"));
    }
    if let Some(doubt) = doubt(attendance, &new).filter(|_| !posted.has("sure")) {
        return Err(Fault::invalid(
            "start",
            format_args!("{doubt}: tick the box below if you mean it"),
        ));
    }
    let changes = changes(old, &new);
    if changes.iter().any(|(changes_results, _)| *changes_results) {
        attendance.check_is_not_final()?;
    } else if changes.is_empty() {
        return page.done("Nothing has changed.");
    }
    let deed = format!(
        "Changed {}",
        Vec::from_iter(changes.into_iter().map(|(_, words)| words)).join(", ")
    );
    page.edit(&deed, vec![Edit::Settings(new)]).await?;
    page.done(&widgets::sentence(deed))
}

/// Why a new start may be a slip of the hand.
fn doubt(attendance: &Attendance, new: &Contest) -> Option<&'static str> {
    if new.start == attendance.contest().start {
        None
    } else if attendance.view().submissions().any(|seen| seen.team.is_some()) {
        Some("teams have submitted, and another start changes what counts and when")
    } else {
        let begins =
            attendance.phase() == Phase::Before && new.phase(attendance.now) != Phase::Before;
        begins.then_some("this has passed, so teams would see the problems at once")
    }
}

/// A time that has come back as it was shown keeps its fraction of a second.
fn read(posted: &Values, old: &Contest) -> Result<Contest> {
    let length = |name, old: Duration| {
        length(posted, name).map(|new| if new.as_secs() == old.as_secs() { old } else { new })
    };
    let (duration, count) = (length("duration", old.duration)?, |name| {
        posted.number::<u16>(name).map(|count| count.unwrap_or(0).into())
    });
    if duration.is_zero() {
        return Err(Fault::invalid("duration", "the contest has to last for some time"));
    }
    Ok(Contest {
        name: posted.required("name")?,
        start: posted
            .moment("start")?
            .map(|new| old.start.filter(|old| old.as_second() == new.as_second()).unwrap_or(new)),
        duration,
        freeze: length("freeze", old.freeze)?,
        scoring: posted.choice("scoring", SCORINGS)?,
        penalty: Duration::from_mins(1) * count("penalty")?,
        medals: Medals { gold: count("gold")?, silver: count("silver")?, bronze: count("bronze")? },
        is_public: posted.has("public"),
        is_open: posted.has("open"),
        languages: posted.all("languages").map(str::to_owned).collect(),
        ..old.clone()
    })
}

/// From `h`, `h:mm` or `h:mm:ss`. Nothing is zero.
fn length(posted: &Values, name: &str) -> Result<Duration> {
    let parts: Option<Vec<u32>> =
        posted.find(name).unwrap_or("0").split(':').map(|part| part.trim().parse().ok()).collect();
    let parts = parts.filter(|parts| match parts[..] {
        // More is likelier to be meant as minutes.
        [hours] => hours <= 24,
        _ => parts.len() <= 3 && parts[1..].iter().all(|&part| part < 60),
    });
    let seconds = parts.map(|parts| {
        parts.into_iter().zip([3600, 60, 1]).map(|(part, unit)| u64::from(part) * unit).sum()
    });
    let length = seconds.map(Duration::from_secs).filter(|&length| length <= LONGEST);
    length.ok_or(Fault::invalid(name, "give hours and minutes, as in 1:30"))
}

/// Each in words, with whether it bears on the results.
fn changes(old: &Contest, new: &Contest) -> Vec<(bool, String)> {
    let describe = |contest: &Contest| {
        let Medals { gold, silver, bronze } = contest.medals;
        let languages = if contest.languages.is_empty() {
            "all".to_owned()
        } else {
            contest.languages.join(" ")
        };
        [
            (false, format!("the name to {}", contest.name)),
            (
                true,
                format!(
                    "the start to {}",
                    contest.start.map_or("none".to_owned(), |start| format!("{start:.0}"))
                ),
            ),
            (true, format!("the length to {}", widgets::length(contest.duration))),
            (true, format!("the freeze to {}", widgets::length(contest.freeze))),
            (true, format!("the scoring to {}", scoring_name(contest.scoring))),
            (true, format!("the penalty to {} minutes", contest.penalty.as_secs() / 60)),
            (true, format!("the medals to {gold}, {silver} and {bronze}")),
            (
                false,
                format!(
                    "the audience to {}",
                    if contest.is_public { "anybody" } else { "its teams" }
                ),
            ),
            (false, format!("entry to {}", if contest.is_open { "open" } else { "closed" })),
            (false, format!("the languages to {languages}")),
        ]
    };
    describe(new)
        .into_iter()
        .zip(describe(old))
        .filter(|(new, old)| new != old)
        .map(|(new, _)| new)
        .collect()
}

impl Settings<'_> {
    fn doubts_the_start(&self) -> bool {
        self.page.fault.as_ref().is_some_and(|fault| fault.field.as_deref() == Some("start"))
    }

    fn start(&self) -> Option<String> {
        self.contest.start.map(|start| start.strftime("%Y-%m-%dT%H:%M:%S").to_string())
    }
}
