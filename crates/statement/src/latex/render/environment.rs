//! What each environment stands for.

use std::mem;

use super::Renderer;
use crate::latex::stream::Stream;
use crate::latex::token::{Kind, Token};
use crate::latex::vocabulary::{DRAWINGS, Word};

impl Renderer<'_, '_> {
    pub(super) fn environment(&mut self, name: &str, begin: &Token) {
        let (body, ends) = self.input.body(name);
        if !ends && !self.input.fuel.is_spent() {
            self.note(&format!("\\begin{{{name}}} is never ended; add \\end{{{name}}}"));
        }
        let body = Stream::new(body, &self.input.fuel);
        let (outer, style) = (mem::replace(&mut self.input, body), self.page.style);
        self.contents(name.trim_end_matches('*'), begin);
        (self.input, self.page.style) = (outer, style);
        if name == "document" {
            self.input.rest();
        }
    }

    /// The input is now the environment's arguments and body.
    fn contents(&mut self, name: &str, begin: &Token) {
        match name {
            "itemize" | "compactitem" | "enumerate" | "compactenum" | "description" => {
                self.list(name);
            }
            "tabular" | "tabularx" | "tabulary" | "longtable" => self.table(name, begin),
            "figure" | "table" | "wrapfigure" | "wraptable" | "subfigure" | "subtable"
            | "minipage" => self.float(name),
            "math" | "displaymath" | "equation" | "align" | "flalign" | "alignat" | "eqnarray"
            | "gather" | "multline" => self.math_environment(name, begin),
            "center" | "centering" => self.block("", "div", "st-center"),
            "flushleft" => self.block("", "div", "st-left"),
            "flushright" => self.block("", "div", "st-right"),
            "quote" | "quotation" | "verse" | "displayquote" => self.block("", "blockquote", ""),
            "framed" | "mdframed" | "tcolorbox" | "shaded" => self.block("o", "div", "st-frame"),
            "multicols" | "spacing" | "adjustbox" | "otherlanguage" => self.block("m", "div", ""),
            "adjustwidth" | "CJK" => self.block("mm", "div", ""),
            "document" | "samepage" | "sloppypar" | "abstract" | "subequations" | "example"
            | "examplewide" => self.block("", "div", ""),
            "Input" => self.section(Word::Input),
            "Output" => self.section(Word::Output),
            "Interaction" => self.section(Word::Interaction),
            "Scoring" => self.section(Word::Scoring),
            "problem" => self.olymp_problem(),
            _ if DRAWINGS.contains(&name) => self.drawing(name),
            _ => {
                // Any declaration is also an environment.
                if !self.font(name) {
                    let message = format!(
                        "the environment {name} is not known, and only its text is shown; define \
                         it with \\newenvironment, or avoid it"
                    );
                    self.fail(name, &message);
                }
                self.remainder();
            }
        }
    }

    fn remainder(&mut self) {
        let body = self.input.rest();
        self.run(body);
    }

    /// `shape` is that of the arguments, which are passed over.
    fn block(&mut self, shape: &str, element: &str, class: &str) {
        self.input.skip(shape);
        let body = self.input.rest();
        self.enclose(&format!("<{element} class=\"{class}\">"), body, &format!("</{element}>"));
    }

    fn section(&mut self, word: Word) {
        self.standard_heading(word);
        self.remainder();
        self.page.end_paragraph();
    }

    /// After the name come the files and the limits, which the page has from the package.
    fn olymp_problem(&mut self) {
        self.is_polygon = true;
        self.title();
        self.input.skip("mmm");
        self.input.skip_spaces();
        if self.input.peek() == Some(&Kind::Open) {
            self.input.skip("m");
        }
        self.remainder();
    }

    pub(super) fn drawing(&mut self, name: &str) {
        let message = format!(
            "a drawing ({name}) cannot be rendered; export it as PDF, SVG or PNG, and use \
             \\includegraphics"
        );
        self.fail("This drawing cannot be shown", &message);
    }
}
