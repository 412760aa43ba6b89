//! TeX's conditionals, as far as they can be decided without setting type.

use std::cmp::Ordering;

use super::expand::Expander;
use super::macros;
use super::token::{self, Kind, Token};

const PRIMITIVES: &[&str] =
    &["", "true", "false", "defined", "x", "num", "dim", "odd", "case", "mmode", "plastex", "pdf"];

impl Expander<'_, '_> {
    /// False if `command` is no part of a conditional.
    pub(super) fn conditional(&mut self, command: &str, at: &Token) -> bool {
        match (command, command.strip_prefix("if")) {
            ("newif", _) => {
                let name = macros::read_name(&mut self.input).unwrap_or_default();
                let switch = name.strip_prefix("if").unwrap_or(&name);
                self.known.switches.insert(switch.to_owned(), false);
            }
            ("else", _) => self.skip_branch(),
            ("fi", _) => {}
            (_, Some(test)) if self.is_test(test) => match self.decide(test) {
                Some(true) => {}
                Some(false) => self.skip_branch(),
                None => {
                    let message =
                        format!("\\{command} cannot be decided, and is taken as true; remove it");
                    self.fail(at, &format!("\\{command}"), &message);
                }
            },
            _ => {
                let value = command.ends_with("true");
                let name = command.strip_suffix(if value { "true" } else { "false" });
                let switch = name.and_then(|name| self.known.switches.get_mut(name));
                return switch.map(|switch| *switch = value).is_some();
            }
        }
        true
    }

    fn is_test(&self, test: &str) -> bool {
        PRIMITIVES.contains(&test) || self.known.switches.contains_key(test)
    }

    fn decide(&mut self, test: &str) -> Option<bool> {
        match test {
            // With `\ifplastex`, a statement asks whether it is being made into a page.
            "true" | "plastex" | "pdf" => Some(true),
            "false" => Some(false),
            "defined" => Some(self.meaning().is_some()),
            "x" => Some(self.meaning() == self.meaning()),
            "num" => {
                let left = self.number()?;
                let wanted = match self.input.next()?.kind {
                    Kind::Char('<') => Ordering::Less,
                    Kind::Char('>') => Ordering::Greater,
                    _ => Ordering::Equal,
                };
                Some(left.cmp(&self.number()?) == wanted)
            }
            _ => self.known.switches.get(test).copied(),
        }
    }

    /// What the next token stands for. None if it is a command that the author has not defined.
    fn meaning(&mut self) -> Option<String> {
        let token = self.input.next()?;
        let Some(name) = token.command() else { return Some(token::source(&[token])) };
        let meaning = token::source(&self.known.macros.get(name)?.body);
        self.input.fuel.spend(meaning.len());
        Some(meaning)
    }

    fn number(&mut self) -> Option<i64> {
        self.input.skip_spaces();
        let digits = match self.input.peek()? {
            Kind::Command(_) => self.meaning()?,
            _ => self.input.chars(|c| c.is_ascii_digit() || c == '-'),
        };
        self.input.skip_spaces();
        digits.trim().parse().ok()
    }

    /// Passes over all up to this conditional's next `\else` or `\fi`.
    fn skip_branch(&mut self) {
        let mut depth = 0;
        while let Some(token) = self.input.next() {
            match token.command() {
                Some("else" | "fi") if depth == 0 => return,
                Some("fi") => depth -= 1,
                Some(name) if name.strip_prefix("if").is_some_and(|it| self.is_test(it)) => {
                    depth += 1;
                }
                _ => {}
            }
        }
    }
}
