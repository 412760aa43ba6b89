//! The scoreboard in HTML. It is rendered once for each change, however many read it.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use askama::Template;
use assize_contest::{
    Cell, Group, Medal, Problem, Row, Scoring, Standings, Status, Team, Total, View,
};
use assize_formats::figures;
use tokio::sync::Mutex;

use crate::contests::{Attendance, Moment};
use crate::fault::Result;
use crate::pages::{Page, widgets};

/// How many teams a page has.
pub(crate) const PAGE: usize = 200;

/// A contest's boards as they are now.
#[derive(Debug, Default)]
pub(crate) struct Boards(Mutex<(Moment, HashMap<Key, Arc<Board>>)>);

/// Whether a board is the jury's, and its group.
type Key = (bool, Option<String>);

#[derive(Debug)]
pub(crate) struct Board {
    pub head: String,
    pub foot: String,
    pub lines: Vec<Line>,
    pub groups: Vec<Group>,
    /// One for each page.
    hashes: Vec<String>,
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
        let page_hash = |lines: &[Line]| {
            format!(
                "{:x}",
                hash((
                    &head,
                    &foot,
                    Vec::from_iter(
                        lines.iter().map(|line| (line.team, &line.rank, line.medal, line.hash))
                    )
                ))
            )
        };
        let hashes = lines.chunks(PAGE).map(page_hash).collect();
        Self { head, foot, lines, groups: view.groups().into_iter().cloned().collect(), hashes }
    }

    /// The lines of the page at this index, and their hash.
    pub fn page(&self, index: usize) -> (&[Line], &str) {
        (
            self.lines.chunks(PAGE).nth(index).unwrap_or_default(),
            self.hashes.get(index).map_or("empty", String::as_str),
        )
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
        let is_jury = self.is_jury() && !is_public;
        let view = if is_jury { self.view() } else { self.public_view() };
        let (moment, mut kept) = (self.moment(), self.desk.boards.0.lock().await);
        if kept.0 < moment {
            *kept = (moment, HashMap::new());
        }
        let mut key = (is_jury, group.map(str::to_owned));
        // Anybody can make up groups, so all that are unknown share one board.
        if !kept.1.contains_key(&key) && view.groups().iter().all(|one| Some(&*one.key) != group) {
            key.1 = group.map(|_| String::new());
        }
        if let Some(board) = kept.1.get(&key) {
            return Arc::clone(board);
        }
        let board = Arc::new(Board::new(&view, &view.standings(group)));
        if kept.0 == moment {
            kept.1.insert(key, Arc::clone(&board));
        }
        board
    }
}

/// Somebody who has one page of a board before them.
pub(crate) struct Watcher {
    group: Option<String>,
    is_public: bool,
    index: usize,
    /// That page's hash, and those of its lines by team as far as they are known.
    known: String,
    lines: HashMap<i64, u64>,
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
            lines: HashMap::new(),
        }))
    }

    /// If the page has changed, its new hash, and its head, lines and foot in JSON. A line has its cells only if those have.
    pub async fn change(&mut self, attendance: &Attendance) -> Option<(String, String)> {
        let board = attendance.board(self.group.as_deref(), self.is_public).await;
        let (lines, hash) = board.page(self.index);
        let change = (hash != self.known).then(|| {
            let cells = |line: &Line| self.lines.get(&line.team) != Some(&line.hash);
            let lines = Vec::from_iter(lines.iter().map(|line| {
                (line.team, &line.rank, line.medal, cells(line).then_some(&line.cells))
            }));
            (
                hash.to_owned(),
                serde_json::to_string(&(&board.head, lines, &board.foot)).unwrap_or_default(),
            )
        });
        if change.is_some() || self.lines.is_empty() {
            (self.known, self.lines) =
                (hash.to_owned(), lines.iter().map(|line| (line.team, line.hash)).collect());
        }
        change
    }
}

/// The index of the page that the query asks for.
pub(super) fn index(page: &Page) -> Result<usize> {
    Ok(page.query.number::<usize>("page")?.unwrap_or(1).saturating_sub(1))
}
