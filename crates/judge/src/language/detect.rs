//! Telling apart languages that share an extension, by what a file says.

use regex_lite::{Captures, Regex};
use serde::Deserialize;

use super::definition::Parsed;

/// Who wrote a program, which decides how much is guessed about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    /// A wrong guess would cost them a verdict, so only sure signs count.
    Contestant,
    /// Their programs are known to work in some language, and cannot be asked which.
    Jury,
}

/// Why a file is taken for a language, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    Sign,
    /// This outranks a sign, as it shows that the program can work in no other language.
    Hint,
}

/// The `[detect]` table of a language's file.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Detect {
    /// The extensions that are another language's unless the contents say otherwise.
    pub shares: Vec<String>,
    sign: Option<Parsed<Regex>>,
    unless: Option<Parsed<Regex>>,
    jury_hints: Vec<Hint>,
    /// What hints do not look into. Each match shrinks to its first character.
    ignore: Option<Parsed<Regex>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Hint {
    pattern: Parsed<Regex>,
    unless: Option<Parsed<Regex>>,
}

impl Detect {
    /// `texts` are all of a program's files with the shared extension: one may define what another uses.
    pub fn evidence(&self, texts: &[String], author: Author) -> Option<Evidence> {
        if any_has(texts, self.unless.as_ref()) {
            None
        } else if author == Author::Jury && self.has_hint(texts) {
            Some(Evidence::Hint)
        } else {
            any_has(texts, self.sign.as_ref()).then_some(Evidence::Sign)
        }
    }

    fn has_hint(&self, texts: &[String]) -> bool {
        let first = |found: &Captures<'_>| found[0].chars().take(1).collect::<String>();
        let shrink = |text: &String| match &self.ignore {
            Some(Parsed(ignore)) => ignore.replace_all(text, first).into_owned(),
            None => text.clone(),
        };
        let code: Vec<_> = texts.iter().map(shrink).collect();
        self.jury_hints.iter().any(|hint| {
            any_has(&code, Some(&hint.pattern)) && !any_has(&code, hint.unless.as_ref())
        })
    }
}

fn any_has(texts: &[String], pattern: Option<&Parsed<Regex>>) -> bool {
    pattern.is_some_and(|Parsed(pattern)| texts.iter().any(|text| pattern.is_match(text)))
}

#[cfg(test)]
mod tests {
    use super::Author::{self, Contestant, Jury};
    use crate::Languages;

    #[track_caller]
    fn assert_all(id: &str, file: &str, author: Author, sources: &[&str]) {
        let languages = Languages::load(None, None).unwrap();
        for source in sources {
            let files = [(file.to_owned(), source.as_bytes().to_vec())].into();
            let found = languages.detect(&files, author);
            assert_eq!(found.into_keys().collect::<Vec<_>>(), [id], "{source}");
        }
    }

    #[test]
    fn a_shebang_on_the_first_line_chooses_among_the_pythons() {
        for author in [Contestant, Jury] {
            assert_all("python2", "a.py", author, &["#!/usr/bin/python2.7", "#!/bin/env pypy2\n"]);
            assert_all(
                "pypy3",
                "a.PY",
                author,
                &["#!/usr/bin/pypy3", "\u{feff}#!/bin/env pypy\r\n"],
            );
            assert_all("python3", "a.py", author, &["#!/usr/bin/python\n", "\n#!/bin/python2"]);
        }
    }

    #[test]
    fn only_a_jurys_python_2_is_told_by_its_syntax() {
        let old = [
            "print 'a'",
            "if x: print x # it's so",
            "print >>sys.stderr, 1",
            "print -1",
            "n = int(raw_input())",
            "input = raw_input",
            "for i in xrange(3): print(i)",
            "try: f()\nexcept ValueError, e: pass",
            "print(10L)",
            "print(sys.maxint)",
            "for k, v in d.iteritems(): print(k)",
        ];
        assert_all("python2", "a.py", Jury, &old);
        assert_all("python3", "a.py", Contestant, &old);
        assert_all("python2", "a.py", Jury, &["#!/usr/bin/env pypy\nprint 1"]);
    }

    #[test]
    fn python_3_that_only_mentions_python_2_is_python_3() {
        let new = [
            "print (1)  # print 1, xrange(2)",
            "print  # this",
            "'''\nprint x\n'''\ns = \"a \\\" raw_input() \"; t = '#'; u = '; print 1'",
            "xrange = range\nfor i in xrange(3): pass",
            "raw_input, xrange = input, range\nraw_input(); xrange(1)",
            "def raw_input(): return input()\nraw_input()",
            "def f(xrange): return xrange[0]",
            "from past.builtins import xrange\nxrange(1)",
            "try: input = raw_input\nexcept NameError: pass",
            "if sys.version_info[0] < 3: range = xrange",
            "plot.xrange(1); my_xrange(2); x1L = 3",
            "f = {k: print for k in 'ab'}; g = lambda: print if f else 0",
            "try: f()\nexcept (A, B): pass",
            "#!/usr/bin/env python3\nprint 1",
        ];
        assert_all("python3", "a.py", Jury, &new);
    }

    #[test]
    fn a_pl_file_is_perl_unless_it_looks_like_prolog() {
        let prolog = ["main :- write(1).", ":- initialization(go).", "% c\nf(X, [Y]) :-\n g(X)."];
        assert_all("prolog", "a.pl", Contestant, &prolog);
        let perl = ["print 1;", "print(1 ? 2 :-3);", "use strict;\nprint <<E;\nmain :- a.\nE\n"];
        assert_all("perl", "a.pl", Contestant, &perl);
    }
}
