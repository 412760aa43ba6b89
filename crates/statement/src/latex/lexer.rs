//! From text to tokens. Whatever LaTeX reads verbatim is recognised here, by its name.

use std::rc::Rc;

use super::token::{Kind, Token};
use crate::draft::Place;

const LONGEST_NAME: usize = 64;
const LISTINGS: &[&str] = &[
    "verbatim",
    "verbatim*",
    "Verbatim",
    "BVerbatim",
    "spverbatim",
    "alltt",
    "lstlisting",
    "minted",
];

struct Lexer<'a> {
    rest: &'a str,
    place: Rc<Place>,
    tokens: Vec<Token>,
    /// Between `\makeatletter` and `\makeatother`.
    at_is_letter: bool,
    /// A `%` there starts no comment.
    is_in_address: bool,
}

pub(super) fn tokens(text: &str, start: &Place) -> Vec<Token> {
    let place = Rc::new(start.clone());
    let mut lexer =
        Lexer { rest: text, place, tokens: Vec::new(), at_is_letter: false, is_in_address: false };
    while let Some(c) = lexer.rest.chars().next() {
        if c.is_ascii_whitespace() {
            lexer.space(true);
            continue;
        }
        lexer.take(c.len_utf8());
        match c {
            '\\' => lexer.command(),
            '%' if !lexer.is_in_address => {
                lexer.take_while(|c| c != '\n');
                lexer.space(false);
            }
            '{' => lexer.push(Kind::Open),
            '}' => {
                lexer.is_in_address = false;
                lexer.push(Kind::Close);
            }
            _ => lexer.push(Kind::Char(c)),
        }
    }
    lexer.tokens
}

impl<'a> Lexer<'a> {
    fn push(&mut self, kind: Kind) {
        self.tokens.push(Token { kind, place: self.place.clone(), depth: 0 });
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        let lines = taken.bytes().filter(|&byte| byte == b'\n').count();
        if lines > 0 {
            let line = self.place.line.map(|line| line + lines);
            self.place = Rc::new(Place { file: self.place.file.clone(), line });
        }
        taken
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()))
    }

    /// Takes `end` too, and leaves it out.
    fn take_until(&mut self, end: &str) -> &'a str {
        let taken = self.take(self.rest.find(end).unwrap_or(self.rest.len()));
        self.take(end.len().min(self.rest.len()));
        taken
    }

    /// What lies between `open`, if that comes next, and its own `close`.
    fn enclosed(&mut self, open: char, close: char) -> Option<&'a str> {
        self.rest = self.rest.strip_prefix(open)?;
        let mut depth = 1;
        let end = self.rest.find(|c| {
            depth += if c == close { -1 } else { i32::from(c == open) };
            depth == 0
        });
        let inside = self.take(end.unwrap_or(self.rest.len()));
        self.rest = self.rest.strip_prefix(close).unwrap_or(self.rest);
        Some(inside)
    }

    fn space(&mut self, counts: bool) {
        let space = self.take_while(|c| c.is_ascii_whitespace());
        if space.matches('\n').count() > 1 {
            self.push(Kind::Paragraph);
        } else if counts {
            self.push(Kind::Space);
        }
    }

    fn command(&mut self) {
        let at_is_letter = self.at_is_letter;
        let name = self.take_while(|c| c.is_ascii_alphabetic() || c == '@' && at_is_letter);
        match name {
            "" => {
                let symbol = self.rest.chars().next().filter(|c| !c.is_ascii_whitespace());
                let symbol = symbol.map_or(" ", |c| self.take(c.len_utf8()));
                return self.push(Kind::Command(symbol.into()));
            }
            "verb" | "lstinline" | "mintinline" => return self.inline_code(name),
            "makeatletter" | "makeatother" => self.at_is_letter = name == "makeatletter",
            "begin" | "end" if self.environment(name == "begin") => return,
            "exmp" => {
                self.push(Kind::Command(name.into()));
                for _ in 0..2 {
                    self.take_while(|c| c.is_ascii_whitespace() || c == '%');
                    let text = self.enclosed('{', '}').unwrap_or_default();
                    self.push(Kind::Verbatim(text.into()));
                }
            }
            _ => {
                self.is_in_address |= matches!(name, "url" | "href") && self.rest.starts_with('{');
                self.push(Kind::Command(name.into()));
            }
        }
        self.space(false);
    }

    fn inline_code(&mut self, command: &str) {
        self.rest = self.rest.strip_prefix('*').unwrap_or(self.rest);
        if command != "verb" {
            self.enclosed('[', ']');
        }
        if command == "mintinline" {
            self.enclosed('{', '}');
        }
        let Some(open) = self.rest.chars().next() else { return };
        let code = self.enclosed(open, if open == '{' { '}' } else { open });
        self.push(Kind::Command("verb".into()));
        self.push(Kind::Verbatim(code.unwrap_or_default().into()));
    }

    /// False if no name follows.
    fn environment(&mut self, begins: bool) -> bool {
        let Some(after) = self.rest.trim_start_matches(' ').strip_prefix('{') else { return false };
        let Some(length) = after.bytes().take(LONGEST_NAME).position(|byte| byte == b'}') else {
            return false;
        };
        self.rest = after;
        let name = self.take(length + 1)[..length].trim();
        if begins && name == "comment" {
            self.take_until("\\end{comment}");
        } else if begins && LISTINGS.contains(&name) {
            self.listing(name);
        } else {
            self.push(if begins { Kind::Begin(name.into()) } else { Kind::End(name.into()) });
        }
        true
    }

    fn listing(&mut self, name: &str) {
        let options = (!name.starts_with('v')).then(|| self.enclosed('[', ']')).flatten();
        let language = match name {
            "minted" => self.enclosed('{', '}'),
            _ => options.unwrap_or_default().split(',').find_map(|option| {
                option.split_once('=').filter(|(key, _)| key.trim() == "language").map(|it| it.1)
            }),
        };
        self.push(Kind::Command("@listing".into()));
        self.push(Kind::Verbatim(language.unwrap_or_default().trim().into()));
        let code = self.take_until(&format!("\\end{{{name}}}")).trim_end_matches([' ', '\t']);
        let code = code.trim_start_matches([' ', '\t']).strip_prefix('\n').unwrap_or(code);
        self.push(Kind::Verbatim(code.into()));
    }
}
