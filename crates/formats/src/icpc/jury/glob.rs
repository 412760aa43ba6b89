//! The patterns of `submissions.yaml`: `*` within one name, and `{one,other}`.

use regex_lite::Regex;

/// Matches a path if it matches that path or a folder above it.
#[derive(Debug)]
pub(super) struct Glob(Regex);

impl Glob {
    /// None if its braces do not pair up.
    pub fn new(pattern: &str) -> Option<Self> {
        let (mut regex, mut depth) = ("^".to_owned(), 0_usize);
        for piece in pattern.trim_end_matches('/').split_inclusive(['*', '{', ',', '}']) {
            let text = piece.trim_end_matches(['*', '{', ',', '}']);
            regex += &regex_lite::escape(if depth > 0 { text.trim() } else { text });
            regex += match &piece[text.len()..] {
                "*" => "[^/]*",
                "," if depth > 0 => "|",
                "{" => {
                    depth += 1;
                    "(?:"
                }
                "}" => {
                    depth = depth.checked_sub(1)?;
                    ")"
                }
                other => other,
            };
        }
        Regex::new(&(regex + "(?:/|$)")).ok().map(Self)
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_and_what_lies_beneath() {
        let matches = |pattern, path| Glob::new(pattern).unwrap().matches(path);
        assert!(matches("accepted", "accepted/a.py") && matches("*/a.{py, c++}", "x/a.c++"));
        assert!(matches("secret/*{,0}{1,{2,3}}", "secret/big-3/1") && matches("a,b", "a,b"));
        assert!(!matches("accept", "accepted/a.py") && !matches("*.py", "accepted/a.py"));
        assert!(!matches("a.py", "aXpy") && Glob::new("{a").is_none() && Glob::new("a}").is_none());
    }
}
