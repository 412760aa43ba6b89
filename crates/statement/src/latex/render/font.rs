//! Declarations: fonts, sizes, colours and alignment.

use super::Renderer;
use crate::html::colour;
use crate::latex::page::Style;
use crate::latex::token::{self, Kind};
use crate::latex::vocabulary::{COLOURS, look_up};

impl Renderer<'_, '_> {
    pub(super) fn font(&mut self, name: &str) -> bool {
        let mut style = self.page.style;
        match name {
            "bf" | "bfseries" => style.bold = true,
            "mdseries" => style.bold = false,
            "it" | "sl" | "itshape" | "slshape" => style.italic = true,
            "em" => style.italic = !style.italic,
            "upshape" => (style.italic, style.caps) = (false, false),
            "tt" | "ttfamily" => style.mono = true,
            "rmfamily" | "sffamily" | "sf" => style.mono = false,
            "sc" | "scshape" => style.caps = true,
            "rm" | "normalfont" => {
                style = Style { bold: false, italic: false, mono: false, caps: false, ..style };
            }
            "@underlined" => style.underlined = true,
            "@struck" => style.struck = true,
            "@raised" => style.shift = Some("sup"),
            "@lowered" => style.shift = Some("sub"),
            "tiny" | "scriptsize" | "footnotesize" | "small" => style.size = Some("st-small"),
            "normalsize" => style.size = None,
            "large" | "Large" | "LARGE" | "huge" | "Huge" => style.size = Some("st-large"),
            "centering" => style.align = Some("st-center"),
            "raggedright" => style.align = Some("st-left"),
            "raggedleft" => style.align = Some("st-right"),
            "color" => style.colour = self.colour(),
            "cellcolor" => self.shade = self.colour(),
            "definecolor" | "colorlet" => {
                let own = self.input.name();
                let class = match name {
                    "colorlet" => self.colour(),
                    _ => mixed(&self.input.name(), &self.input.name()),
                };
                self.colours.insert(own, class);
            }
            _ => return false,
        }
        let outer = std::mem::replace(&mut self.page.style, style);
        // Polygon's manual teaches `\bf{this}`, and its pages end the font at the brace.
        if self.is_polygon && self.input.peek() == Some(&Kind::Open) && style != outer {
            let argument = self.input.argument();
            self.run(argument);
            self.page.style = outer;
        }
        true
    }

    /// Reads a colour, and gives its class.
    pub(super) fn colour(&mut self) -> Option<&'static str> {
        let model = token::name(&self.input.optional().unwrap_or_default());
        let value = self.input.name();
        if !model.is_empty() {
            return mixed(&model, &value);
        }
        let name = value.split('!').next().unwrap_or_default();
        self.colours.get(name).copied().unwrap_or_else(|| look_up(COLOURS, &name.to_lowercase()))
    }
}

fn mixed(model: &str, value: &str) -> Option<&'static str> {
    let parts: Vec<f32> = value.split(',').filter_map(|part| part.trim().parse().ok()).collect();
    colour::class_of(match (model, parts.as_slice()) {
        ("rgb", &[red, green, blue]) => [red, green, blue],
        ("RGB", &[red, green, blue]) => [red, green, blue].map(|part| part / 255.0),
        ("gray", &[level]) => [level; 3],
        ("HTML", _) => {
            let [_, parts @ ..] = u32::from_str_radix(value, 16).ok()?.to_be_bytes();
            parts.map(|part| f32::from(part) / 255.0)
        }
        _ => return None,
    })
}
