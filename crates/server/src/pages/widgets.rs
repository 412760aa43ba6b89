//! The small things that many pages show.

use std::time::Duration;

use askama::Template;
use askama::filters::HtmlSafe;
use assize_contest::{Contest, Problem};
use assize_formats::figures::{self, count};
use assize_model::{Verdict, Visibility};
use jiff::Timestamp;

/// A value behind any number of references, as a template hands it over.
pub(crate) trait Plain<T> {
    fn get(&self) -> T;
}

impl<T, P: Plain<T>> Plain<T> for &P {
    fn get(&self) -> T {
        P::get(self)
    }
}

macro_rules! plain {
    ($($kind:ty),*) => { $(impl Plain<$kind> for $kind { fn get(&self) -> Self { *self } })* };
}

plain!(i64, f64, Option<f64>, Visibility, Duration, Timestamp, Verdict, Option<Verdict>);

/// A moment. It is written in UTC, and the browser puts it in its reader's zone.
#[derive(Template)]
#[template(path = "widgets.html", block = "when")]
pub(crate) struct When(Timestamp);

/// A verdict, or that there is none yet.
#[derive(Template)]
#[template(path = "widgets.html", block = "verdict")]
pub(crate) struct Badge(Option<Verdict>);

/// A problem's label, on its colour. That is drawn, as the content security policy allows no `style`.
#[derive(Template)]
#[template(path = "widgets.html", block = "label")]
pub(crate) struct Label<'a>(&'a Problem);

impl HtmlSafe for When {}
impl HtmlSafe for Badge {}
impl HtmlSafe for Label<'_> {}

pub(crate) fn when(time: impl Plain<Timestamp>) -> When {
    When(time.get())
}

/// From milliseconds since 1970.
pub(crate) fn stored(time: impl Plain<i64>) -> When {
    When(Timestamp::from_millisecond(time.get()).unwrap_or_default())
}

pub(crate) fn badge(verdict: impl Plain<Option<Verdict>>) -> Badge {
    Badge(verdict.get())
}

pub(crate) fn verdict(verdict: impl Plain<Verdict>) -> Badge {
    Badge(Some(verdict.get()))
}

pub(crate) fn label(problem: &Problem) -> Label<'_> {
    Label(problem)
}

impl Badge {
    fn class(&self) -> &'static str {
        match self.0 {
            None => "pending",
            Some(Verdict::AC) => "good",
            Some(Verdict::CE | Verdict::JE) => "odd",
            Some(_) => "bad",
        }
    }
}

impl Label<'_> {
    /// The fill, and black or white, whichever stands out more from it.
    fn colours(&self) -> (&str, &'static str) {
        let fill = self.0.rgb.as_deref().unwrap_or("#d5d9e0");
        let light = |start: usize| {
            let byte =
                fill.get(start..start + 2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            (f64::from(byte.unwrap_or(255)) / 255.0).powf(2.2)
        };
        (
            fill,
            if 0.2126 * light(1) + 0.7152 * light(3) + 0.0722 * light(5) > 0.179 {
                "#000"
            } else {
                "#fff"
            },
        )
    }

    fn width(&self) -> usize {
        16 + 10 * self.0.label.chars().count()
    }
}

/// As `1:05:09`.
pub(crate) fn clock(time: impl Plain<Duration>) -> String {
    let seconds = time.get().as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The same, without the seconds if there are none.
pub(crate) fn length(time: impl Plain<Duration>) -> String {
    let whole = clock(time);
    whole.strip_suffix(":00").unwrap_or(&whole).to_owned()
}

/// As `1 hour 30 minutes`, in the two largest units that it has.
pub(crate) fn span(time: impl Plain<Duration>) -> String {
    let seconds = time.get().as_secs() as usize;
    let parts = [
        (seconds / 86_400, "day"),
        (seconds / 3600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    let words = parts
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .take(2)
        .map(|(number, unit)| count(number, unit));
    words.reduce(|large, small| format!("{large} {small}")).unwrap_or("a moment".to_owned())
}

/// How far into a contest a moment lies.
pub(crate) fn into(contest: &Contest, time: impl Plain<Timestamp>) -> String {
    match contest.start.map(|start| Duration::try_from(time.get().duration_since(start))) {
        Some(Ok(elapsed)) => clock(elapsed),
        _ => "before".to_owned(),
    }
}

/// With at most three decimals.
pub(crate) fn points(points: impl Plain<f64>) -> String {
    figures::score(points.get())
}

/// The same, with the most that can be had if there is a most.
pub(crate) fn out_of(points: impl Plain<f64>, most: impl Plain<Option<f64>>) -> String {
    figures::out_of(points.get(), most.get())
}

/// When students are told of a test.
pub(crate) fn visibility(visibility: impl Plain<Visibility>) -> &'static str {
    match visibility.get() {
        Visibility::Visible => "At once",
        Visibility::AfterDueDate => "Once it has closed",
        Visibility::AfterPublished => "With the grades",
        Visibility::Hidden => "Never",
    }
}

/// A message in the API's style, with a capital and a full stop.
pub(crate) fn sentence(message: impl AsRef<str>) -> String {
    let message = message.as_ref();
    // A file's name keeps its case.
    let is_word =
        message.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let start = message.chars().next().filter(|_| is_word).map_or(0, char::len_utf8);
    let stop = if message.ends_with(['.', '?', '!']) { "" } else { "." };
    format!("{}{}{stop}", message[..start].to_uppercase(), &message[start..])
}
