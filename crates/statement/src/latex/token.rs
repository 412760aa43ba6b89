//! The units in which LaTeX is read.

use std::rc::Rc;

use crate::draft::Place;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    Command(Rc<str>),
    Begin(Rc<str>),
    End(Rc<str>),
    /// Those with a meaning, such as `$` and `&`, are among these. `\$` is a command.
    Char(char),
    Space,
    Paragraph,
    Open,
    Close,
    /// Text in which nothing has a meaning.
    Verbatim(Rc<str>),
    /// The words of a mark for something that has been reported.
    Missing(Rc<str>),
}

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub kind: Kind,
    /// For what a macro made, this is where the macro was used.
    pub place: Rc<Place>,
    /// How many macros and files it has come through.
    pub depth: u8,
}

impl Token {
    /// Another token in this one's place.
    pub fn with(&self, kind: Kind) -> Self {
        Self { kind, place: self.place.clone(), depth: self.depth }
    }

    pub fn command(&self) -> Option<&str> {
        match &self.kind {
            Kind::Command(name) => Some(name),
            _ => None,
        }
    }

    /// What it costs to handle.
    pub fn weight(&self) -> usize {
        match &self.kind {
            Kind::Command(text) | Kind::Begin(text) | Kind::End(text) => 1 + text.len() / 8,
            Kind::Verbatim(text) | Kind::Missing(text) => 1 + text.len(),
            _ => 1,
        }
    }
}

/// The tokens as LaTeX again.
pub(super) fn source(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        match &token.kind {
            Kind::Command(name) if name.ends_with(|c: char| c.is_ascii_alphabetic()) => {
                text.extend(["\\", name, " "]);
            }
            Kind::Command(name) => text.extend(["\\", name]),
            Kind::Begin(name) => text.extend(["\\begin{", name, "}"]),
            Kind::End(name) => text.extend(["\\end{", name, "}"]),
            Kind::Char(c) => text.push(*c),
            Kind::Space | Kind::Paragraph => text.push(' '),
            Kind::Open => text.push('{'),
            Kind::Close => text.push('}'),
            Kind::Verbatim(raw) | Kind::Missing(raw) => text.push_str(raw),
        }
    }
    text
}

/// The tokens as a name, a path or an address, in which braces and escapes are only LaTeX's.
pub(super) fn name(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        match (&token.kind, token.command()) {
            (Kind::Open | Kind::Close, _) | (_, Some("detokenize" | "string")) => {}
            (_, Some(c @ ("_" | "%" | "#" | "&" | "~" | "$"))) => text.push_str(c),
            _ => text.push_str(&source(std::slice::from_ref(token))),
        }
    }
    text.trim().to_owned()
}

/// The value of `key` in options such as `width=3cm, alt={One, two}`.
pub(super) fn option<'t>(options: &'t [Token], key: &str) -> Option<&'t [Token]> {
    let mut depth = 0;
    let mut items = options.split(|token| {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        depth == 0 && token.kind == Kind::Char(',')
    });
    items.find_map(|item| {
        let sign = item.iter().position(|token| token.kind == Kind::Char('='))?;
        (name(&item[..sign]) == key).then(|| &item[sign + 1..])
    })
}
