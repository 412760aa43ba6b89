//! Source code, with a class on each word that deserves a colour.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::draft::Draft;
use crate::html::escape;

const LARGEST: usize = 256 << 10;
/// The grammars' patterns backtrack, and can take a time that is quadratic in a line's length.
const LONGEST_LINE: usize = 1000;
const PATIENCE: Duration = Duration::from_secs(2);

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// The first that a scope starts with decides. An empty class is no colour.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "hl-comment"),
        ("string", "hl-string"),
        ("constant", "hl-constant"),
        ("keyword.operator.word", "hl-keyword"),
        ("keyword.operator", ""),
        ("keyword", "hl-keyword"),
        ("storage", "hl-keyword"),
        ("entity.name", "hl-name"),
        ("support", "hl-name"),
    ];
    classes.into_iter().filter_map(|(name, class)| Some((Scope::new(name).ok()?, class))).collect()
});

/// One piece of HTML for each line, without its newline. Lines are plain if the kind of file is
/// unknown or the file is huge, and from wherever highlighting them takes too long.
pub fn highlight(source: &str, file_name: &str) -> Vec<String> {
    lines(source, file_name.rsplit('.').next().unwrap_or_default())
}

impl Draft<'_> {
    /// A block of code. `language` is a name or an extension.
    pub fn listing(&self, code: &str, language: &str) -> String {
        let language = if Instant::now() < self.deadline { language } else { "" };
        format!("<pre><code>{}</code></pre>", lines(code, language).join("\n"))
    }
}

fn lines(source: &str, language: &str) -> Vec<String> {
    let syntax = syntax_of(language).filter(|_| source.len() <= LARGEST);
    let mut state = syntax.map(|syntax| (ParseState::new(syntax), ScopeStack::new()));
    let deadline = Instant::now() + PATIENCE;
    let line = |line: &str| {
        if line.len() > LONGEST_LINE {
            return escape(line);
        }
        let in_time = state.as_mut().filter(|_| Instant::now() < deadline);
        in_time.and_then(|(parser, scopes)| coloured(line, parser, scopes)).unwrap_or_else(|| {
            state = None;
            escape(line)
        })
    };
    source.lines().map(line).collect()
}

fn syntax_of(language: &str) -> Option<&'static SyntaxReference> {
    let language = language.to_ascii_lowercase();
    // A language that has no grammar here borrows its nearest relative's.
    SYNTAXES.find_syntax_by_token(match language.as_str() {
        "" | "txt" | "text" => return None,
        "h" => "cpp",
        "py2" | "py3" | "python3" => "py",
        "kt" | "kts" | "kotlin" => "scala",
        "ts" | "mjs" | "cjs" | "typescript" => "js",
        "csharp" => "cs",
        other => other,
    })
}

fn coloured(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<String> {
    let whole = format!("{line}\n");
    let changes = parser.parse_line(&whole, &SYNTAXES).ok()?;
    let mut runs: Vec<(&str, String)> = Vec::new();
    for (range, change) in ScopeRangeIterator::new(&changes, &whole) {
        scopes.apply(change).ok()?;
        let text = whole.get(range)?.trim_end_matches('\n');
        let class = scopes.as_slice().iter().rev().find_map(|&scope| {
            CLASSES.iter().find(|(start, _)| start.is_prefix_of(scope)).map(|&(_, class)| class)
        });
        match (runs.last_mut(), class.unwrap_or_default()) {
            _ if text.is_empty() => {}
            (Some((last, run)), class) if *last == class => run.push_str(text),
            (_, class) => runs.push((class, text.to_owned())),
        }
    }
    let span = |(class, text): &(&str, String)| match *class {
        "" => escape(text),
        _ => format!("<span class=\"{class}\">{}</span>", escape(text)),
    };
    Some(runs.iter().map(span).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_over_several_lines_is_closed_on_each() {
        let lines = highlight("/* a <b>\r\nc */ int\n", "Main.JAVA");
        assert_eq!(lines[0], "<span class=\"hl-comment\">/* a &lt;b&gt;</span>");
        assert!(lines[1].starts_with("<span class=\"hl-comment\">c */</span> "), "{lines:?}");
        assert_eq!(lines.len(), 2);
    }

    #[test]
    fn each_usual_language_has_colours() {
        for extension in "c cc cpp cs go hs java js kt ml pas py rb rs ts".split(' ') {
            let lines = highlight("x = \"a\" + 'b' + 12", &format!("a.{extension}"));
            assert!(lines[0].contains("<span"), "{extension}: {lines:?}");
        }
    }

    #[test]
    fn unknown_kinds_huge_files_and_long_lines_are_plain() {
        assert_eq!(highlight("if a < b\n\n", "notes.xyz"), ["if a &lt; b", ""]);
        assert_eq!(highlight(&"return 1\n".repeat(LARGEST), "a.py")[0], "return 1");
        let long = "1+".repeat(LONGEST_LINE);
        assert_eq!(highlight(&long, "a.py"), [long]);
    }
}
