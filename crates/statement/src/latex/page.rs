//! HTML as it is written. LaTeX's fonts and paragraphs need not nest, and here they are made to.

use crate::html::escape;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(super) struct Style {
    pub bold: bool,
    pub italic: bool,
    pub mono: bool,
    pub caps: bool,
    pub underlined: bool,
    pub struck: bool,
    /// `sub` or `sup`.
    pub shift: Option<&'static str>,
    /// These three are classes.
    pub size: Option<&'static str>,
    pub colour: Option<&'static str>,
    pub align: Option<&'static str>,
}

impl Style {
    /// The start tags and the end tags.
    fn tags(&self) -> (String, String) {
        let flags = [
            (self.bold, "strong"),
            (self.italic, "em"),
            (self.mono, "code"),
            (self.underlined, "u"),
            (self.struck, "s"),
        ];
        let elements = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1);
        let (mut start, mut end) = (String::new(), String::new());
        for element in elements.chain(self.shift) {
            start += &format!("<{element}>");
            end = format!("</{element}>{end}");
        }
        let classes = [self.size, self.colour, self.caps.then_some("st-caps")];
        let classes: Vec<_> = classes.into_iter().flatten().collect();
        if !classes.is_empty() {
            start += &format!("<span class=\"{}\">", classes.join(" "));
            end.insert_str(0, "</span>");
        }
        (start, end)
    }
}

/// A finished part of a page.
#[derive(Debug, Default)]
pub(super) struct Fragment {
    pub html: String,
    /// If not, it can stand within a paragraph.
    pub has_blocks: bool,
}

#[derive(Default)]
pub(super) struct Page {
    /// That of what is written next.
    pub style: Style,
    html: String,
    blocks: usize,
    paragraph: Paragraph,
}

#[derive(Default)]
struct Paragraph {
    html: String,
    /// The style whose tags are open.
    style: Style,
    align: Option<&'static str>,
    has_ink: bool,
    owes_space: bool,
}

impl Page {
    pub fn new(style: Style) -> Self {
        Self { style, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.html.len() + self.paragraph.html.len()
    }

    pub fn space(&mut self) {
        self.paragraph.owes_space = !self.paragraph.html.is_empty();
    }

    pub fn text(&mut self, text: &str) {
        self.write(&escape(text), self.style, !text.trim().is_empty());
    }

    pub fn inline(&mut self, html: &str) {
        self.write(html, self.style, true);
    }

    /// For HTML that has its style in it.
    pub fn styled(&mut self, html: &str) {
        self.write(html, Style { align: self.style.align, ..Style::default() }, true);
    }

    pub fn line_break(&mut self) {
        if self.paragraph.has_ink {
            self.paragraph.owes_space = false;
            self.paragraph.html.push_str("<br>");
        }
    }

    pub fn block(&mut self, html: &str) {
        self.end_paragraph();
        self.html.push_str(html);
        self.blocks += 1;
    }

    fn write(&mut self, html: &str, style: Style, is_ink: bool) {
        let paragraph = &mut self.paragraph;
        let changes = style != paragraph.style;
        if changes {
            paragraph.html += &paragraph.style.tags().1;
        }
        if std::mem::take(&mut paragraph.owes_space) {
            paragraph.html.push(' ');
        }
        if changes {
            paragraph.html += &style.tags().0;
        }
        paragraph.html += html;
        (paragraph.style, paragraph.align) = (style, style.align);
        paragraph.has_ink |= is_ink;
    }

    /// One with nothing but space is dropped, as it would part figures that stand side by side.
    pub fn end_paragraph(&mut self) {
        let Paragraph { html, style, align, has_ink, .. } = std::mem::take(&mut self.paragraph);
        if has_ink {
            let class = align.map(|class| format!(" class=\"{class}\"")).unwrap_or_default();
            self.html += &format!("<p{class}>{html}{}</p>\n", style.tags().1);
            self.blocks += 1;
        }
    }

    pub fn finish(mut self) -> Fragment {
        if self.blocks == 0 {
            let html = self.paragraph.html + &self.paragraph.style.tags().1;
            return Fragment { html, has_blocks: false };
        }
        self.end_paragraph();
        Fragment { html: self.html, has_blocks: true }
    }
}
