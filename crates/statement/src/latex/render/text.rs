//! Characters: ligatures, symbols, accents and spaces.

use unicode_normalization::UnicodeNormalization;

use super::Renderer;
use crate::draft::is_noise;
use crate::html;
use crate::latex::length::Length;
use crate::latex::token::Kind;
use crate::latex::vocabulary::{ACCENTS, SYMBOLS, look_up};

const WIDEST_SPACE: usize = 20;

impl Renderer<'_, '_> {
    pub(super) fn character(&mut self, c: char) {
        // In a typewriter's font it is often what a program must print, letter for letter.
        let (is_prose, input) = (!self.page.style.mono, &mut self.input);
        let shown =
            match c {
                '~' => '\u{a0}',
                '`' => {
                    self.is_in_quotes = !is_prose;
                    if input.eat_char('`') { '“' } else { '‘' }
                }
                '\'' if std::mem::take(&mut self.is_in_quotes) || is_prose => {
                    if input.eat_char('\'') { '”' } else { '’' }
                }
                '-' if is_prose && input.eat_char('-') => {
                    if input.eat_char('-') {
                        '—'
                    } else {
                        '–'
                    }
                }
                '<' if is_prose && input.eat_char('<') => '«',
                '>' if is_prose && input.eat_char('>') => '»',
                // Russian writes a dash as "---.
                '"' if self.draft.language == "ru" && input.peek() == Some(&Kind::Char('-')) => {
                    return;
                }
                _ => c,
            };
        self.page.text(shown.encode_utf8(&mut [0; 4]));
    }

    pub(super) fn symbol(&mut self, name: &str) -> bool {
        if let Some(symbol) = look_up(SYMBOLS, name) {
            self.page.text(symbol);
        } else if let Some(mark) = look_up(ACCENTS, name).and_then(|code| from_code(code, 16)) {
            let base = html::plain(&self.argument_html()).replace('ı', "i").replace('ȷ', "j");
            let mut letters = base.chars();
            let text = match letters.next() {
                Some(first) => [first, mark].into_iter().chain(letters).nfc().collect(),
                None => name.to_owned(),
            };
            self.page.text(&text);
        } else if matches!(name, "char" | "symbol") {
            if name == "symbol" {
                let code = self.input.argument();
                self.input.push(code);
            }
            match self.character_code() {
                Some(c) => self.page.text(&c.to_string()),
                None => self.fail("?", "this is no character's code; write the character itself"),
            }
        } else {
            return false;
        }
        true
    }

    fn character_code(&mut self) -> Option<char> {
        if self.input.eat_char('`') {
            return match self.input.next()?.kind {
                Kind::Char(c) => Some(c),
                Kind::Command(name) => name.chars().next(),
                _ => None,
            };
        }
        let mut marks = [('"', 16), ('\'', 8)].into_iter();
        let radix = marks.find(|&(mark, _)| self.input.eat_char(mark)).map_or(10, |it| it.1);
        let digits = self.input.chars(|c| c.is_digit(radix) && !c.is_lowercase());
        self.input.eat(&Kind::Space);
        from_code(&digits, radix)
    }

    pub(super) fn spacing(&mut self, name: &str) -> bool {
        match name {
            "\\" | "newline" | "linebreak" | "break" | "tabularnewline" => {
                if name != "newline" {
                    self.input.skip("*o");
                }
                self.page.line_break();
            }
            "par" | "smallskip" | "medskip" | "bigskip" | "newpage" | "clearpage" => {
                self.page.end_paragraph();
            }
            " " if self.page.style.mono => self.page.text(" "),
            " " | "space" | "hfill" | "hfil" | "dotfill" => self.page.space(),
            "xspace" => {
                if !matches!(self.input.peek(), Some(Kind::Char(c)) if ".,;:!?')-/".contains(*c)) {
                    self.page.space();
                }
            }
            "," | "thinspace" => self.page.text("\u{202f}"),
            ":" | ";" | "nobreakspace" => self.page.text("\u{a0}"),
            "enspace" | "enskip" => self.page.text("\u{2002}"),
            "quad" => self.page.text("\u{2003}"),
            "qquad" => self.page.text("\u{2003}\u{2003}"),
            "hskip" => {
                self.input.skip("d");
                self.page.space();
            }
            "hspace" => {
                self.input.skip("*");
                let pixels = Length::parse(&self.input.argument()).map_or(0.0, Length::pixels);
                let halves = (pixels / 8.0).ceil() as usize;
                self.page.text(&"\u{2002}".repeat(halves.min(WIDEST_SPACE)));
            }
            _ => return false,
        }
        true
    }
}

fn from_code(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|&c| !is_noise(c))
}
