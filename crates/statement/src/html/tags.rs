//! Splitting HTML into tags and text, in one pass and without building a tree.

use std::fmt;

const MOST_ATTRIBUTES: usize = 32;

#[derive(Debug, PartialEq)]
pub(super) enum Piece<'a> {
    /// It has no `<`.
    Text(&'a str),
    Open(Tag),
    Close(String),
}

#[derive(Debug, PartialEq)]
pub(super) struct Tag {
    pub name: String,
    /// The values are still escaped.
    pub attributes: Vec<(String, String)>,
    pub closes_itself: bool,
}

impl Tag {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn remove(&mut self, name: &str) {
        self.attributes.retain(|(own, _)| own != name);
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.attributes.push((name.to_owned(), value.into()));
    }

    pub fn add_class(&mut self, class: &str) {
        let classes = self.get("class").map_or(class.to_owned(), |old| format!("{old} {class}"));
        self.set("class", classes);
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.name)?;
        for (name, value) in &self.attributes {
            write!(f, " {name}=\"{}\"", value.replace('"', "&quot;").replace('<', "&lt;"))?;
        }
        f.write_str(">")
    }
}

/// The pieces of some HTML, without its comments.
pub(super) struct Pieces<'a>(pub &'a str);

impl<'a> Pieces<'a> {
    /// Passes over an element's contents, which are not markup.
    pub fn skip_to_end_of(&mut self, name: &str) {
        let mut ends = self.0.match_indices("</").map(|(start, _)| start);
        let is_it = |start: &usize| {
            self.0[start + 2..].get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        self.0 = &self.0[ends.find(is_it).unwrap_or(self.0.len())..];
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|c| !is_part(c)).unwrap_or(self.0.len()));
        taken
    }

    fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn skip_past(&mut self, end: &str) {
        self.0 = self.0.split_once(end).map_or("", |(_, rest)| rest);
    }

    fn name(&mut self) -> String {
        self.take_while(|c| c.is_ascii_alphanumeric() || "-:".contains(c)).to_ascii_lowercase()
    }

    fn tag(&mut self) -> Tag {
        let mut tag = Tag { name: self.name(), attributes: Vec::new(), closes_itself: false };
        loop {
            let gap = self.take_while(|c| c != '>' && !c.is_ascii_alphabetic());
            if self.eat(">") || self.0.is_empty() {
                return Tag { closes_itself: gap.ends_with('/'), ..tag };
            }
            let (name, value) = (self.name(), self.value());
            if tag.attributes.len() < MOST_ATTRIBUTES {
                tag.attributes.push((name, value.to_owned()));
            }
        }
    }

    fn value(&mut self) -> &'a str {
        self.0 = self.0.trim_start();
        if !self.eat("=") {
            return "";
        }
        self.0 = self.0.trim_start();
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else {
            return self.take_while(|c| c != '>' && !c.is_whitespace());
        };
        let value = self.take_while(|c| !quote.contains(c));
        self.eat(quote);
        value
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        loop {
            if !self.eat("<") {
                return (!self.0.is_empty()).then(|| Piece::Text(self.take_while(|c| c != '<')));
            }
            match self.0.as_bytes() {
                [b'!', b'-', b'-', ..] => self.skip_past("-->"),
                [b'!' | b'?', ..] => self.skip_past(">"),
                [b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                    self.eat("/");
                    return Some(Piece::Close(self.tag().name));
                }
                [letter, ..] if letter.is_ascii_alphabetic() => {
                    return Some(Piece::Open(self.tag()));
                }
                _ => return Some(Piece::Text("&lt;")),
            }
        }
    }
}
