//! CSV that a spreadsheet opens as it was meant.

use assize_model::printable;

/// It begins with a byte-order mark, which tells Excel its encoding.
pub(super) fn writer() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer(b"\xEF\xBB\xBF".to_vec())
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or changing it as a number or
/// a date. A plain whole number survives as it is.
pub(super) fn text(cell: &str) -> String {
    let cell = printable(cell.as_bytes()).replace(['\n', '\t'], " ");
    let start = cell.trim_start();
    let is_plain = start
        .parse::<u64>()
        .is_ok_and(|number| number < 100_000_000_000 && number.to_string() == cell);
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_figure = start.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && start.chars().all(|c| c.is_ascii_digit() || " .,:/%+-eE".contains(c));
    let is_truth = ["true", "false"].iter().any(|word| start.eq_ignore_ascii_case(word));
    // Where the list separator is a semicolon, a cell is split there, with or without quotes.
    let cell = cell.replace(';', ",");
    if !is_plain && (is_formula || is_figure || is_truth) { format!("'{cell}") } else { cell }
}
