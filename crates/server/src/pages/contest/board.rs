//! The scoreboard in HTML. It is rendered once for each change, however many read it.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use askama::Template;
use assize_contest::{
    Cell, Group, Medal, Problem, Row, Scoring, Standings, Status, Team, Total, View,
};
use assize_formats::figures;

use crate::contests::{Attendance, Moment};
use crate::fault::Result;
use crate::lock;
use crate::pages::{Page, widgets};

/// How many teams a page has.
pub(crate) const PAGE: usize = 200;

/// With this many submissions, a board takes long enough to render that a page does not wait for the next.
const LARGE: usize = 10_000;
/// It shows one that is up to this old, and its stream brings the rest.
const OLDEST: Duration = Duration::from_secs(1);

/// A contest's latest boards.
#[derive(Debug, Default)]
pub(crate) struct Boards {
    kept: Mutex<HashMap<Key, Kept>>,
    rendering: tokio::sync::Mutex<()>,
}

#[derive(Debug)]
struct Kept {
    board: Arc<Board>,
    moment: Moment,
    since: Instant,
}

/// Whether a board is the jury's, and its group.
type Key = (bool, Option<String>);

#[derive(Debug)]
pub(crate) struct Board {
    pub head: String,
    pub foot: String,
    pub lines: Vec<Line>,
    pub groups: Vec<Group>,
    pages: Vec<Part>,
}

/// What its watchers need of one page of a board.
#[derive(Debug, Default)]
struct Part {
    hash: String,
    /// Its lines' hashes, by team.
    lines: Arc<HashMap<i64, u64>>,
    /// The ways to it in JSON, by the hash of the page that each starts from. Most watchers have the same.
    changes: Mutex<HashMap<Option<String>, Arc<str>>>,
}

/// A row. Its rank is kept apart, as that changes far more often than the rest.
#[derive(Debug)]
pub(crate) struct Line {
    pub team: i64,
    pub rank: String,
    pub medal: &'static str,
    pub cells: String,
    hash: u64,
}

#[derive(Template)]
#[template(path = "contest/board.html", block = "head")]
struct Head<'a> {
    problems: &'a [Problem],
    is_icpc: bool,
}

#[derive(Template)]
#[template(path = "contest/board.html", block = "cells")]
struct Cells<'a> {
    team: &'a Team,
    row: &'a Row,
    is_icpc: bool,
}

#[derive(Template)]
#[template(path = "contest/board.html", block = "foot")]
struct Foot<'a> {
    totals: &'a [Total],
    is_icpc: bool,
}

/// The table of some of a board's lines.
#[derive(Template)]
#[template(path = "contest/board.html", block = "table")]
pub(crate) struct Table<'a> {
    pub board: &'a Board,
    pub lines: &'a [Line],
    /// The id of the team that stands out.
    pub marked: Option<i64>,
}

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Board {
    pub fn new(view: &View<'_>, standings: &Standings) -> Self {
        let is_icpc = view.contest().scoring == Scoring::Icpc;
        let line = |row: &Row| {
            let cells = Cells { team: view.team(row.team)?, row, is_icpc }.to_string();
            let medal = row.medal.map_or("", |medal| match medal {
                Medal::Gold => "gold",
                Medal::Silver => "silver",
                Medal::Bronze => "bronze",
            });
            Some(Line {
                team: row.team,
                rank: row.rank.map_or("–".to_owned(), |rank| rank.to_string()),
                medal,
                hash: hash(&cells),
                cells,
            })
        };
        let lines: Vec<_> = standings.rows.iter().filter_map(line).collect();
        let (head, foot) = (
            Head { problems: view.problems(), is_icpc }.to_string(),
            Foot { totals: &standings.totals, is_icpc }.to_string(),
        );
        let part = |lines: &[Line]| {
            let all = Vec::from_iter(
                lines.iter().map(|line| (line.team, &line.rank, line.medal, line.hash)),
            );
            Part {
                hash: format!("{:x}", hash((&head, &foot, all))),
                lines: Arc::new(lines.iter().map(|line| (line.team, line.hash)).collect()),
                ..Part::default()
            }
        };
        // The last stands for every page that has no lines.
        let pages = lines.chunks(PAGE).chain([&[][..]]).map(part).collect();
        Self { head, foot, lines, groups: view.groups().into_iter().cloned().collect(), pages }
    }

    fn part(&self, index: usize) -> &Part {
        &self.pages[index.min(self.pages.len() - 1)]
    }

    /// The lines of the page at this index, and their hash.
    pub fn page(&self, index: usize) -> (&[Line], &str) {
        (self.lines.chunks(PAGE).nth(index).unwrap_or_default(), &self.part(index).hash)
    }
}

impl Cells<'_> {
    fn class(cell: &Cell) -> &'static str {
        match cell {
            Cell { is_first: true, .. } => "first",
            Cell { solved_at: Some(_), .. } => "solved",
            Cell { pending: 1.., .. } => "waits",
            Cell { score: Some(score), .. } if *score > 0.0 => "partly",
            _ => "failed",
        }
    }
}

impl Attendance {
    /// The jury's if they are the jury and `is_public` is not set. A group that it does not know has no rows.
    pub(crate) async fn board(&self, group: Option<&str>, is_public: bool) -> Arc<Board> {
        let (mut key, moment) = (self.key(group, is_public), self.moment());
        let view = if key.0 { self.view() } else { self.public_view() };
        let Boards { kept, rendering } = &self.desk.boards;
        let current = |key: &Key| {
            lock(kept).get(key).filter(|old| old.moment >= moment).map(|old| Arc::clone(&old.board))
        };
        if let Some(board) = current(&key) {
            return board;
        }
        let _turn = rendering.lock().await;
        // Anybody can make up groups, so all that are unknown share one board.
        if group.is_some()
            && current(&key).is_none()
            && view.groups().iter().all(|one| Some(&*one.key) != group)
        {
            key.1 = Some(String::new());
        }
        if let Some(board) = current(&key) {
            return board;
        }
        let board = Arc::new(crate::aside(|| Board::new(&view, &view.standings(group))).await);
        lock(kept).insert(key, Kept { board: Arc::clone(&board), moment, since: Instant::now() });
        board
    }

    /// The same for a page, whose stream will bring it up to date.
    pub(super) async fn recent_board(&self, group: Option<&str>, is_public: bool) -> Arc<Board> {
        let is_large = self.snapshot.record.submissions.len() >= LARGE;
        let will_do = |old: &&Kept| {
            is_large && old.moment.1 == self.moment().1 && old.since.elapsed() < OLDEST
        };
        let key = self.key(group, is_public);
        let recent = lock(&self.desk.boards.kept)
            .get(&key)
            .filter(will_do)
            .map(|old| Arc::clone(&old.board));
        match recent {
            Some(board) => board,
            None => self.board(group, is_public).await,
        }
    }

    fn key(&self, group: Option<&str>, is_public: bool) -> Key {
        (self.is_jury() && !is_public, group.map(str::to_owned))
    }
}

/// Somebody who has one page of a board before them.
pub(crate) struct Watcher {
    group: Option<String>,
    is_public: bool,
    index: usize,
    /// That page's hash, and those of its lines by team as far as they are known.
    known: String,
    lines: Option<Arc<HashMap<i64, u64>>>,
}

impl Watcher {
    /// None unless the stream's query names a board.
    pub fn of(page: &Page) -> Result<Option<Self>> {
        let resumed = page.headers.get("last-event-id").and_then(|id| id.to_str().ok());
        let (index, query) = (index(page)?, &page.query);
        Ok(query.find("board").map(|known| Self {
            group: query.find("group").map(str::to_owned),
            is_public: query.has("public"),
            index,
            known: resumed.unwrap_or(known).to_owned(),
            lines: None,
        }))
    }

    /// If the page has changed, its new hash, and its head, lines and foot in JSON. A line has its cells only if those have.
    pub async fn change(&mut self, attendance: &Attendance) -> Option<(String, Arc<str>)> {
        let board = attendance.board(self.group.as_deref(), self.is_public).await;
        let (lines, part) = (board.page(self.index).0, board.part(self.index));
        let (known, old) = (
            std::mem::replace(&mut self.known, part.hash.clone()),
            self.lines.replace(Arc::clone(&part.lines)),
        );
        let json = || {
            let is_new =
                |line: &Line| old.as_ref().and_then(|old| old.get(&line.team)) != Some(&line.hash);
            let lines = lines.iter().map(|line| {
                (line.team, &line.rank, line.medal, is_new(line).then_some(&line.cells))
            });
            serde_json::to_string(&(&board.head, Vec::from_iter(lines), &board.foot))
                .unwrap_or_default()
                .into()
        };
        (known != part.hash).then(|| {
            let start = old.is_some().then_some(known);
            (part.hash.clone(), Arc::clone(lock(&part.changes).entry(start).or_insert_with(json)))
        })
    }
}

/// The index of the page that the query asks for.
pub(super) fn index(page: &Page) -> Result<usize> {
    Ok(page.query.number::<usize>("page")?.unwrap_or(1).saturating_sub(1))
}
