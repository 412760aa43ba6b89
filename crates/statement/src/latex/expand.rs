//! Doing away with what an author has defined: macros, environments, counters, constants and
//! included files. A definition holds to the end of the text, whatever group it is in.

use std::collections::HashMap;
use std::rc::Rc;

use super::lexer;
use super::macros::{self, Macro, Macros};
use super::stream::{Fuel, Stream};
use super::token::{self, Kind, Token};
use crate::draft::{Draft, Place};

const DEEPEST: u8 = 64;
const MOST_TOKENS: usize = 600_000;
/// Starts the name of a command that `\let` has copied, which no later definition affects.
const ORIGINAL: &str = "original ";

#[derive(Default)]
pub(super) struct Definitions {
    /// An environment has two, as in LaTeX: `name` and `endname`.
    pub macros: Macros,
    pub counters: HashMap<String, i64>,
    /// Those of `\newif`, by their names after `if`.
    pub switches: HashMap<String, bool>,
}

pub(super) struct Expander<'a, 'd> {
    pub input: Stream,
    pub known: &'a mut Definitions,
    draft: &'a mut Draft<'d>,
    output: Vec<Token>,
}

impl<'a, 'd> Expander<'a, 'd> {
    pub fn new(
        tokens: Vec<Token>,
        known: &'a mut Definitions,
        fuel: &Fuel,
        draft: &'a mut Draft<'d>,
    ) -> Self {
        Self { input: Stream::new(tokens, fuel), known, draft, output: Vec::new() }
    }

    pub fn finish(mut self) -> Vec<Token> {
        while let Some(token) = self.input.next() {
            match token.kind.clone() {
                Kind::Command(name) => self.command(&name, token),
                Kind::Begin(name) if self.known.macros.contains_key(&name) => {
                    self.output.push(token.with(Kind::Open));
                    self.apply(&name, &token);
                }
                Kind::End(name) if self.known.macros.contains_key(&name) => {
                    self.input.push(vec![token.with(Kind::Close)]);
                    self.apply(&format!("end{name}"), &token);
                }
                _ => self.output.push(token),
            }
            if self.output.len() > MOST_TOKENS {
                self.input.fuel.spend(usize::MAX);
            }
        }
        self.output
    }

    /// False if there is no such macro.
    fn apply(&mut self, name: &str, call: &Token) -> bool {
        let Some(definition) = self.known.macros.get(name).cloned() else { return false };
        if call.depth < DEEPEST {
            definition.apply(call, &mut self.input);
        } else {
            self.define(name, Macro::default());
            let message = format!("\\{name} expands without end; do not use it within itself");
            self.fail(call, &format!("\\{name}"), &message);
        }
        true
    }

    pub fn fail(&mut self, at: &Token, mark: &str, message: &str) {
        self.draft.note(&at.place, message);
        self.output.push(at.with(Kind::Missing(mark.into())));
    }

    fn define(&mut self, name: &str, definition: Macro) {
        self.known.macros.insert(name.into(), Rc::new(definition));
    }

    fn command(&mut self, name: &str, token: Token) {
        if self.apply(name, &token) {
            return;
        }
        let name = name.strip_prefix(ORIGINAL).unwrap_or(name);
        if self.definition(name, &token)
            || self.counter(name, &token)
            || self.conditional(name, &token)
        {
            return;
        }
        match name {
            "input" | "include" | "subfile" => self.include(&token),
            "constant" => {
                let name = self.input.name();
                match self.draft.problem.constants.get(&name) {
                    Some(value) => self.insert(value, &token),
                    None => {
                        let message =
                            format!("there is no constant {name}; add it to problem.yaml");
                        self.fail(&token, &name, &message);
                    }
                }
            }
            "timelimit" => match self.draft.problem.time_limit {
                Some(limit) => self.insert(&limit.as_secs_f64().to_string(), &token),
                None => {
                    let message = "\\timelimit is not known yet; state it in problem.yaml";
                    self.fail(&token, "time limit", message);
                }
            },
            "problemyamlname" => {
                let name = self.draft.problem.name.as_str();
                self.output.push(token.with(Kind::Verbatim(name.into())));
            }
            "endinput" => {
                let is_same_file = |next: &Token| next.place.file == token.place.file;
                let after = std::iter::from_fn(|| self.input.next()).find(|it| !is_same_file(it));
                self.input.push(after.into_iter().collect());
            }
            "global" | "long" | "protect" => {}
            _ => self.output.push(token.with(Kind::Command(name.into()))),
        }
    }

    /// Has `text` read next, as if it stood in the place of `at`.
    fn insert(&mut self, text: &str, at: &Token) {
        if at.depth >= DEEPEST {
            return self.fail(at, "…", "this expands without end; do not use it within itself");
        }
        if self.input.fuel.spend(text.len()) {
            let depth = at.depth + 1;
            let tokens = lexer::tokens(text, &at.place).into_iter();
            self.input.push(tokens.map(|token| Token { depth, ..token }).collect());
        }
    }

    /// False if `command` makes none.
    fn definition(&mut self, command: &str, at: &Token) -> bool {
        let input = &mut self.input;
        match command {
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" => {
                let (name, definition) = (macros::read_name(input), Macro::read_latex(input));
                let is_wanted = |name: &Rc<str>| {
                    command != "providecommand" || !self.known.macros.contains_key(name)
                };
                if let Some(name) = name.filter(is_wanted) {
                    self.define(&name, definition);
                }
            }
            "def" | "gdef" | "edef" | "xdef" => {
                if let (Some(name), definition) = (macros::read_name(input), Macro::read_tex(input))
                {
                    self.define(&name, definition);
                }
            }
            "let" => self.copy(),
            "newenvironment" | "renewenvironment" => {
                input.eat_char('*');
                let (name, start, end) = (input.name(), Macro::read_latex(input), input.argument());
                self.define(&name, start);
                self.define(&format!("end{name}"), Macro::plain(end));
            }
            "DeclareMathOperator" => {
                let name = macros::read_name(input).unwrap_or_default();
                let text = token::source(&input.argument());
                self.insert(&format!("\\def\\{name}{{\\operatorname{{{text}}}}}"), at);
            }
            "DeclarePairedDelimiter" => {
                let name = macros::read_name(input).unwrap_or_default();
                let [left, right] = [(); 2].map(|()| token::source(&input.argument()));
                self.insert(&format!("\\def\\{name}#1{{\\left{left}#1\\right{right}}}"), at);
            }
            _ => return false,
        }
        true
    }

    fn copy(&mut self) {
        let name = macros::read_name(&mut self.input);
        self.input.eat_char('=');
        self.input.skip_spaces();
        let Some((name, mut token)) = name.zip(self.input.next()) else { return };
        if let Some(other) = token.command() {
            if let Some(definition) = self.known.macros.get(other).cloned() {
                self.known.macros.insert(name, definition);
                return;
            }
            token.kind = Kind::Command(format!("{ORIGINAL}{other}").into());
        }
        self.define(&name, Macro::plain(vec![token]));
    }

    /// False if `command` has nothing to do with counters.
    fn counter(&mut self, command: &str, at: &Token) -> bool {
        let (input, counters) = (&mut self.input, &mut self.known.counters);
        let number = |input: &mut Stream| input.name().parse().unwrap_or(0);
        let shown = match command {
            "newcounter" | "setcounter" | "addtocounter" | "stepcounter" | "refstepcounter" => {
                let value = counters.entry(input.name()).or_default();
                match command {
                    "newcounter" => input.skip("o"),
                    "setcounter" => *value = number(input),
                    "addtocounter" => *value = value.saturating_add(number(input)),
                    _ => *value = value.saturating_add(1),
                }
                return true;
            }
            // With a star, it is the pattern for a list's labels.
            "arabic" if input.peek() == Some(&Kind::Open) => {
                counters.get(&input.name()).or(Some(&0))
            }
            _ => command.strip_prefix("the").and_then(|name| counters.get(name)),
        };
        shown.copied().map(|value| self.insert(&value.to_string(), at)).is_some()
    }

    fn include(&mut self, at: &Token) {
        let name = match self.input.peek() {
            Some(Kind::Char(_)) => self.input.chars(|_| true),
            _ => self.input.name(),
        };
        let found = match at.depth {
            ..DEEPEST => self.draft.read(&[format!("{name}.tex"), name.clone()]),
            _ => Err("includes itself; remove that".to_owned()),
        };
        match found {
            Ok((path, contents)) => {
                let text = self.draft.decode(&path, &contents);
                let place = Rc::new(Place { file: path.into(), line: Some(1) });
                self.insert(&text, &Token { place, ..at.clone() });
            }
            Err(reason) => {
                self.fail(
                    at,
                    &format!("Missing file: {name}"),
                    &format!("the file {name} {reason}"),
                );
            }
        }
    }
}
