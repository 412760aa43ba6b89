//! Lists. An item is left open, for the next one or the list's end to close.

use super::Renderer;
use crate::latex::token::{self, Token};

/// How `enumitem` and `enumerate` ask for a kind of number, and HTML's name for it.
const NUMBERINGS: &[(&str, char)] =
    &[("alph", 'a'), ("Alph", 'A'), ("roman", 'i'), ("Roman", 'I'), ("arabic", '1')];

#[derive(Debug, Clone, Copy)]
pub(super) enum List {
    Bullets,
    Numbers { next: u32, kind: char },
    Terms,
}

impl Renderer<'_, '_> {
    pub(super) fn list(&mut self, name: &str) {
        let options = self.input.optional().unwrap_or_default();
        let (list, start, end) = match name {
            "description" => (List::Terms, "<dl>".to_owned(), "</dl>"),
            "itemize" | "compactitem" => (List::Bullets, "<ul>".to_owned(), "</ul>"),
            _ => {
                let start = token::option(&options, "start").map(token::name);
                let next = start.and_then(|start| start.parse().ok()).unwrap_or(1);
                let kind = numbering(&options).unwrap_or('1');
                let tag = format!("<ol type=\"{kind}\" start=\"{next}\">");
                (List::Numbers { next, kind }, tag, "</ol>")
            }
        };
        let (outer, body) = (self.list.replace(list), self.input.rest());
        self.enclose(&start, body, end);
        self.list = outer;
    }

    pub(super) fn item(&mut self) {
        let label = self.input.optional().map(|label| self.fragment(label, self.page.style).html);
        match (&mut self.list, &label) {
            (Some(List::Terms), _) => {
                return self.page.block(&format!("<dt>{}</dt><dd>", label.unwrap_or_default()));
            }
            (None, _) => self.page.end_paragraph(),
            (_, Some(_)) => self.page.block("<li class=\"st-labelled\">"),
            (Some(List::Bullets), None) => self.page.block("<li>"),
            (Some(List::Numbers { next, kind }), None) => {
                self.references.anchor("", &numeral(*next, *kind));
                self.page.block(&format!("<li value=\"{next}\">"));
                *next = next.saturating_add(1);
            }
        }
        if let Some(label) = label {
            self.page.styled(&label);
            self.page.space();
        }
    }
}

fn numbering(options: &[Token]) -> Option<char> {
    let pattern = token::source(options);
    let named = NUMBERINGS.iter().find(|(name, _)| pattern.contains(&format!("\\{name}")));
    let shown = pattern.trim_matches(|c: char| !c.is_alphanumeric()).parse().ok();
    named.map(|it| it.1).or(shown.filter(|&c| "aAiI".contains(c)))
}

/// The number as a browser shows it.
fn numeral(number: u32, kind: char) -> String {
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let text = match (kind.to_ascii_lowercase(), number as usize) {
        ('a', n @ 1..=26) => char::from(b'a' + n as u8 - 1).to_string(),
        ('i', n @ 1..40) => "x".repeat(n / 10) + ONES[n % 10],
        _ => number.to_string(),
    };
    if kind.is_uppercase() { text.to_uppercase() } else { text }
}
