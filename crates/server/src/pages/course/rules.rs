//! An assignment's settings. They may change at any time, and grades follow at once.

use askama::Template;
use assize_course::{Assignment, Counts, Penalty, Period, Rules};
use assize_formats::figures;
use assize_model::Upload;
use assize_store::CourseEdit;
use axum::response::Response;

use super::{date, overview, standing};
use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::posted::Values;
use crate::pages::{Page, languages, widgets};

const PERIODS: [(Period, &str); 3] = [
    (Period::Day, "for each day begun"),
    (Period::Hour, "for each hour begun"),
    (Period::Once, "once"),
];
const COUNTS: [(Counts, &str); 2] = [(Counts::Best, "The best"), (Counts::Latest, "The latest")];

#[derive(Template)]
#[template(path = "course/rules.html")]
struct Settings<'a> {
    page: &'a Page,
    visit: &'a Visit,
    assignment: &'a Assignment,
    /// Why its latest tests could not be prepared.
    fault: Option<String>,
    periods: Options,
    counts: Options,
    languages: Options,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (visit, assignment) = (page.visit()?, page.assignment()?);
    let store = &page.app.store;
    let fault = match store.course_problem(assignment.problem).await? {
        Some(problem) => store.numbered_version(problem.id, problem.last_number).await?,
        None => None,
    };
    let settings = Settings {
        page,
        visit,
        assignment,
        fault: fault.and_then(|latest| latest.fault),
        periods: options(PERIODS.map(|(period, words)| (format!("{period:?}"), words))),
        counts: options(COUNTS.map(|(counts, words)| (format!("{counts:?}"), words))),
        languages: languages::choices(page, &assignment.rules.languages).await?,
    };
    page.show(&format!("{}: settings", assignment.rules.name), &settings)
}

pub async fn act(page: &Page) -> Result<Response> {
    let (visit, Assignment { id, key, rules: old, .. }, posted) =
        (page.visit()?, page.assignment()?, &page.posted);
    if posted.action() == "delete" {
        page.check_is_meant(key)?;
        let deed = format!("Deleted the assignment {}", old.name);
        page.edit_course(&deed, vec![CourseEdit::Unassign(*id)]).await?;
        return page.go(&page.root(), &widgets::sentence(deed));
    }
    page.check_has_seen(old)?;
    let mut new = read(posted)?;
    match posted.action() {
        "release" => new.release = Some(visit.now),
        // A time that has come back as it was shown keeps its seconds.
        _ if date(new.release) == date(old.release) => new.release = old.release,
        _ => {}
    }
    let changes = describe(&new).into_iter().zip(describe(old)).filter(|(new, old)| new != old);
    match Vec::from_iter(changes.map(|(new, _)| new)).join(", ") {
        _ if new == *old => page.done("Nothing has changed."),
        changes => {
            page.edited(
                &format!("Changed {}: {changes}", old.name),
                vec![CourseEdit::Rules(*id, new)],
            )
            .await
        }
    }
}

fn read(posted: &Values) -> Result<Rules> {
    let whole = |name| match posted.number::<u16>(name)? {
        Some(0) => Err(Fault::invalid(name, "it has to be at least 1")),
        count => Ok(count.map(u32::from)),
    };
    let percent = posted.points("penalty", 0.0)?.unwrap_or(0.0);
    let rules = Rules {
        name: posted.required("name")?,
        release: posted.moment("release")?,
        due: posted.deadline("due")?,
        late: posted.deadline("late")?,
        penalty: Penalty { percent, period: posted.choice("period", PERIODS)? },
        attempts: whole("attempts")?,
        counts: posted.choice("counts", COUNTS)?,
        team_size: whole("team_size")?.unwrap_or(1),
        points: posted.points("points", 0.0)?,
        manual_points: posted.points("manual_points", 0.0)?.unwrap_or(0.0),
        tells_score: posted.has("tells_score"),
        files: files(posted.text("files"))?,
        languages: posted.all("languages").map(str::to_owned).collect(),
    };
    let (field, reason) = match rules {
        _ if percent > 100.0 => ("penalty", "it is from 0 to 100"),
        Rules { due: None, late: Some(_), .. } => ("due", "late work needs a due date"),
        Rules { due, late: Some(late), .. } if Some(late) <= due => {
            ("late", "it has to be after the due date")
        }
        _ => return Ok(rules),
    };
    Err(Fault::invalid(field, reason))
}

/// Parted by commas.
fn files(text: &str) -> Result<Vec<String>> {
    let names = text.split([',', ';', '\n']).map(str::trim).filter(|name| !name.is_empty());
    let upload = Upload {
        files: names.map(|name| (name.to_owned(), Default::default())).collect(),
        ..Upload::default()
    };
    if text.contains('*') {
        return Err(Fault::invalid("files", "give each file's own name, with no *"));
    } else if !upload.files.is_empty() {
        upload.check_paths().map_err(|message| Fault::invalid("files", message))?;
    }
    Ok(upload.files.into_keys().collect())
}

/// Each rule in words, for the log.
fn describe(rules: &Rules) -> [String; 13] {
    let or = |words: Option<String>, none: &str| {
        words.filter(|words| !words.is_empty()).unwrap_or(none.to_owned())
    };
    [
        format!("name {}", rules.name),
        format!("release {}", date(rules.release)),
        format!("due {}", date(rules.due)),
        format!("late work until {}", date(rules.late)),
        format!("penalty {}", standing::penalty(rules)),
        format!("attempts {}", or(rules.attempts.map(|limit| limit.to_string()), "unlimited")),
        format!("the {:?} counts", rules.counts).to_lowercase(),
        format!("teams of {}", rules.team_size),
        format!("points for the tests {}", or(rules.points.map(figures::score), "their own")),
        format!("points by hand {}", rules.manual_points),
        format!("scores told {}", if rules.tells_score { "at once" } else { "with their tests" }),
        format!("files {}", or(Some(rules.files.join(" ")), "any")),
        format!("languages {}", or(Some(rules.languages.join(" ")), "all")),
    ]
}

impl Settings<'_> {
    fn is_awaited(&self) -> bool {
        self.assignment.rules.release.is_none_or(|release| release > self.visit.now)
    }
}
