//! What every statement's HTML needs, whatever it was made from: its files, headings in order, and
//! the keyboard's way into what scrolls.
//!
//! It also closes each element and bounds their nesting, since a parser's repair of misnested HTML
//! takes quadratic time and space.

use super::sanitise::{self, ID_PREFIX};
use super::tags::{Piece, Pieces, Tag};
use super::{FILES, colour, escape, missing, unescape};
use crate::draft::{Draft, Place};

const DEEPEST: usize = 120;
const LARGEST: usize = 4 << 20;
const LONGEST_ADDRESS: usize = 2000;
/// Browsers break a line beside any formula, even before these or after a bracket.
const CLOSING: [char; 5] = [')', ',', '.', ':', ';'];
const VOID: &[&str] = &["br", "hr", "img"];
/// A parser copies these, with their attributes, into each block that they are left open around.
const FORMATTING: &[&str] = &["b", "code", "em", "i", "s", "small", "strong", "u"];

struct Open {
    /// As the author wrote it.
    name: String,
    end: String,
    /// Where its start tag begins in the output, and where that ends.
    start: (usize, usize),
}

struct Tidier<'a, 'd> {
    draft: &'a mut Draft<'d>,
    html: String,
    open: Vec<Open>,
    /// The author's levels of the headings that lead to here.
    headings: Vec<u8>,
}

pub(super) fn tidy(html: &str, draft: &mut Draft<'_>) -> String {
    let mut tidier = Tidier { draft, html: String::new(), open: Vec::new(), headings: Vec::new() };
    let mut pieces = Pieces(html);
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Text(text) => tidier.text(text),
            Piece::Open(tag) => tidier.start(tag, &mut pieces),
            Piece::Close(name) => tidier.end(&name),
        }
        if tidier.html.len() > LARGEST || tidier.open.len() > DEEPEST {
            let place = Place { file: tidier.draft.path.clone(), line: None };
            let message = "this is too long or too deeply nested, and is cut short; simplify it";
            tidier.draft.note(&place, message);
            tidier.html.truncate(tidier.html.floor_char_boundary(LARGEST));
            tidier.html.push_str(&missing("The rest cannot be shown"));
            return tidier.html;
        }
    }
    tidier.close_down_to(0);
    tidier.html
}

impl Tidier<'_, '_> {
    fn text(&mut self, text: &str) {
        let rest = text.trim_start_matches(CLOSING);
        if self.html.ends_with("</math></span>") {
            let inside = self.html.len() - "</span>".len();
            self.html.insert_str(inside, &text[..text.len() - rest.len()]);
            return self.html.push_str(rest);
        }
        self.html.push_str(text);
    }

    fn start(&mut self, mut tag: Tag, rest: &mut Pieces<'_>) {
        let name = tag.name.clone();
        self.close_implied_by(&name);
        self.restyle(&mut tag);
        let (mut before, mut after) = ("", "");
        match name.as_str() {
            "style" | "title" | "annotation" => return rest.skip_to_end_of(&name),
            "script" | "svg" | "iframe" | "object" | "embed" | "video" | "audio" | "canvas" => {
                return self.leave_out(&tag, rest);
            }
            "img" => return self.image(tag),
            "a" => self.link(&mut tag),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => tag.name = self.heading(name.as_bytes()[1]),
            "pre" => tag.set("tabindex", "0"),
            "table" => (before, after) = ("<div class=\"st-scroll\" tabindex=\"0\">", "</div>"),
            "math" if tag.get("display") == Some("block") => {
                (before, after) = ("<span class=\"st-scroll\" tabindex=\"0\">", "</span>");
            }
            "math" => {
                let has_bracket = self.html.ends_with('(');
                self.html.truncate(self.html.len() - usize::from(has_bracket));
                self.html.push_str("<span class=\"st-together\">");
                (before, after) = (if has_bracket { "(" } else { "" }, "</span>");
            }
            _ => {}
        }
        if !sanitise::keeps(&tag.name) {
            return;
        } else if FORMATTING.contains(&tag.name.as_str()) {
            tag.attributes.clear();
        }
        let start = self.html.len();
        self.html.extend([before, &tag.to_string()]);
        if !VOID.contains(&name.as_str()) {
            let end = format!("</{}>{after}", tag.name);
            self.open.push(Open { name, end, start: (start, self.html.len()) });
            if tag.closes_itself {
                self.close_down_to(self.open.len() - 1);
            }
        }
    }

    fn end(&mut self, name: &str) {
        if let Some(depth) = self.open.iter().rposition(|open| open.name == name) {
            self.close_down_to(depth);
        }
    }

    /// Closes what HTML lets an author leave open.
    fn close_implied_by(&mut self, name: &str) {
        let implied: &[&str] = match name {
            "p" => &["p"],
            "li" => &["p", "li"],
            "dt" | "dd" => &["p", "dt", "dd"],
            "td" | "th" => &["p", "td", "th"],
            "tr" => &["p", "td", "th", "tr"],
            _ => return,
        };
        let kept = self.open.iter().rposition(|open| !implied.contains(&open.name.as_str()));
        self.close_down_to(kept.map_or(0, |depth| depth + 1));
    }

    fn close_down_to(&mut self, depth: usize) {
        for Open { end, start, .. } in self.open.split_off(depth).into_iter().rev() {
            // A screen reader would announce these, and have nothing to say.
            let is_empty = self.html[start.1..].trim_start().is_empty();
            match end.as_str() {
                "</th>" if is_empty => {
                    self.html.replace_range(start.0..start.0 + 3, "<td");
                    self.html.push_str("</td>");
                }
                "</a>" | "</figcaption>" | "</h2>" | "</h3>" | "</h4>" | "</h5>" | "</h6>"
                    if is_empty =>
                {
                    self.html.truncate(start.0);
                }
                _ => self.html.push_str(&end),
            }
        }
    }

    /// Turns the old ways to style an element into classes.
    fn restyle(&self, tag: &mut Tag) {
        let mut classes = colour::classes_for(tag.get("style").unwrap_or_default());
        if tag.name == "center" || tag.get("align") == Some("center") {
            classes.push("st-center");
        }
        classes.into_iter().for_each(|class| tag.add_class(class));
        let modern = match tag.name.as_str() {
            "center" | "section" | "article" | "header" | "footer" | "aside" => "div",
            "tt" => "code",
            "strike" => "s",
            _ => return,
        };
        tag.name = modern.to_owned();
    }

    fn leave_out(&mut self, tag: &Tag, rest: &mut Pieces<'_>) {
        let place = self.draft.place_of(&format!("<{}", tag.name));
        let message = format!("<{}> is left out; use text, or an image in a file", tag.name);
        self.draft.note(&place, &message);
        if !tag.closes_itself && tag.name != "embed" {
            rest.skip_to_end_of(&tag.name);
        }
        if tag.name != "script" {
            self.html.push_str(&missing("This part cannot be shown"));
        }
    }

    /// The page has the `h1`, and no level may be skipped.
    fn heading(&mut self, level: u8) -> String {
        self.headings.retain(|&outer| outer < level);
        self.headings.push(level);
        format!("h{}", (self.headings.len() + 1).min(6))
    }

    fn image(&mut self, mut tag: Tag) {
        let name = file_name(tag.get("src").unwrap_or_default());
        let place = self.draft.place_of(&name);
        let Some(figure) = self.draft.figure(&name, &place) else {
            let alt = unescape(tag.get("alt").filter(|alt| !alt.is_empty()).unwrap_or(&name));
            return self.html.push_str(&missing(&format!("Missing figure: {alt}")));
        };
        tag.set("src", format!("{FILES}{}", figure.key));
        if tag.get("alt").is_none_or(|alt| alt.trim().is_empty()) {
            let stem = figure.key.split('.').next().unwrap_or_default();
            tag.set("alt", format!("Figure: {}", stem.replace(['_', '-'], " ")));
        }
        self.html.push_str(&tag.to_string());
    }

    fn link(&mut self, tag: &mut Tag) {
        let address = tag.get("href").unwrap_or_default().trim().to_owned();
        let label = tag.get("aria-label").filter(|label| label.len() < 100).map(str::to_owned);
        tag.attributes = label.map(|label| ("aria-label".to_owned(), label)).into_iter().collect();
        let target = match address.strip_prefix('#') {
            _ if address.is_empty() => return,
            _ if address.len() > LONGEST_ADDRESS => Err("is too long; shorten it".to_owned()),
            Some(id) => Ok(format!("#{ID_PREFIX}{id}")),
            None if sanitise::has_scheme(&address) => Ok(address.clone()),
            None if address.starts_with("www.") => Ok(format!("https://{address}")),
            None => self.download(&file_name(&address)),
        };
        match target {
            Ok(target) => tag.set("href", target),
            Err(reason) => {
                tag.attributes.clear();
                let place = self.draft.place_of(&address);
                let start: String = address.chars().take(100).collect();
                self.draft.note(&place, &format!("the link's target {start} {reason}"));
            }
        }
    }

    fn download(&mut self, name: &str) -> Result<String, String> {
        let (path, contents) = self.draft.read(&[name.to_owned()])?;
        let key = self.draft.statement.store_download(&path, contents);
        key.map(|key| format!("{FILES}{}", escape(&key))).ok_or("is too large; shrink it".into())
    }
}

/// The name of the file at a relative address.
fn file_name(address: &str) -> String {
    let address = unescape(address);
    let (mut bytes, mut rest) = (Vec::new(), address.as_bytes());
    while let [first, after @ ..] = rest {
        let digits = after.get(..2).filter(|_| *first == b'%').and_then(|d| str::from_utf8(d).ok());
        let decoded = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(decoded.unwrap_or(*first));
        rest = if decoded.is_some() { &after[2..] } else { after };
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
