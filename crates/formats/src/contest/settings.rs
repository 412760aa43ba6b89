//! `contest.yaml`, under today's keys and those of the ICPC's older requirements.

use std::time::Duration;

use assize_contest::{Contest, Medals, Scoring, key_of, parse_penalty, parse_reltime};
use serde::Deserialize;

use super::as_key;
use super::problems::{List, Listed};
use crate::Result;
use crate::source::Source;
use crate::tree::{Entry, Tree};
use crate::yaml::{self, Number, OtherKeys, Truth};

/// Keys of other tools that change nothing about how a contest is scored.
const HARMLESS: &str =
    "banner logo location problemset_file countdown_pause_time scoreboard_thaw_time
    end_time activate_time activation_time deactivate_time scoreboard_freeze_time external_id cid
    allow_submit warning_message languages default-clars clar-categories
    title subtitle year author testsession test_session blank_page_text print_timelimit print_time_limit
    source source_url license rights_owner api contest_id order export_without_solutions";
const LONGEST: Duration = Duration::from_hours(10 * 366 * 24);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Stated {
    id: Option<String>,
    #[serde(alias = "short-name")]
    short_name: Option<String>,
    shortname: Option<String>,
    name: Option<String>,
    formal_name: Option<String>,
    #[serde(alias = "start-time")]
    start_time: Option<String>,
    duration: Option<String>,
    #[serde(alias = "scoreboard-freeze-duration")]
    scoreboard_freeze_duration: Option<String>,
    #[serde(alias = "scoreboard-freeze-length")]
    scoreboard_freeze_length: Option<String>,
    /// From the start, where the others count from the end.
    #[serde(alias = "scoreboard-freeze")]
    scoreboard_freeze: Option<String>,
    #[serde(alias = "penalty-time")]
    penalty_time: Option<String>,
    scoreboard_type: Option<String>,
    main_scoreboard_group_id: Option<String>,
    public: Option<Truth>,
    medals: Option<StatedMedals>,
    #[serde(alias = "problemset")]
    problems: Option<Vec<Listed>>,
    #[serde(flatten)]
    other: OtherKeys,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct StatedMedals {
    gold: Option<Number>,
    silver: Option<Number>,
    bronze: Option<Number>,
}

#[derive(Debug)]
pub(super) struct Settings {
    pub contest: Contest,
    /// The key of the group outside which teams are not ranked.
    pub main_group: Option<String>,
    pub problems: Option<List>,
}

impl Settings {
    /// `folder` is the contest's name unless the file gives one.
    pub fn read(tree: &mut Tree, file: Option<&Entry>, folder: &str) -> Result<Self> {
        let Some(file) = file else {
            let contest = Contest::new(key_of(folder), folder);
            return Ok(Self { contest, main_group: None, problems: None });
        };
        let source = Source::read(file)?;
        let stated: Stated = source.parse()?;
        tree.warn(yaml::unknown_keys(file, &stated.other, HARMLESS));
        let first = |names: [&Option<String>; 4]| {
            let mut given = names.into_iter().flatten().map(|name| name.trim());
            given.find(|name| !name.is_empty()).unwrap_or(folder).to_owned()
        };
        let key = first([&stated.id, &stated.short_name, &stated.shortname, &stated.name]);
        let name = first([&stated.formal_name, &stated.name, &stated.short_name, &stated.id]);
        let mut contest = Contest::new(as_key(&key), name);
        stated.set_lengths(&source, &mut contest)?;
        if let Some(start) = &stated.start_time {
            contest.start = start.trim().parse().ok();
            tree.warn(contest.start.is_none().then(|| {
                let message = format!("{start:?} is not a time with its zone, so no start is set");
                source.fault_at(
                    ("start", start),
                    message,
                    "write it like 2026-03-01T10:00:00+01:00",
                )
            }));
        }
        contest.scoring = match stated.scoreboard_type.as_deref() {
            None | Some("pass-fail") => Scoring::Icpc,
            Some("score") => Scoring::Best,
            Some(other) => {
                let message = format!("{other:?} is not a type of scoreboard");
                return Err(source.fault_at(("type", other), message, "write pass-fail or score"));
            }
        };
        contest.is_public = stated.public.is_none_or(|public| public.0);
        let StatedMedals { gold, silver, bronze } = stated.medals.unwrap_or_default();
        let [gold, silver, bronze] =
            [gold, silver, bronze].map(|count| count.map_or(0, |n| n.0 as u32));
        contest.medals = Medals { gold, silver, bronze };
        Ok(Self {
            contest,
            main_group: stated.main_scoreboard_group_id.as_deref().map(as_key),
            problems: stated.problems.map(|problems| List { source, problems }),
        })
    }
}

impl Stated {
    fn set_lengths(&self, source: &Source, contest: &mut Contest) -> Result<()> {
        let length = |key: &str, text: &String, [least, most]: [Duration; 2], what: &str| {
            let length = parse_reltime(text.trim().trim_start_matches('+'));
            let length = length.and_then(|length| Duration::try_from(length).ok());
            length.filter(|length| (least..=most).contains(length)).ok_or_else(|| {
                let remedy = "write hours, minutes and seconds, such as 1:30:00";
                source.fault_at((key, text), format!("{text:?} is not {what}"), remedy)
            })
        };
        if let Some(text) = &self.duration {
            let bounds = [Duration::from_secs(1), LONGEST];
            contest.duration = length("duration", text, bounds, "a contest's length")?;
        }
        let freeze = |text| {
            length(
                "freeze",
                text,
                [Duration::ZERO, contest.duration],
                "a length within the contest's",
            )
        };
        let from_end =
            self.scoreboard_freeze_duration.as_ref().or(self.scoreboard_freeze_length.as_ref());
        contest.freeze = match (from_end, &self.scoreboard_freeze) {
            (Some(text), _) => freeze(text)?,
            (None, Some(text)) => contest.duration - freeze(text)?,
            (None, None) => Duration::ZERO,
        };
        if let Some(text) = &self.penalty_time {
            contest.penalty = parse_penalty(text.trim()).ok_or_else(|| {
                let message = format!("{text:?} is not a penalty");
                source.fault_at(("penalty", text), message, "write it in minutes, such as 20")
            })?;
        }
        Ok(())
    }
}
