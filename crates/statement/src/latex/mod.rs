//! LaTeX, as problem packages write it.
//!
//! `lexer` makes tokens. `expand` does away with all that the author has defined or included, and
//! `render` turns the rest into HTML. Each of the last two has a fixed amount of `Fuel`.

mod conditional;
mod expand;
mod length;
mod lexer;
mod macros;
mod page;
mod render;
mod stream;
mod token;
mod units;
mod vocabulary;

use self::expand::{Definitions, Expander};
use self::render::Renderer;
use self::stream::Fuel;
use self::token::Token;
use crate::draft::{Draft, Place};
use crate::html;

/// What lasts through one text, which in Markdown has many pieces of LaTeX.
#[derive(Default)]
pub(crate) struct Latex {
    definitions: Definitions,
    expanding: Fuel,
    rendering: Fuel,
}

impl Latex {
    pub fn document(&mut self, text: &str, draft: &mut Draft<'_>) -> String {
        let start = Place { file: draft.path.clone(), line: Some(1) };
        let tokens = self.expand(text, &start, draft);
        let html = Renderer::new(draft, &self.rendering, &start).document(tokens);
        html + &self.mark_if_spent(draft)
    }

    pub fn formula(
        &mut self,
        text: &str,
        is_display: bool,
        start: &Place,
        draft: &mut Draft<'_>,
    ) -> String {
        let tokens = self.expand(text, start, draft);
        let html = Renderer::new(draft, &self.rendering, start).lone_formula(tokens, is_display);
        html + &self.mark_if_spent(draft)
    }

    fn expand(&mut self, text: &str, start: &Place, draft: &mut Draft<'_>) -> Vec<Token> {
        let tokens = lexer::tokens(text, start);
        Expander::new(tokens, &mut self.definitions, &self.expanding, draft).finish()
    }

    fn mark_if_spent(&self, draft: &mut Draft<'_>) -> String {
        if !self.expanding.is_spent() && !self.rendering.is_spent() {
            return String::new();
        }
        let message = "this expands to too much, and is cut short; simplify it and its macros";
        draft.statement.note(&draft.path, None, message);
        html::missing("The rest cannot be shown")
    }
}
