//! Tokens that are yet to be read, and the ways in which commands take their arguments.

use std::cell::Cell;
use std::rc::Rc;

use super::token::{self, Kind, Token};

/// Hundreds of times what a long statement takes.
const FUEL: usize = 3_000_000;

/// The work that may still be done. Each token that is read or made takes some, and without it
/// every stream is at its end, so no loop over one can go on for ever. Clones draw on one supply.
#[derive(Debug, Clone)]
pub(super) struct Fuel(Rc<Cell<usize>>);

impl Default for Fuel {
    fn default() -> Self {
        Self(Rc::new(Cell::new(FUEL)))
    }
}

impl Fuel {
    /// False if there was not that much.
    pub fn spend(&self, amount: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(amount));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

pub(super) struct Stream {
    /// The next is the last.
    tokens: Vec<Token>,
    pub fuel: Fuel,
}

impl Stream {
    pub fn new(mut tokens: Vec<Token>, fuel: &Fuel) -> Self {
        tokens.reverse();
        Self { tokens, fuel: fuel.clone() }
    }

    pub fn next(&mut self) -> Option<Token> {
        self.tokens.pop().filter(|token| self.fuel.spend(token.weight()))
    }

    pub fn peek(&self) -> Option<&Kind> {
        self.tokens.last().filter(|_| !self.fuel.is_spent()).map(|token| &token.kind)
    }

    /// Makes these the next to be read.
    pub fn push(&mut self, tokens: Vec<Token>) {
        self.tokens.extend(tokens.into_iter().rev());
    }

    pub fn eat(&mut self, kind: &Kind) -> bool {
        self.peek() == Some(kind) && self.next().is_some()
    }

    pub fn eat_char(&mut self, c: char) -> bool {
        self.eat(&Kind::Char(c))
    }

    pub fn skip_spaces(&mut self) {
        while self.eat(&Kind::Space) {}
    }

    /// The characters from here on that are `wanted`.
    pub fn chars(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        while let Some(&Kind::Char(c)) = self.peek()
            && wanted(c)
        {
            text.push(c);
            self.next();
        }
        text
    }

    /// All before the first token outside braces that `ends` it, and that token if there is one.
    pub fn until(&mut self, mut ends: impl FnMut(&Kind) -> bool) -> (Vec<Token>, Option<Token>) {
        let (mut taken, mut depth) = (Vec::new(), 0usize);
        while let Some(token) = self.next() {
            match token.kind {
                _ if depth == 0 && ends(&token.kind) => return (taken, Some(token)),
                Kind::Open => depth += 1,
                Kind::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            taken.push(token);
        }
        (taken, None)
    }

    /// One token, or what is in braces. A brace that is never closed is left to be read, so that
    /// it is reported and does not swallow the rest of the text.
    pub fn argument(&mut self) -> Vec<Token> {
        self.skip_spaces();
        if matches!(self.peek(), Some(Kind::Close | Kind::Paragraph | Kind::End(_))) {
            return Vec::new();
        }
        match self.next() {
            Some(open @ Token { kind: Kind::Open, .. }) => {
                self.enclosed(open, &Kind::Close).unwrap_or_default()
            }
            other => other.into_iter().collect(),
        }
    }

    /// An argument that is a name, a path or an address.
    pub fn name(&mut self) -> String {
        token::name(&self.argument())
    }

    /// What is in brackets, if they come next.
    pub fn optional(&mut self) -> Option<Vec<Token>> {
        let mut ahead = self.tokens.iter().rev().take(2).map(|token| &token.kind);
        if *ahead.find(|kind| **kind != Kind::Space)? != Kind::Char('[') {
            return None;
        }
        self.skip_spaces();
        let open = self.next()?;
        self.enclosed(open, &Kind::Char(']'))
    }

    fn enclosed(&mut self, open: Token, close: &Kind) -> Option<Vec<Token>> {
        let (inside, end) = self.until(|kind| kind == close);
        if end.is_some() {
            return Some(inside);
        }
        self.push(inside);
        self.tokens.push(open);
        None
    }

    /// All up to the end of an environment that has begun, and whether it does end.
    pub fn body(&mut self, name: &str) -> (Vec<Token>, bool) {
        let (mut taken, mut depth) = (Vec::new(), 0);
        while let Some(token) = self.next() {
            match &token.kind {
                Kind::Begin(other) if **other == *name => depth += 1,
                Kind::End(other) if **other == *name && depth == 0 => return (taken, true),
                Kind::End(other) if **other == *name => depth -= 1,
                _ => {}
            }
            taken.push(token);
        }
        (taken, false)
    }

    /// Passes over arguments. In `shape`, `*` is a star, `o` is optional, `m` is mandatory, `p` is
    /// optional in parentheses, and `d` is a length without braces.
    pub fn skip(&mut self, shape: &str) {
        for part in shape.chars() {
            match part {
                '*' => drop(self.eat_char('*')),
                'o' => drop(self.optional()),
                'p' if self.eat_char('(') => drop(self.until(|kind| *kind == Kind::Char(')'))),
                'm' => drop(self.argument()),
                'd' => self.skip_length(),
                _ => {}
            }
        }
    }

    fn skip_length(&mut self) {
        self.eat_char('=');
        self.skip_spaces();
        if self.chars(|c| c.is_ascii_digit() || "+-.".contains(c)).is_empty() {
            return;
        }
        self.skip_spaces();
        let has_unit = !self.chars(|c| c.is_ascii_lowercase()).is_empty();
        if !has_unit && matches!(self.peek(), Some(Kind::Command(_))) {
            self.next();
        }
    }

    pub fn rest(&mut self) -> Vec<Token> {
        self.until(|_| false).0
    }
}
