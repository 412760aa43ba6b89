//! Tables. One with any rule is shown with all of them.

use std::collections::HashMap;

use super::Renderer;
use crate::latex::stream::{Fuel, Stream};
use crate::latex::token::{Kind, Token};
use crate::latex::vocabulary::look_up;

const MOST_COLUMNS: usize = 200;
const DEEPEST_REPETITION: usize = 3;
/// With the shapes of their arguments.
const RULES: &str = "hline: toprule:o midrule:o bottomrule:o cline:m cmidrule:opm hhline:m
    hdashline:o specialrule:mmm addlinespace:o endhead: endfirsthead: endfoot: endlastfoot:";

#[derive(Default)]
struct Row {
    /// Whether one lies above it.
    has_rule: bool,
    shade: Option<&'static str>,
    cells: Vec<Vec<Token>>,
}

#[derive(Clone, Default)]
struct Column {
    class: &'static str,
    /// What `>{…}` and `<{…}` put around each cell.
    before: Vec<Token>,
    after: Vec<Token>,
}

impl Renderer<'_, '_> {
    pub(super) fn table(&mut self, name: &str, begin: &Token) {
        let has_width =
            matches!(name, "tabularx" | "tabulary") || begin.kind == Kind::Begin("tabular*".into());
        self.input.skip(if has_width { "mo" } else { "o" });
        let layout = self.input.argument();
        let has_bars = layout.iter().any(|token| token.kind == Kind::Char('|'));
        let columns = columns(layout, &self.input.fuel, 0);
        let mut rows = self.rows();
        let is_ruled = has_bars || rows.iter().any(|row| row.has_rule);
        rows.pop_if(|last| last.cells.iter().all(|cell| cell.iter().all(is_blank)));
        let has_head = has_head(&rows);

        let mut html = format!("<table class=\"{}\">", if is_ruled { "" } else { "st-unruled" });
        // For each column, the first row that a cell from above no longer covers.
        let mut covered = HashMap::new();
        for (number, row) in rows.into_iter().enumerate() {
            html += "<tr>";
            let (element, mut index) = (if has_head && number == 0 { "th" } else { "td" }, 0);
            for tokens in row.cells {
                let column = columns.get(index).cloned().unwrap_or_default();
                self.shade = row.shade;
                let cell = self.cell(tokens, column);
                let is_covered = covered.get(&index).is_some_and(|&end| number < end);
                if !is_covered || !cell.html.is_empty() {
                    html += &format!("<{element}{}>{}</{element}>", cell.attributes, cell.html);
                    covered.insert(index, number + cell.rows);
                }
                index += cell.columns;
            }
            html += "</tr>\n";
        }
        self.shade = None;
        let align = self.page.style.align.unwrap_or_default();
        self.page.block(&format!("<div class=\"st-table {align}\">{html}</table></div>"));
    }

    fn rows(&mut self) -> Vec<Row> {
        let mut rows = Vec::new();
        loop {
            let mut row = self.start_of_row();
            let end = loop {
                let mut depth = 0;
                let (cell, end) = self.input.until(|kind| {
                    depth += i32::from(matches!(kind, Kind::Begin(_)));
                    depth -= i32::from(matches!(kind, Kind::End(_)));
                    let ends_row = |name: &str| matches!(name, "\\" | "tabularnewline" | "cr");
                    let ends = *kind == Kind::Char('&')
                        || matches!(kind, Kind::Command(name) if ends_row(name));
                    ends && depth <= 0
                });
                row.cells.push(cell);
                if end.as_ref().is_none_or(|end| end.kind != Kind::Char('&')) {
                    break end;
                }
            };
            rows.push(row);
            if end.is_none() {
                return rows;
            } else if self.input.peek() != Some(&Kind::Space) {
                self.input.skip("*o");
            }
        }
    }

    fn start_of_row(&mut self) -> Row {
        let mut row = Row::default();
        while let Some(token) = self.input.next() {
            if let Some(shape) = token.command().and_then(|name| look_up(RULES, name)) {
                self.input.skip(shape);
                row.has_rule = true;
            } else if token.command() == Some("rowcolor") {
                row.shade = self.colour();
            } else if !is_blank(&token) {
                self.input.push(vec![token]);
                break;
            }
        }
        row
    }

    fn cell(&mut self, tokens: Vec<Token>, mut column: Column) -> Cell {
        let mut input = Stream::new(tokens, &self.input.fuel);
        let mut spans = [1, 1];
        for (span, command) in spans.iter_mut().zip(["multicolumn", "multirow"]) {
            while input.eat(&Kind::Space) || input.eat(&Kind::Paragraph) {}
            if input.eat(&Kind::Command(command.into())) {
                input.skip("o");
                *span = input.name().parse().unwrap_or(1).clamp(1, MOST_COLUMNS);
                let layout = input.argument();
                if command == "multicolumn" {
                    column = columns(layout, &input.fuel, 0).pop().unwrap_or_default();
                }
                input.skip("o");
                let contents = input.argument();
                input.push(contents);
            }
        }
        let mut tokens = input.rest();
        while tokens.pop_if(|last| is_blank(last)).is_some() {}
        let tokens = [column.before, tokens, column.after].concat();
        input.fuel.spend(tokens.len() + 1);
        let html = self.fragment(tokens, self.page.style).html;

        let shade = self.shade.map(|colour| format!(" st-shaded {colour}")).unwrap_or_default();
        let mut attributes = format!(" class=\"{}{shade}\"", column.class);
        for (span, name) in spans.iter().zip(["colspan", "rowspan"]).filter(|it| *it.0 > 1) {
            attributes += &format!(" {name}=\"{span}\"");
        }
        Cell { html, attributes, columns: spans[0], rows: spans[1] }
    }
}

struct Cell {
    html: String,
    attributes: String,
    columns: usize,
    rows: usize,
}

fn is_blank(token: &Token) -> bool {
    matches!(token.kind, Kind::Space | Kind::Paragraph)
}

/// LaTeX has no word for a head. It is a first row that is bold, or is ruled off and either
/// has only words or is the only one to be so.
fn has_head(rows: &[Row]) -> bool {
    let [first, second, rest @ ..] = rows else { return false };
    let is_bold = |cell: &Vec<Token>| {
        cell.iter().all(is_blank)
            || cell.iter().any(|it| matches!(it.command(), Some("textbf" | "bf" | "bfseries")))
    };
    let is_words = |cell: &Vec<Token>| {
        let letters =
            cell.iter().filter(|it| matches!(it.kind, Kind::Char(c) if c.is_alphabetic()));
        letters.count() > 1 && cell.iter().all(|it| !matches!(it.kind, Kind::Char('$' | '0'..='9')))
    };
    let stands_out = first.cells.iter().all(is_words) || rest.iter().any(|row| !row.has_rule);
    first.cells.iter().all(is_bold) || second.has_rule && stands_out
}

fn columns(layout: Vec<Token>, fuel: &Fuel, depth: usize) -> Vec<Column> {
    let (mut input, mut all, mut before) = (Stream::new(layout, fuel), Vec::new(), Vec::new());
    while let Some(token) = input.next().filter(|_| all.len() < MOST_COLUMNS) {
        match token.kind {
            Kind::Char('*') if depth < DEEPEST_REPETITION => {
                let (count, layout) = (input.name().parse().unwrap_or(1), input.argument());
                for _ in 0..count.min(MOST_COLUMNS) {
                    if fuel.spend(layout.len() + 1) && all.len() < MOST_COLUMNS {
                        all.extend(columns(layout.clone(), fuel, depth + 1));
                    }
                }
            }
            Kind::Char('>') => before = input.argument(),
            Kind::Char('<') => {
                all.last_mut().into_iter().for_each(|last: &mut Column| {
                    last.after = input.argument();
                });
            }
            Kind::Char(letter) if letter.is_ascii_alphabetic() => {
                let class = match letter {
                    'c' | 'C' => "st-center",
                    'r' | 'R' | 'S' => "st-right",
                    _ => "",
                };
                all.push(Column { class, before: std::mem::take(&mut before), after: Vec::new() });
                input.skip("o");
            }
            // A width, or what stands between two columns.
            Kind::Open => drop(input.until(|kind| *kind == Kind::Close)),
            _ => {}
        }
    }
    all
}
