//! The parts of a text: its title, headings, boxes, code and examples.

use super::Renderer;
use crate::html::{self, escape};
use crate::latex::length::Length;
use crate::latex::page::Style;
use crate::latex::token;
use crate::latex::vocabulary::Word;

impl Renderer<'_, '_> {
    pub(super) fn structure(&mut self, name: &str) -> bool {
        match name {
            "problemname" => self.title(),
            "chapter" | "section" => self.heading("h2"),
            "subsection" => self.heading("h3"),
            "subsubsection" => self.heading("h4"),
            "paragraph" | "subparagraph" => {
                self.input.skip("*o");
                let words = self.argument_html();
                self.page.end_paragraph();
                self.page.styled(&format!("<strong>{words}</strong>"));
                self.page.space();
            }
            "InputFile" => self.standard_heading(Word::Input),
            "OutputFile" => self.standard_heading(Word::Output),
            "Interaction" => self.standard_heading(Word::Interaction),
            "Scoring" => self.standard_heading(Word::Scoring),
            "Note" | "Notes" => self.standard_heading(Word::Note),
            "item" => self.item(),
            "hrule" | "hrulefill" => self.page.block("<hr>"),
            "rule" => self.rule(),
            "makebox" => self.input.skip("oo"),
            "fbox" | "framebox" | "frame" => self.frame(),
            "verb" => {
                let code = token::source(&self.input.argument());
                self.page.inline(&format!("<code>{}</code>", escape(&code)));
            }
            "@listing" => {
                let [language, code] = [(); 2].map(|()| token::source(&self.input.argument()));
                self.page.block(&self.draft.listing(&code, &language));
            }
            "verbatiminput" | "VerbatimInput" | "lstinputlisting" | "inputminted" => {
                self.input.skip(if name == "inputminted" { "om" } else { "*o" });
                let file = self.input.name();
                if let Some(code) = self.file(&file) {
                    let extension = file.rsplit('.').next().unwrap_or_default();
                    self.page.block(&self.draft.listing(&code, extension));
                }
            }
            "nextsample" => {
                self.samples_placed += 1;
                self.page.block(&html::sample_mark(self.samples_placed));
            }
            "exmp" => {
                let texts = [(); 2].map(|()| token::source(&self.input.argument()));
                self.example(texts);
            }
            "exmpfile" => {
                let files = [(); 2].map(|()| self.input.name());
                // Those that Polygon names so are the problem's samples, which follow the text.
                if !files[0].starts_with("example.") {
                    let texts = files.map(|file| self.file(&file).unwrap_or_default());
                    self.example(texts);
                }
            }
            _ => return false,
        }
        true
    }

    pub(super) fn title(&mut self) {
        let title = html::plain(&self.argument_html());
        self.draft.title = Some(title).filter(|title| !title.is_empty());
    }

    fn heading(&mut self, element: &str) {
        self.input.skip("*o");
        let words = self.argument_html();
        self.references.anchor("", &html::plain(&words));
        self.page.block(&format!("<{element}>{words}</{element}>\n"));
    }

    pub(super) fn standard_heading(&mut self, word: Word) {
        let word = word.in_language(self.draft.language);
        self.references.anchor("", word);
        self.page.block(&format!("<h2>{word}</h2>\n"));
    }

    /// One without width only props a line open.
    fn rule(&mut self) {
        self.input.skip("o");
        let width = Length::parse(&self.input.argument()).map_or(0.0, Length::fraction);
        self.input.skip("m");
        if width > 0.2 {
            self.page.block("<hr>");
        } else if width > 0.0 {
            self.page.text("■");
        }
    }

    fn frame(&mut self) {
        self.input.skip("oo");
        let argument = self.input.argument();
        let inside = self.fragment(argument, Style { colour: None, ..self.page.style });
        let colour = self.page.style.colour.unwrap_or_default();
        if inside.has_blocks {
            self.page.block(&format!("<div class=\"st-frame\">{}</div>", inside.html));
        } else {
            self.page.styled(&format!("<span class=\"st-box {colour}\">{}</span>", inside.html));
        }
    }

    fn file(&mut self, name: &str) -> Option<String> {
        match self.draft.read(&[name.to_owned()]) {
            Ok((path, contents)) => {
                let text = self.draft.decode(&path, &contents);
                self.input.fuel.spend(text.len()).then_some(text)
            }
            Err(reason) => {
                self.fail(&format!("Missing file: {name}"), &format!("the file {name} {reason}"));
                None
            }
        }
    }

    fn example(&mut self, texts: [String; 2]) {
        let words = [Word::Input, Word::Output].map(|word| word.in_language(self.draft.language));
        let head = words.map(|word| format!("<th>{word}</th>")).concat();
        let cell =
            |text: String| format!("<td><pre>{}</pre></td>", escape(text.trim_matches('\n')));
        let row = texts.map(cell).concat();
        self.page.block(&format!("<table><tr>{head}</tr><tr>{row}</tr></table>"));
    }
}
