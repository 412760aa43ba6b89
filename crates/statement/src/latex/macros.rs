//! Macros: reading their definitions, and putting arguments into them.

use std::collections::HashMap;
use std::rc::Rc;

use super::lexer;
use super::stream::{Fuel, Stream};
use super::token::{self, Kind, Token};
use crate::draft::Place;

pub(super) type Macros = HashMap<Rc<str>, Rc<Macro>>;

#[derive(Debug, Default)]
pub(super) struct Macro {
    /// What must follow the name, and then what ends each argument. Most are empty.
    delimiters: Vec<Vec<Kind>>,
    /// If there is one, the first argument is optional.
    default: Option<Vec<Token>>,
    pub body: Vec<Token>,
}

impl Macro {
    pub fn plain(body: Vec<Token>) -> Self {
        Self { body, ..Self::default() }
    }

    /// Reads what follows the name in `\newcommand`.
    pub fn read_latex(input: &mut Stream) -> Self {
        let count = input.optional().and_then(|count| token::name(&count).parse().ok());
        let delimiters = vec![Vec::new(); count.unwrap_or(0).min(9) + 1];
        Self { delimiters, default: input.optional(), body: input.argument() }
    }

    /// Reads what follows the name in `\def`.
    pub fn read_tex(input: &mut Stream) -> Self {
        let mut delimiters = vec![Vec::new()];
        while !matches!(input.peek(), Some(Kind::Open | Kind::Paragraph))
            && let Some(token) = input.next()
        {
            if token.kind == Kind::Char('#') {
                input.chars(|c| c.is_ascii_digit());
                delimiters.push(Vec::new());
            } else if let Some(last) = delimiters.last_mut() {
                last.push(token.kind);
            }
        }
        delimiters.truncate(10);
        Self { delimiters, default: None, body: input.argument() }
    }

    /// Takes the arguments from `input`, and puts the result in their place.
    pub fn apply(&self, call: &Token, input: &mut Stream) {
        let arguments = self.arguments(input);
        let depth = call.depth.saturating_add(1);
        let (mut made, mut body) = (Vec::new(), self.body.iter().peekable());
        while let Some(token) = body.next() {
            let is_parameter = |next: &&Token| {
                token.kind == Kind::Char('#') && matches!(next.kind, Kind::Char('#' | '1'..='9'))
            };
            let start = made.len();
            match body.next_if(is_parameter).map(|next| &next.kind) {
                Some(&Kind::Char(digit @ '1'..='9')) => {
                    let argument = arguments.get(digit as usize - '1' as usize);
                    made.extend(argument.into_iter().flatten().cloned());
                }
                _ => made.push(call.with(token.kind.clone())),
            }
            if !input.fuel.spend(made.len() - start + 1) {
                return;
            }
        }
        made.iter_mut().for_each(|token| token.depth = token.depth.max(depth));
        input.push(made);
    }

    fn arguments(&self, input: &mut Stream) -> Vec<Vec<Token>> {
        let mut arguments = Vec::new();
        for (index, delimiter) in self.delimiters.iter().enumerate() {
            let mut expected = delimiter.iter();
            match (index, &self.default) {
                (0, _) => {}
                (1, Some(default)) => {
                    input.fuel.spend(default.len());
                    arguments.push(input.optional().unwrap_or_else(|| default.clone()));
                }
                _ => arguments.push(match expected.next() {
                    Some(end) => input.until(|kind| kind == end).0,
                    None => input.argument(),
                }),
            }
            while expected.next().is_some_and(|kind| input.eat(kind)) {}
        }
        arguments
    }
}

/// Reads the name that is being defined, with or without braces.
pub(super) fn read_name(input: &mut Stream) -> Option<Rc<str>> {
    input.eat_char('*');
    input.argument().iter().find_map(|token| token.command().map(Rc::from))
}

/// The macros in a file of ours, which has nothing but `\def` and `\newcommand`.
pub(super) fn built_in(text: &str) -> Macros {
    let tokens = lexer::tokens(text, &Place { file: "".into(), line: None });
    let (mut input, mut macros) = (Stream::new(tokens, &Fuel::default()), Macros::new());
    while let Some(token) = input.next() {
        let read = match token.command() {
            Some("def") => Macro::read_tex,
            Some("newcommand") => Macro::read_latex,
            _ => continue,
        };
        macros.extend(read_name(&mut input).map(|name| (name, Rc::new(read(&mut input)))));
    }
    macros
}
