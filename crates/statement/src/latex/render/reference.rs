//! What points elsewhere: links, footnotes, and references to labels.

use std::collections::HashMap;
use std::rc::Rc;

use super::Renderer;
use crate::draft::{Draft, Place};
use crate::html::{self, escape};
use crate::latex::page::Style;

/// Surrounds the index of a reference until all labels are known. No text can hold it.
const PENDING: char = '\u{fdd1}';
const LONGEST_ANCHOR: usize = 100;

/// What a label stands for, such as "Figure" and "2".
#[derive(Debug, Default, Clone)]
struct Anchor {
    word: &'static str,
    number: String,
}

struct Use {
    label: String,
    has_word: bool,
    place: Rc<Place>,
}

#[derive(Default)]
pub(super) struct References {
    last: Anchor,
    labels: HashMap<String, Anchor>,
    uses: Vec<Use>,
    counts: HashMap<&'static str, usize>,
    footnotes: Vec<String>,
}

impl References {
    /// Says what the next label stands for.
    pub fn anchor(&mut self, word: &'static str, number: &str) {
        self.last = Anchor { word, number: number.chars().take(LONGEST_ANCHOR).collect() };
    }

    pub fn label(&mut self, label: String) {
        self.labels.insert(label, self.last.clone());
    }

    /// How many of a kind have been numbered.
    pub fn count(&mut self, kind: &'static str) -> &mut usize {
        self.counts.entry(kind).or_default()
    }

    /// Adds the footnotes, and fills in the references.
    pub fn complete(&self, html: &str, draft: &mut Draft<'_>) -> String {
        let mut whole = html.to_owned();
        for (text, number) in self.footnotes.iter().zip(1..) {
            whole += &format!("{}{text}</div>", html::footnote_start(number));
        }
        let mut pieces = whole.split(PENDING);
        let mut complete = pieces.next().unwrap_or_default().to_owned();
        while let Some((index, text)) = pieces.next().zip(pieces.next()) {
            if let Some(used) = index.parse().ok().and_then(|index: usize| self.uses.get(index)) {
                complete += &self.resolve(used, draft);
            }
            complete += text;
        }
        complete
    }

    fn resolve(&self, Use { label, has_word, place }: &Use, draft: &mut Draft<'_>) -> String {
        match self.labels.get(label).filter(|anchor| !anchor.number.is_empty()) {
            Some(Anchor { word, number }) if *has_word && !word.is_empty() => {
                format!("{word}\u{a0}{}", escape(number))
            }
            Some(anchor) => escape(&anchor.number),
            None => {
                let message = format!("nothing has the label {label}; add one after its caption");
                draft.note(place, &message);
                html::missing("??")
            }
        }
    }
}

impl Renderer<'_, '_> {
    pub(super) fn reference(&mut self, name: &str) -> bool {
        match name {
            "label" => self.references.label(self.input.name()),
            "ref" | "subref" | "nameref" | "autoref" | "cref" | "Cref" => {
                self.input.skip("*");
                let has_word = matches!(name, "autoref" | "cref" | "Cref");
                let (label, place) = (self.input.name(), self.place.clone());
                self.page.inline(&format!("{PENDING}{}{PENDING}", self.references.uses.len()));
                self.references.uses.push(Use { label, has_word, place });
            }
            "footnote" | "footnotemark" | "footnotetext" => self.footnote(name),
            "url" => {
                let address = escape(&self.input.name());
                self.page.inline(&format!("<a href=\"{address}\">{address}</a>"));
            }
            "href" => {
                self.input.skip("o");
                let (address, words) = (escape(&self.input.name()), self.input.argument());
                let words = self.fragment(words, self.page.style).html;
                self.page.styled(&format!("<a href=\"{address}\">{words}</a>"));
            }
            _ => return false,
        }
        true
    }

    fn footnote(&mut self, command: &str) {
        self.input.skip("o");
        let footnotes = &mut self.references.footnotes;
        let awaited = footnotes.last().filter(|last| last.is_empty() && command == "footnotetext");
        if awaited.is_none() {
            footnotes.push(String::new());
        }
        let number = footnotes.len();
        if command != "footnotetext" {
            self.page.styled(&html::footnote_mark(number));
        }
        if command != "footnotemark" {
            let text = self.input.argument();
            self.references.anchor("", &number.to_string());
            self.references.footnotes[number - 1] = self.fragment(text, Style::default()).html;
        }
    }
}
