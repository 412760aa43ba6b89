//! Formulas. They are reduced to what the MathML library knows, and text within them is rendered
//! here and put in afterwards.

use super::Renderer;
use crate::formula;
use crate::html;
use crate::latex::macros::{self, Macros};
use crate::latex::page::Style;
use crate::latex::stream::Stream;
use crate::latex::token::{self, Kind, Token};
use crate::latex::units;
use crate::latex::vocabulary::{IGNORED, look_up};

/// With a character from [`FIRST_INDEX`] on, it holds the place of some text. No text can hold it.
const SLOT: char = '\u{fdd2}';
const FIRST_INDEX: u32 = 0xf_0000;
/// In fuel: each is converted on a thread of its own.
const COST_OF_FORMULA: usize = 150;
/// Their argument is text.
const TEXT_COMMANDS: &[&str] = &[
    "text",
    "mbox",
    "hbox",
    "fbox",
    "textrm",
    "textnormal",
    "textup",
    "textbf",
    "textit",
    "textsf",
    "textsc",
    "texttt",
    "t",
    "emph",
    "verb",
    "ref",
    "eqref",
    "textsuperscript",
];
/// What stands between its arguments, and the command that does the same before them.
const INFIXES: &str = "over:frac choose:binom";
/// The library would expand these without any bound.
const DEFINITIONS: &[&str] =
    &["def", "let", "futurelet", "newcommand", "renewcommand", "providecommand"];
const SIZES: &[&str] =
    &["tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large"];

thread_local! {
    static MATH_MACROS: Macros = macros::built_in(include_str!("math.tex"));
}

#[derive(Default)]
struct Reduced {
    latex: String,
    texts: Vec<String>,
    /// Where each open group starts in `latex`, and whether `\over` has made it two arguments.
    groups: Vec<(usize, bool)>,
    /// That of the current line.
    number: Option<String>,
}

impl Renderer<'_, '_> {
    pub(super) fn dollar(&mut self) {
        let is_display = self.input.eat_char('$');
        self.formula_until(&Kind::Char('$'), is_display);
        if is_display {
            self.input.eat_char('$');
        }
    }

    pub(super) fn math(&mut self, name: &str) -> bool {
        match name {
            "(" => self.formula_until(&Kind::Command(")".into()), false),
            "[" => self.formula_until(&Kind::Command("]".into()), true),
            "ensuremath" => {
                let tokens = self.input.argument();
                self.formula(tokens, false);
            }
            _ => return false,
        }
        true
    }

    fn formula_until(&mut self, end: &Kind, is_display: bool) {
        let (tokens, last) = self.input.until(|kind| kind == end || *kind == Kind::Paragraph);
        if last.as_ref().is_some_and(|last| last.kind == *end) {
            return self.formula(tokens, is_display);
        }
        self.input.push(last.into_iter().collect());
        self.input.push(tokens);
        self.fail("$", "this formula is never closed; close it, or write \\$ for a dollar");
    }

    pub(super) fn math_environment(&mut self, name: &str, begin: &Token) {
        let inner = match name {
            "align" | "flalign" | "alignat" => Some("aligned"),
            "gather" | "multline" => Some("gathered"),
            "eqnarray" => Some("darray"),
            _ => None,
        };
        self.input.skip(if name == "alignat" { "m" } else { "" });
        let mut tokens = self.input.rest();
        if let Some(inner) = inner {
            let mut start = vec![Kind::Begin(inner.into())];
            if name == "eqnarray" {
                start.extend([[Kind::Open].as_slice(), &['r', 'c', 'l'].map(Kind::Char)].concat());
                start.push(Kind::Close);
            }
            tokens.splice(..0, start.into_iter().map(|kind| begin.with(kind)));
            tokens.push(begin.with(Kind::End(inner.into())));
        }
        self.formula(tokens, name != "math");
    }

    pub(super) fn formula(&mut self, tokens: Vec<Token>, is_display: bool) {
        if !self.input.fuel.spend(COST_OF_FORMULA) {
            return;
        }
        let (place, written) = (self.place.clone(), token::source(&tokens));
        let mathml = self.reduce(tokens).and_then(|Reduced { latex, texts, .. }| {
            let mathml = formula::to_mathml(&latex, is_display)?;
            let fill = |mathml: String, (index, text): (usize, &String)| {
                mathml.replacen(&slot(index), text, 1)
            };
            Ok(texts.iter().enumerate().fold(mathml, fill))
        });
        match mathml {
            Ok(mathml) => self.page.inline(&mathml),
            Err(reason) => {
                self.place = place;
                let message = format!("a formula is shown as it is written, since {reason}");
                let start: String = written.trim().chars().take(40).collect();
                self.fail(written.trim(), &format!("{message}; mend ${start}$"));
            }
        }
    }

    fn reduce(&mut self, tokens: Vec<Token>) -> Result<Reduced, String> {
        let (mut input, mut reduced) = (Stream::new(tokens, &self.input.fuel), Reduced::default());
        reduced.groups.push((0, false));
        while let Some(token) = input.next() {
            match &token.kind {
                Kind::Open => {
                    reduced.latex.push('{');
                    reduced.groups.push((reduced.latex.len(), false));
                }
                Kind::Close => {
                    reduced.end_group();
                    reduced.latex.push('}');
                }
                Kind::Command(name) => {
                    self.reduce_command(name, &token, &mut input, &mut reduced)?
                }
                Kind::Missing(what) => reduced.push_text(html::missing(what)),
                Kind::Verbatim(text) => reduced.push_text(html::escape(text)),
                // A name is the one place where a command could pass unseen.
                Kind::Begin(name) | Kind::End(name) if name.contains('\\') => {
                    return Err("an environment's name has a command in it".to_owned());
                }
                Kind::End(_) if input.peek().is_none() => {
                    reduced.end_line();
                    reduced.latex += &token::source(&[token]);
                }
                // TeX takes one digit, where the library would take the whole number.
                Kind::Char(script @ ('^' | '_')) => {
                    input.skip_spaces();
                    reduced.latex.push(*script);
                    if matches!(input.peek(), Some(Kind::Char('0'..='9'))) {
                        reduced.latex += &format!("{{{}}}", input.name());
                    }
                }
                _ => reduced.latex += &token::source(&[token]),
            }
            formula::check_length(&reduced.latex)?;
        }
        reduced.end_group();
        reduced.end_line();
        Ok(reduced)
    }

    fn reduce_command(
        &mut self,
        name: &str,
        token: &Token,
        input: &mut Stream,
        reduced: &mut Reduced,
    ) -> Result<(), String> {
        input.fuel.spend(super::COST_OF_COMMAND);
        if let Some(definition) = MATH_MACROS.with(|macros| macros.get(name).cloned()) {
            definition.apply(token, input);
        } else if TEXT_COMMANDS.contains(&name) {
            let argument = input.argument();
            let gap = |edge: Option<&Token>| match edge {
                Some(Token { kind: Kind::Space, .. }) => "\u{a0}",
                _ => "",
            };
            let (before, after) = (gap(argument.first()), gap(argument.last()));
            let mut call = vec![token.clone(), token.with(Kind::Open)];
            call.extend(argument.into_iter().chain([token.with(Kind::Close)]));
            let html = self.fragment(call, Style::default()).html;
            reduced.push_text(format!("{before}{html}{after}"));
        } else if let Some(command) = look_up(INFIXES, name) {
            reduced.split_group(command);
        } else if name == "label" {
            // Only an equation that has a label needs a number.
            let count = self.references.count("equation");
            *count += 1;
            let number = count.to_string();
            self.references.anchor("", &number);
            self.references.label(input.name());
            reduced.number = Some(number);
        } else if DEFINITIONS.contains(&name) {
            return Err(format!("it has a \\{name} that was made by a macro"));
        } else if let Some(shape) = look_up(IGNORED, name).filter(|_| name != "!") {
            input.skip(shape);
        } else if !SIZES.contains(&name) && !units::apply(token, input) {
            if name == "\\" {
                reduced.end_line();
            } else if name == "operatorname" {
                input.skip("*");
            }
            reduced.latex += &token::source(std::slice::from_ref(token));
        }
        Ok(())
    }
}

impl Reduced {
    fn push_text(&mut self, html: String) {
        self.latex += &format!("{{\\text{{{}}}}}", slot(self.texts.len()));
        // A browser would put each child of the element on a line of its own.
        self.texts.push(format!("<span class=\"st-together\">{html}</span>"));
    }

    fn split_group(&mut self, command: &str) {
        if let Some((start, is_split @ false)) = self.groups.last_mut() {
            *is_split = true;
            self.latex.insert_str(*start, &format!("\\{command}{{"));
            self.latex += "}{";
        }
    }

    fn end_group(&mut self) {
        if let Some((_, true)) = self.groups.pop() {
            self.latex.push('}');
        }
    }

    /// A label may stand anywhere in its line, and its number goes at the end.
    fn end_line(&mut self) {
        if let Some(number) = self.number.take() {
            self.latex += &format!("\\qquad\\text{{({number})}}");
        }
    }
}

fn slot(index: usize) -> String {
    let index = char::from_u32(FIRST_INDEX + index as u32).unwrap_or_default();
    format!("{SLOT}{index}")
}
