//! The ICPC's default output validator. It compares as the output arrives, in constant memory.

use std::io::{self, Read};

use assize_model::{TokenRules, printable};

use super::scanner::{LONGEST_PIECE, Scanner, is_space, split_token};

/// How much of a long token is shown on each side of a difference.
const CONTEXT: usize = 24;

/// Describes the first difference, if there is one. It then reads no further.
pub(crate) fn first_difference(
    answer: impl Read,
    output: impl Read,
    rules: &TokenRules,
) -> io::Result<Option<String>> {
    let mut comparison = Comparison {
        answer: Scanner::new(answer),
        output: Scanner::new(output),
        rules,
        has_begun: false,
    };
    let Some(difference) = comparison.run()? else { return Ok(None) };
    let place = comparison.output.place();
    Ok(Some(format!("line {}, token {}: {difference}", place.line, place.token())))
}

struct Comparison<'a, A, O> {
    answer: Scanner<A>,
    output: Scanner<O>,
    rules: &'a TokenRules,
    /// Whether a token lies behind us.
    has_begun: bool,
}

impl<A: Read, O: Read> Comparison<'_, A, O> {
    fn run(&mut self) -> io::Result<Option<String>> {
        loop {
            self.skip_identical_tokens();
            if !self.rules.space_sensitive && !self.rules.line_sensitive {
                self.skip_matching_tokens();
            }
            if let Some(difference) = self.compare_space()? {
                return Ok(Some(difference));
            }
            if self.answer.peek()?.is_none() && self.output.peek()?.is_none() {
                return Ok(None);
            }
            if let Some(difference) = self.compare_token()? {
                return Ok(Some(difference));
            }
            self.has_begun = true;
        }
    }

    /// Most output is the answer to the letter, and need not be split into tokens at all.
    fn skip_identical_tokens(&mut self) {
        let (answer, output) = (self.answer.buffered(), self.output.buffered());
        let same = &answer[..common_prefix(answer, output)];
        let last_space = same.iter().rposition(|&byte| is_space(byte)).unwrap_or(0);
        // The white space before that may go on differently, and is compared as a whole.
        let whole_tokens =
            same[..last_space].iter().rposition(|&byte| !is_space(byte)).map_or(0, |end| end + 1);
        self.has_begun |= whole_tokens > 0;
        self.answer.consume(whole_tokens);
        self.output.consume(whole_tokens);
    }

    /// Goes on as far as both buffers hold whole tokens that match, and leaves all else to the careful steps.
    fn skip_matching_tokens(&mut self) {
        let (answer, output) = (self.answer.buffered(), self.output.buffered());
        let mut rest = (answer, output);
        while let Some((expected, got)) = split_token(rest.0).zip(split_token(rest.1))
            && (is_same(expected.0, got.0, self.rules) || is_close(expected.0, got.0, self.rules))
        {
            rest = (expected.1, got.1);
        }
        let passed = (answer.len() - rest.0.len(), output.len() - rest.1.len());
        self.has_begun |= passed.0 > 0;
        self.answer.consume(passed.0);
        self.output.consume(passed.1);
    }

    fn compare_space(&mut self) -> io::Result<Option<String>> {
        if !self.rules.space_sensitive {
            let breaks = (self.answer.skip_space()?, self.output.skip_space()?);
            let is_between =
                self.has_begun && self.answer.peek()?.and(self.output.peek()?).is_some();
            return Ok(match breaks {
                _ if !self.rules.line_sensitive || !is_between => None,
                (true, false) => {
                    Some(format!("expected a newline, got {}", describe_next(&mut self.output)?))
                }
                (false, true) => Some(format!(
                    "expected {} on the line before",
                    describe_next(&mut self.answer)?
                )),
                _ => None,
            });
        }
        loop {
            let (expected, got) = (self.answer.peek()?, self.output.peek()?);
            if !expected.is_some_and(is_space) && !got.is_some_and(is_space) {
                return Ok(None);
            } else if expected != got {
                let (expected, got) =
                    (describe_next(&mut self.answer)?, describe_next(&mut self.output)?);
                return Ok(Some(format!("expected {expected}, got {got}")));
            }
            self.answer.consume(1);
            self.output.consume(1);
        }
    }

    fn compare_token(&mut self) -> io::Result<Option<String>> {
        let mut first_piece = true;
        loop {
            let (expected, got) = (self.answer.piece()?, self.output.piece()?);
            let lengths = (expected.len(), got.len());
            let whole = first_piece && lengths.0.max(lengths.1) < LONGEST_PIECE;
            let matches =
                is_same(expected, got, self.rules) || whole && is_close(expected, got, self.rules);
            if !matches {
                return Ok(Some(describe(expected, got, first_piece, self.rules)));
            }
            self.answer.consume(lengths.0);
            self.output.consume(lengths.1);
            if lengths.0 < LONGEST_PIECE {
                return Ok(None);
            }
            first_piece = false;
        }
    }
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const WORD: usize = size_of::<u128>();
    let words = a.as_chunks::<WORD>().0.iter().zip(b.as_chunks::<WORD>().0);
    let same = words.take_while(|(a, b)| a == b).count() * WORD;
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

fn is_same(expected: &[u8], got: &[u8], rules: &TokenRules) -> bool {
    expected == got || !rules.case_sensitive && expected.eq_ignore_ascii_case(got)
}

/// How far apart two numbers are, if they are numbers and a tolerance is set.
fn distance(expected: &[u8], got: &[u8], rules: &TokenRules) -> Option<(f64, f64)> {
    // Its grammar is the format's, apart from the words for infinity and NaN.
    let number = |token| fast_float2::parse(token).ok().filter(|n: &f64| n.is_finite());
    rules.absolute_tolerance.or(rules.relative_tolerance)?;
    let expected = number(expected)?;
    Some(((number(got)? - expected).abs(), expected.abs()))
}

fn is_close(expected: &[u8], got: &[u8], rules: &TokenRules) -> bool {
    distance(expected, got, rules).is_some_and(|(error, size)| {
        rules.absolute_tolerance.is_some_and(|tolerance| error <= tolerance)
            || rules.relative_tolerance.is_some_and(|tolerance| error <= tolerance * size)
    })
}

fn describe(expected: &[u8], got: &[u8], first_piece: bool, rules: &TokenRules) -> String {
    let same = |(a, b): &(&u8, &u8)| a == b || !rules.case_sensitive && a.eq_ignore_ascii_case(b);
    let at = expected.iter().zip(got).take_while(same).count();
    let show = |token: &[u8]| match token {
        [] if first_piece => "the end of the output".to_owned(),
        [] => "the end of the token".to_owned(),
        _ => excerpt(token, at, !first_piece),
    };
    let error = distance(expected, got, rules).filter(|_| first_piece);
    let error = error.map_or(String::new(), |(error, _)| format!(" (off by {error:.1e})"));
    format!("expected {}, got {}{error}", show(expected), show(got))
}

fn describe_next(scanner: &mut Scanner<impl Read>) -> io::Result<String> {
    Ok(match scanner.peek()? {
        None => "the end of the output".to_owned(),
        Some(b' ') => "a space".to_owned(),
        Some(b'\n') => "a newline".to_owned(),
        Some(b'\r') => "a carriage return".to_owned(),
        Some(b'\t') => "a tab".to_owned(),
        Some(_) => match scanner.piece()? {
            [] => printable(&scanner.buffered()[..1]),
            token => excerpt(token, 0, false),
        },
    })
}

/// The part of a token around `at`, without cutting a character in two.
pub(super) fn excerpt(token: &[u8], at: usize, continued: bool) -> String {
    let boundary = |index: usize| {
        let is_boundary = |&index: &usize| token.get(index).is_none_or(|byte| byte & 0xC0 != 0x80);
        (index.saturating_sub(3)..=index).rev().find(is_boundary).unwrap_or(index)
    };
    let start = if token.len() <= 2 * CONTEXT { 0 } else { boundary(at.saturating_sub(CONTEXT)) };
    let end = boundary(token.len().min(start + 2 * CONTEXT));
    let dots = |cut| if cut { "…" } else { "" };
    let text = printable(&token[start..end]);
    format!("{}{text}{}", dots(start > 0 || continued), dots(end < token.len()))
}
