//! Lengths on paper, as lengths on a page.

use super::token::{self, Token};

/// A page's text is larger than paper's, and figures grow with it.
pub(super) const PIXELS_PER_POINT: f32 = 1.5;
const POINTS_PER_LINE: f32 = 455.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Length {
    /// Of `\textwidth`.
    Text(f32),
    /// Of `\linewidth`, which is less beside the text.
    Line(f32),
    Points(f32),
}

impl Length {
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        let text = token::name(tokens).replace(',', ".");
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let number: f32 = if number.is_empty() { 1.0 } else { number.parse().ok()? };
        let points = match unit.trim() {
            "\\textwidth" | "\\paperwidth" => return Some(Self::Text(number)),
            "\\linewidth" | "\\columnwidth" | "\\hsize" => return Some(Self::Line(number)),
            "\\textheight" | "\\paperheight" => 650.0,
            "\\baselineskip" => 13.0,
            "pt" | "bp" | "px" => 1.0,
            "mm" => 2.845,
            "cm" => 28.45,
            "in" => 72.27,
            "em" => 10.5,
            "ex" => 4.5,
            _ => return None,
        };
        Some(Self::Points(number * points))
    }

    /// As a part of the text's width.
    pub fn fraction(self) -> f32 {
        match self {
            Self::Text(fraction) | Self::Line(fraction) => fraction,
            Self::Points(points) => points / POINTS_PER_LINE,
        }
    }

    pub fn pixels(self) -> f32 {
        self.fraction() * POINTS_PER_LINE * PIXELS_PER_POINT
    }
}

/// The class that gives a part of the width. It errs on the narrow side, so that a row still fits.
pub(super) fn width_class(fraction: f32) -> String {
    format!("st-w{}", ((fraction * 20.0 + 0.25) as u32).clamp(2, 20) * 5)
}
