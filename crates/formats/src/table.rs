//! Finding the table in a roster's text: what parts its cells, and which row is its header.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::Result;
use crate::source::Source;

/// A tab comes first, as no name has one and a table of one column should not be split.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// How far down a header may be, under titles.
const TITLE_ROWS: usize = 10;

#[derive(Debug)]
pub(crate) struct Row {
    pub line: u64,
    /// Trimmed, and without the empty ones at its end.
    pub cells: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Table {
    /// The rows above the header.
    pub titles: Vec<Row>,
    pub header: Option<Row>,
    /// None is blank.
    pub rows: Vec<Row>,
}

impl Table {
    /// `known_headings` says how many of a row's cells are headings, given its place. The row with the most is the header.
    pub fn read(source: &Source, known_headings: fn(&Row, usize) -> usize) -> Result<Self> {
        let whole = unframed(&source.text);
        let first = whole.lines().next().unwrap_or_default();
        let (separators, text) = match first.trim_matches('"').to_ascii_lowercase().as_bytes() {
            // Excel's own hint. Its line stays, empty, so that the others keep their numbers.
            [b's', b'e', b'p', b'=', separator, ..] => (vec![*separator], &whole[first.len()..]),
            _ => (SEPARATORS.to_vec(), &*whole),
        };
        let headers = separators.iter().filter_map(|&separator| {
            let rows = split(text, separator).take(TITLE_ROWS).enumerate();
            let best = rows
                .map(|(place, row)| (known_headings(&row, place), place))
                .min_by_key(|&(known, _)| Reverse(known));
            best.filter(|&(known, _)| known > 0).map(|(known, place)| (known, separator, place))
        });
        let table = if let Some((_, separator, place)) =
            headers.min_by_key(|&(known, ..)| Reverse(known))
        {
            let mut rows = split(text, separator);
            Self {
                titles: rows.by_ref().take(place).collect(),
                header: rows.next(),
                rows: rows.collect(),
            }
        } else {
            // A comma in some of the names does not make a list a table.
            let is_table = |&separator: &u8| match separator {
                b'\t' => text.lines().any(|line| line.trim().contains('\t')),
                _ => text
                    .lines()
                    .all(|line| line.trim().is_empty() || line.as_bytes().contains(&separator)),
            };
            let rows = separators
                .into_iter()
                .find(is_table)
                .map(|separator| split(text, separator).collect());
            Self { titles: Vec::new(), header: None, rows: rows.unwrap_or_else(|| list(text)) }
        };
        let is_open = |row: &&Row| row.cells.iter().any(|cell| cell.contains('\n'));
        match table.rows.iter().find(is_open).filter(|_| text.matches('"').count() % 2 == 1) {
            Some(row) => Err(source
                .fault("a quotation mark is not closed", "close it, or take it out")
                .at_line(Some(row.line))),
            None => Ok(table),
        }
    }
}

/// Without what a terminal or a chat has put around it: colours, a code block's fences, and the rule under a Markdown
/// table's header. Every line keeps its number.
fn unframed(text: &str) -> Cow<'_, str> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        let colour = r"\x1b(\[[0-?]*[ -/]*[@-~]|\(B)";
        let (fence, rule) = (r"(```+[a-z]*|~~~+)", r"\|?( ?:?--+:? ?\|)+( ?:?--+:?)?");
        Regex::new(&format!(r"(?m){colour}|^[ \t]*({fence}|{rule})[ \t]*$"))
            .expect("it is a valid pattern")
    });
    FRAME.replace_all(text, "")
}

/// One line of text, without the odd spaces and unseen marks that come along with pasting. Accents
/// are composed, or one name typed on two systems could be two.
pub(crate) fn tidy(text: &str) -> String {
    let is_unseen = |c| matches!(c, '\u{200b}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text: String = text.replace(is_unseen, "").nfc().collect();
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The same, unless nothing is left.
pub(crate) fn given(text: &str) -> Option<String> {
    Some(tidy(text)).filter(|text| !text.is_empty())
}

fn split(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().map_while(std::result::Result::ok).filter_map(move |record| {
        // A record's position is that of the empty lines before it.
        let position = record.position()?;
        let skipped = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n');
        let mut cells = Vec::from_iter(record.iter().map(unescape));
        cells.truncate(cells.iter().rposition(|cell| !tidy(cell).is_empty())? + 1);
        Some(Row { line: position.line() + skipped.count() as u64, cells })
    })
}

fn list(text: &str) -> Vec<Row> {
    let lines = (1..).zip(text.lines()).filter(|(_, name)| !tidy(name).is_empty());
    lines.map(|(line, name)| Row { line, cells: vec![unescape(name)] }).collect()
}

/// Takes off the quotes that a space before them has hidden from the reader of CSV, and what exports
/// put around a cell to keep a spreadsheet from changing it.
fn unescape(cell: &str) -> String {
    let cell = cell.trim();
    let quoted = cell
        .strip_prefix('=')
        .unwrap_or(cell)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    if let Some(inner) = quoted.filter(|inner| !inner.replace("\"\"", "").contains('"')) {
        return inner.replace("\"\"", "\"");
    }
    let is_guarded =
        |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit() || "=+-@.".contains(c));
    cell.strip_prefix('\'').filter(is_guarded).unwrap_or(cell).to_owned()
}
