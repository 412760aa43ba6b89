//! From tokens without the author's macros to HTML. Each module here knows one family of commands.

mod environment;
mod figure;
mod font;
mod list;
mod math;
mod reference;
mod structure;
mod table;
mod text;

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use self::figure::Float;
use self::list::List;
use self::reference::References;
use super::macros::{self, Macros};
use super::page::{Fragment, Page, Style};
use super::stream::{Fuel, Stream};
use super::token::{Kind, Token};
use super::units;
use super::vocabulary::{IGNORED, look_up};
use crate::draft::{Draft, Place};
use crate::html;

/// Of environments and arguments within each other, each of which takes stack.
const DEEPEST: usize = 32;
const LARGEST: usize = 4 << 20;
/// In fuel: a command is looked for in several tables.
const COST_OF_COMMAND: usize = 10;

thread_local! {
    static TEXT_MACROS: Macros = macros::built_in(include_str!("text.tex"));
}

pub(super) struct Renderer<'a, 'd> {
    draft: &'a mut Draft<'d>,
    input: Stream,
    page: Page,
    /// That of the last token.
    place: Rc<Place>,
    depth: usize,
    references: References,
    /// The author's own, as classes.
    colours: HashMap<String, Option<&'static str>>,
    list: Option<List>,
    float: Float,
    /// The colour that the current cell has asked for.
    shade: Option<&'static str>,
    /// Whether a quotation was opened in a typewriter's font, and is yet to be closed.
    is_in_quotes: bool,
    is_polygon: bool,
    samples_placed: usize,
}

impl<'a, 'd> Renderer<'a, 'd> {
    pub fn new(draft: &'a mut Draft<'d>, fuel: &Fuel, start: &Place) -> Self {
        Self {
            draft,
            input: Stream::new(Vec::new(), fuel),
            page: Page::default(),
            place: Rc::new(start.clone()),
            depth: 0,
            references: References::default(),
            colours: HashMap::new(),
            list: None,
            float: Float::default(),
            shade: None,
            is_in_quotes: false,
            is_polygon: false,
            samples_placed: 0,
        }
    }

    pub fn document(mut self, tokens: Vec<Token>) -> String {
        self.run(tokens);
        self.page.end_paragraph();
        let html = mem::take(&mut self.page).finish().html;
        self.references.complete(&html, self.draft)
    }

    pub fn lone_formula(mut self, tokens: Vec<Token>, is_display: bool) -> String {
        self.formula(tokens, is_display);
        let html = mem::take(&mut self.page).finish().html;
        self.references.complete(&html, self.draft)
    }

    /// Writes `tokens` to the page, as a group.
    fn run(&mut self, tokens: Vec<Token>) {
        if self.depth >= DEEPEST {
            return self
                .fail("This part cannot be shown", "this is nested too deeply; simplify it");
        }
        let inner = Stream::new(tokens, &self.input.fuel);
        let (outer, style) = (mem::replace(&mut self.input, inner), self.page.style);
        let mut groups = Vec::new();
        self.depth += 1;
        while let Some(token) = self.input.next() {
            self.place = token.place.clone();
            match (&token.kind, token.command()) {
                (Kind::Open, _) | (_, Some("begingroup" | "bgroup")) => {
                    groups.push((self.page.style, token.place));
                }
                (Kind::Close, _) | (_, Some("endgroup" | "egroup")) => match groups.pop() {
                    Some((style, _)) => self.page.style = style,
                    None => self.note("this } closes nothing; remove it, or write \\}"),
                },
                _ => self.token(&token),
            }
            if self.page.len() > LARGEST {
                self.input.fuel.spend(usize::MAX);
            }
        }
        if let Some((_, place)) = groups.first().filter(|_| !self.input.fuel.is_spent()) {
            self.draft.note(place, "this { is never closed; close it, or write \\{");
        }
        self.depth -= 1;
        (self.input, self.page.style) = (outer, style);
    }

    /// Renders `tokens` apart from the page.
    fn fragment(&mut self, tokens: Vec<Token>, style: Style) -> Fragment {
        let outer = mem::replace(&mut self.page, Page::new(Style { align: None, ..style }));
        self.run(tokens);
        mem::replace(&mut self.page, outer).finish()
    }

    /// The next argument as HTML, in the ordinary style.
    fn argument_html(&mut self) -> String {
        let argument = self.input.argument();
        self.fragment(argument, Style::default()).html
    }

    /// Writes `tokens` between the tags of a block.
    fn enclose(&mut self, start: &str, tokens: Vec<Token>, end: &str) {
        self.page.block(start);
        self.run(tokens);
        self.page.block(end);
    }

    fn token(&mut self, token: &Token) {
        match &token.kind {
            Kind::Char('$') => self.dollar(),
            Kind::Char(c) => self.character(*c),
            Kind::Space => self.page.space(),
            Kind::Paragraph => self.page.end_paragraph(),
            Kind::Verbatim(text) => self.page.text(text),
            Kind::Missing(what) => self.page.styled(&html::missing(what)),
            Kind::Command(name) => self.command(name, token),
            Kind::Begin(name) => self.environment(name, token),
            Kind::End(name) => self.note(&format!("\\end{{{name}}} ends nothing; remove it")),
            Kind::Open | Kind::Close => {}
        }
    }

    fn command(&mut self, name: &str, token: &Token) {
        self.input.fuel.spend(COST_OF_COMMAND);
        if let Some(definition) = TEXT_MACROS.with(|macros| macros.get(name).cloned()) {
            return definition.apply(token, &mut self.input);
        }
        let is_known = self.font(name)
            || self.structure(name)
            || self.figure(name)
            || self.reference(name)
            || self.math(name)
            || self.spacing(name)
            || self.symbol(name)
            || units::apply(token, &mut self.input)
            || look_up(IGNORED, name).map(|shape| self.input.skip(shape)).is_some();
        if !is_known {
            let message =
                format!("\\{name} is not known; define it with \\newcommand, or avoid it");
            self.fail(&format!("\\{name}"), &message);
        }
    }

    fn note(&mut self, message: &str) {
        self.draft.note(&self.place, message);
    }

    /// Leaves a mark for the reader, and a note for the organiser.
    fn fail(&mut self, mark: &str, message: &str) {
        self.note(message);
        self.page.styled(&html::missing(mark));
    }
}
