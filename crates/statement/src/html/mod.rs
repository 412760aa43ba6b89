//! From HTML that nobody trusts to HTML that a page can hold.
//!
//! `tidy` makes it useful and accessible, and reports what will be lost. Safety rests on `sanitise`
//! alone, which comes after it.

pub(crate) mod colour;
mod sanitise;
mod tags;
mod tidy;

use self::tags::{Piece, Pieces};
use crate::draft::{Draft, is_noise};

/// Stands for the address of a statement's files. Unicode keeps it free for such uses.
pub(crate) const FILES: char = '\u{fdd0}';

pub(crate) fn finish(untrusted: &str, draft: &mut Draft<'_>) -> String {
    sanitise::clean(&tidy::tidy(untrusted, draft))
}

/// For text, and for an attribute in either kind of quotes.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Undoes [`escape`], and what Markdown's writer does to an address.
fn unescape(html: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&#x27;", "'")];
    let text = entities.iter().fold(html.to_owned(), |text, (entity, c)| text.replace(entity, c));
    text.replace("&amp;", "&")
}

/// The words in HTML of our own making, on one line.
pub(crate) fn plain(html: &str) -> String {
    let texts = Pieces(html).filter_map(|piece| match piece {
        Piece::Text(text) => Some(text),
        Piece::Open(tag) if tag.name == "br" => Some(" "),
        _ => None,
    });
    let text = unescape(&texts.collect::<String>().replace("&nbsp;", " ")).replace(is_noise, "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Stands where the author wants a sample, so that what is said of it can be told from the rest.
pub(crate) fn sample_mark(number: usize) -> String {
    format!("<p class=\"st-sample\">Sample {number}</p>")
}

/// The mark that tells a reader that something should have been here.
pub(crate) fn missing(what: &str) -> String {
    format!("<span class=\"st-missing\">{}</span>", escape(what))
}

pub(crate) fn footnote_mark(number: usize) -> String {
    format!("<sup><a href=\"#note-{number}\" aria-label=\"Footnote {number}\">{number}</a></sup>")
}

/// Opens a `div`.
pub(crate) fn footnote_start(number: usize) -> String {
    format!("<div class=\"st-footnote\" id=\"note-{number}\"><sup>{number}</sup> ")
}
