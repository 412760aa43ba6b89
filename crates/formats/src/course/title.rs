//! Telling a list's title from the first of its names, where there is no header for it to stand above.

use crate::table::Row;

/// Whether the first of these rows, each of one cell, is marked as a title or is unlike all the others.
pub(super) fn begins_with_title(rows: &[Row]) -> bool {
    let [first, others @ ..] = rows else { return false };
    let has = |row: &Row, sign: fn(char) -> bool| row.cells[0].contains(sign);
    let (has_address, has_digit) = (|row| has(row, |c| c == '@'), |row| has(row, char::is_numeric));
    let is_marked = first.cells[0].starts_with('#') || first.cells[0].ends_with(':');
    // One other row sets no pattern.
    let [second, .., last] = others else { return is_marked };
    let stands_apart =
        second.line > first.line + 1 && last.line - second.line + 1 == others.len() as u64;
    let is_unlike =
        others.iter().all(has_address) || has_digit(first) && !others.iter().any(has_digit);
    is_marked || !has_address(first) && (stands_apart || is_unlike)
}
