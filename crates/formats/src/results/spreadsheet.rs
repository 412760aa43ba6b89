//! CSV that a spreadsheet opens as it was meant.

use assize_model::printable;

/// It begins with a byte-order mark, which tells Excel its encoding.
pub(super) fn writer() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer(b"\xEF\xBB\xBF".to_vec())
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
pub(super) fn inert(cell: &str) -> String {
    // Where the list separator is a semicolon, a cell is split there, with or without quotes.
    let cell = printable(cell.as_bytes()).replace(['\n', '\t'], " ").replace(';', ",");
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}") } else { cell }
}

/// The same, and from changing it as a number or a date. A plain whole number survives as it is.
pub(super) fn text(cell: &str) -> String {
    let cell = inert(cell);
    let start = cell.trim_start();
    let is_plain = start
        .parse::<u64>()
        .is_ok_and(|number| number < 100_000_000_000 && number.to_string() == cell);
    let is_figure = start.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && start.chars().all(|c| c.is_ascii_digit() || " .,:/%+-eE".contains(c));
    let is_truth = ["true", "false"].iter().any(|word| start.eq_ignore_ascii_case(word));
    if !is_plain && (is_figure || is_truth) { format!("'{cell}") } else { cell }
}

pub(super) fn optional(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

pub(super) fn table(mut lines: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut csv = writer();
    let written = lines.try_for_each(|line| csv.write_record(line));
    written.ok().and(csv.into_inner().ok()).expect("lines of one length can be written to memory")
}
