//! Pictures, the boxes that hold them, and their captions.

use super::Renderer;
use crate::html::{self, escape};
use crate::latex::length::{Length, PIXELS_PER_POINT, width_class};
use crate::latex::page::Style;
use crate::latex::token::{self, Kind, Token};
use crate::latex::vocabulary::Word;

const MOST_FOLDERS: usize = 8;

/// The box that is being filled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Float {
    word: Word,
    /// Its captions have letters.
    is_part: bool,
    /// How much of `\textwidth` it has.
    width: f32,
}

impl Default for Float {
    fn default() -> Self {
        Self { word: Word::Figure, is_part: false, width: 1.0 }
    }
}

impl Renderer<'_, '_> {
    pub(super) fn figure(&mut self, name: &str) -> bool {
        match name {
            "includegraphics" | "includesvg" => {
                self.input.skip("*");
                let (options, file) = (self.input.optional(), self.input.name());
                let image = self.image(&file, &options.unwrap_or_default());
                self.page.styled(&image);
            }
            "illustration" => self.illustration(),
            "graphicspath" => {
                let list = self.input.argument();
                let folders = list.split(|token| token.kind == Kind::Close).map(token::name);
                let folders = folders.filter(|folder| !folder.is_empty());
                self.draft.figure_folders = folders.take(MOST_FOLDERS).collect();
            }
            "caption" => self.caption(self.float),
            "subcaption" => self.caption(Float { is_part: true, ..self.float }),
            "captionof" => {
                let word = if self.input.name() == "table" { Word::Table } else { Word::Figure };
                self.caption(Float { word, ..Float::default() });
            }
            "tikz" => {
                self.input.skip("o");
                self.input.skip_spaces();
                match self.input.peek() {
                    Some(Kind::Open) => self.input.skip("m"),
                    _ => drop(self.input.until(|kind| matches!(kind, Kind::Char(';')))),
                }
                self.drawing(name);
            }
            _ => return false,
        }
        true
    }

    fn image(&mut self, file: &str, options: &[Token]) -> String {
        let Some(figure) = self.draft.figure(file, &self.place) else {
            return html::missing(&format!("Missing figure: {file}"));
        };
        for key in ["trim", "viewport", "angle", "page"] {
            if token::option(options, key).is_some() {
                self.note(&format!("{file} is shown without its {key}; edit the file instead"));
            }
        }
        let length = |key| token::option(options, key).and_then(Length::parse);
        let scale = token::option(options, "scale").and_then(|it| token::name(it).parse().ok());
        let scaled = scale.zip(figure.width).map(|(scale, width): (f32, f32)| scale * width);
        let size = match (length("width"), length("height"), scaled) {
            (Some(Length::Text(part)), ..) => {
                format!("class=\"{}\"", width_class(part / self.float.width))
            }
            (Some(Length::Line(part)), ..) => format!("class=\"{}\"", width_class(part)),
            (Some(width), ..) => format!("width=\"{:.0}\"", width.pixels()),
            (_, Some(height), _) => format!("height=\"{:.0}\"", height.pixels()),
            (.., Some(points)) => format!("width=\"{:.0}\"", points * PIXELS_PER_POINT),
            _ => String::new(),
        };
        let alt = token::option(options, "alt").unwrap_or_default().to_vec();
        let alt = escape(&html::plain(&self.fragment(alt, Style::default()).html));
        format!("<img src=\"{}\" alt=\"{alt}\" {size}>", escape(&file.replace('%', "%25")))
    }

    /// problemtools' picture beside the text: its part of the width, its file and its credit.
    fn illustration(&mut self) {
        self.input.skip("o");
        let width = width_class(self.input.name().parse().unwrap_or(0.3));
        let file = self.input.name();
        let (image, credit) = (self.image(&file, &[]), self.argument_html());
        self.page.block(&format!(
            "<figure class=\"st-float-right {width}\">{image}<figcaption>{credit}</figcaption></figure>"
        ));
    }

    pub(super) fn float(&mut self, name: &str) {
        let word = if name.ends_with("table") { Word::Table } else { Word::Figure };
        let mut float = Float { word, ..Float::default() };
        self.input.skip("ooo");
        let (element, class) = match name {
            "figure" | "table" => ("figure", String::new()),
            "wrapfigure" | "wraptable" => {
                let is_left = self.input.name().starts_with(['l', 'L', 'i', 'I']);
                self.input.skip("o");
                let width = Length::parse(&self.input.argument()).map(Length::fraction);
                float.width = width.filter(|width| *width > 0.0).unwrap_or(0.4);
                let side = if is_left { "left" } else { "right" };
                ("figure", format!("st-float-{side} {}", width_class(float.width)))
            }
            _ => {
                float = Float { is_part: name != "minipage", width: 1.0, ..self.float };
                let width = Length::parse(&self.input.argument()).map(Length::fraction);
                ("div", format!("st-part {}", width.map(width_class).unwrap_or_default()))
            }
        };
        if element == "figure" {
            *self.references.count("part") = 0;
        }
        let (outer, body) = (std::mem::replace(&mut self.float, float), self.input.rest());
        self.enclose(&format!("<{element} class=\"{class}\">"), body, &format!("</{element}>"));
        self.float = outer;
    }

    fn caption(&mut self, float: Float) {
        let is_numbered = !self.input.eat_char('*');
        self.input.skip("o");
        let word = float.word.in_language(self.draft.language);
        let number = *self.references.count(word) + 1;
        let mut start = String::new();
        if is_numbered && float.is_part {
            let parts = self.references.count("part");
            let letter = char::from(b'a' + (*parts % 26) as u8);
            *parts += 1;
            self.references.anchor(word, &format!("{number}{letter}"));
            start = format!("({letter}) ");
        } else if is_numbered {
            *self.references.count(word) = number;
            self.references.anchor(word, &number.to_string());
            start = format!("{word}\u{a0}{number}: ");
        }
        let words = self.argument_html();
        self.page.block(&format!("<div class=\"st-caption\">{start}{words}</div>"));
    }
}
