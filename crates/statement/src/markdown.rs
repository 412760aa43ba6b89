//! Markdown, with tables, footnotes, mathematics and a package's constants.

use std::collections::HashMap;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::draft::{Draft, Place};
use crate::html::{self, escape};
use crate::latex::Latex;

const LARGEST_FILLED: usize = 1 << 20;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

pub(crate) fn render(text: &str, draft: &mut Draft<'_>) -> String {
    let text = fill_constants(text, draft);
    let line_ends: Vec<_> = text.match_indices('\n').map(|(end, _)| end).collect();
    let (mut events, mut formulas) = (Vec::new(), Latex::default());
    for (event, span) in Parser::new_ext(&text, OPTIONS).into_offset_iter() {
        let is_display = matches!(event, Event::DisplayMath(_));
        let (Event::InlineMath(latex) | Event::DisplayMath(latex)) = &event else {
            events.push(event);
            continue;
        };
        let line = Some(line_ends.partition_point(|&end| end < span.start) + 1);
        let place = Place { file: draft.path.clone(), line };
        let mathml = formulas.formula(latex, is_display, &place, draft);
        events.push(Event::InlineHtml(mathml.into()));
    }

    let (mut rest, mut writer) = (without_title(&events, &draft.problem.name), Writer::default());
    while !rest.is_empty() {
        rest = &rest[writer.write(rest, draft)..];
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, writer.events.into_iter());
    html
}

fn fill_constants(text: &str, draft: &mut Draft<'_>) -> String {
    let (mut filled, mut rest, mut samples_placed) = (String::new(), text, 0);
    while let Some(start) = rest.find("{{") {
        filled.push_str(&rest[..start]);
        rest = &rest[start..];
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        let name = rest[2..].split(|c| !is_name(c)).next().unwrap_or_default();
        let mark;
        let value = match name {
            "nextsample" => {
                samples_placed += 1;
                mark = format!("\n\n{}\n\n", html::sample_mark(samples_placed));
                Some(mark.as_str())
            }
            "remainingsamples" => Some(""),
            _ => draft.problem.constants.get(name).map(String::as_str),
        };
        let (value, length) = match value.filter(|_| rest[2 + name.len()..].starts_with("}}")) {
            Some(value) => (value, name.len() + 4),
            None => ("{", 1),
        };
        if filled.len() + value.len() > LARGEST_FILLED {
            let place = draft.place_of(name);
            draft.note(&place, "constants make this too long, and it is cut short; shorten them");
            return filled;
        }
        filled.push_str(value);
        rest = &rest[length..];
    }
    filled + rest
}

/// A README opens with the problem's name, which the page has already.
fn without_title<'a, 'e>(events: &'a [Event<'e>], name: &str) -> &'a [Event<'e>] {
    match events {
        [
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }),
            Event::Text(title),
            Event::End(_),
            rest @ ..,
        ] if title.to_lowercase() == name.to_lowercase() => rest,
        _ => events,
    }
}

/// Replaces the events for which the library's own HTML will not do.
#[derive(Default)]
struct Writer<'e> {
    events: Vec<Event<'e>>,
    footnotes: HashMap<String, usize>,
    columns: Vec<Alignment>,
    column: usize,
    is_in_head: bool,
}

impl<'e> Writer<'e> {
    /// Takes the first of `events`, and any that belong to it. Says how many that was.
    fn write(&mut self, events: &[Event<'e>], draft: &Draft<'_>) -> usize {
        let (html, taken) = match events {
            [Event::Start(Tag::CodeBlock(kind)), rest @ ..] => {
                let lines = rest.iter().map_while(text_of);
                let language = match kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',']).next(),
                    CodeBlockKind::Indented => None,
                };
                let code: String = lines.clone().collect();
                (draft.listing(&code, language.unwrap_or_default()), lines.count() + 2)
            }
            // Packages credit a picture in the text of an image that stands alone.
            [
                Event::Start(Tag::Paragraph),
                Event::Start(Tag::Image { dest_url, title, .. }),
                rest @ ..,
            ] if lone_image(rest).is_some() => {
                let length = lone_image(rest).unwrap_or_default();
                let alt: String = rest[..length].iter().filter_map(text_of).collect();
                let image = format!("<img src=\"{}\" alt=\"{}\">", escape(dest_url), escape(&alt));
                self.events.push(Event::Html(format!("<figure>{image}<figcaption>").into()));
                match title.is_empty() {
                    true => self.events.extend_from_slice(&rest[..length]),
                    false => self.events.push(Event::Text(title.clone())),
                }
                ("</figcaption></figure>".to_owned(), length + 4)
            }
            [Event::FootnoteReference(name), ..] => (html::footnote_mark(self.footnote(name)), 1),
            [Event::Start(Tag::FootnoteDefinition(name)), ..] => {
                (html::footnote_start(self.footnote(name)), 1)
            }
            [Event::Start(Tag::TableCell), ..] => (self.cell(), 1),
            [Event::End(TagEnd::TableCell), ..] => {
                (if self.is_in_head { "</th>" } else { "</td>" }.to_owned(), 1)
            }
            _ => {
                events.iter().take(1).for_each(|event| self.pass(event));
                return 1;
            }
        };
        self.events.push(Event::Html(html.into()));
        taken.min(events.len())
    }

    fn pass(&mut self, event: &Event<'e>) {
        match event {
            Event::Start(Tag::Table(columns)) => self.columns.clone_from(columns),
            Event::Start(Tag::TableHead) => (self.column, self.is_in_head) = (0, true),
            Event::Start(Tag::TableRow) => (self.column, self.is_in_head) = (0, false),
            _ => {}
        }
        self.events.push(event.clone());
    }

    /// The library aligns cells with inline styles.
    fn cell(&mut self) -> String {
        let class = match self.columns.get(self.column) {
            Some(Alignment::Center) => " class=\"st-center\"",
            Some(Alignment::Right) => " class=\"st-right\"",
            _ => "",
        };
        self.column += 1;
        format!("<{}{class}>", if self.is_in_head { "th" } else { "td" })
    }

    fn footnote(&mut self, name: &str) -> usize {
        let next = self.footnotes.len() + 1;
        *self.footnotes.entry(name.to_lowercase()).or_insert(next)
    }
}

/// How many events describe an image, if its paragraph ends with it.
fn lone_image(events: &[Event<'_>]) -> Option<usize> {
    let length = events.iter().position(|event| *event == Event::End(TagEnd::Image))?;
    (events.get(length + 1) == Some(&Event::End(TagEnd::Paragraph))).then_some(length)
}

fn text_of<'a>(event: &'a Event<'_>) -> Option<&'a str> {
    match event {
        Event::Text(text) | Event::Code(text) => Some(text),
        _ => None,
    }
}
