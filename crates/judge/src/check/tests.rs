//! The comparisons, against their specifications and against naive versions of themselves.

use std::io::{self, Read};

use assize_model::{Award, Piece, Protocol, TokenRules, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::scanner::{LONGEST_PIECE, is_space, split_token};
use super::tokens::first_difference;
use super::{pieces, protocol};

const PLAIN: TokenRules = TokenRules {
    case_sensitive: false,
    space_sensitive: false,
    line_sensitive: false,
    absolute_tolerance: None,
    relative_tolerance: None,
};

fn check(answer: impl AsRef<[u8]>, output: impl AsRef<[u8]>, rules: TokenRules) -> String {
    first_difference(answer.as_ref(), output.as_ref(), &rules).unwrap().unwrap_or("accepted".into())
}

#[test]
fn white_space_and_case_count_only_when_asked() {
    assert_eq!(check("Yes 1\n", "\x0b yes\t1  \r\n\x0c", PLAIN), "accepted");
    let case = TokenRules { case_sensitive: true, ..PLAIN };
    assert_eq!(check("Yes", "yes", case), "line 1, token 1: expected Yes, got yes");
    let space = TokenRules { space_sensitive: true, ..PLAIN };
    assert_eq!(check("a b\n", "a  b\n", space), "line 1, token 2: expected b, got a space");
    assert!(check("a\n", "a", space).ends_with("expected a newline, got the end of the output"));
}

#[test]
fn the_first_difference_has_its_place_in_the_output() {
    assert_eq!(check("1 2\n3 7 5", "1\n2\n3 8 6", PLAIN), "line 3, token 2: expected 7, got 8");
    assert_eq!(
        check("1 2", "1\n", PLAIN),
        "line 2, token 1: expected 2, got the end of the output"
    );
    assert_eq!(check("1", "1 2", PLAIN), "line 1, token 2: expected the end of the output, got 2");
    let lines = "12 345\n".repeat(50_000) + &"6 ".repeat(50_000);
    let difference = check(lines.clone() + "7", lines + "8", PLAIN);
    assert_eq!(difference, "line 50001, token 50001: expected 7, got 8");
}

#[test]
fn numbers_are_compared_only_under_a_tolerance() {
    let absolute = TokenRules { absolute_tolerance: Some(0.5), ..PLAIN };
    let relative = TokenRules { relative_tolerance: Some(0.1), ..PLAIN };
    assert_ne!(check("1.0", "1", PLAIN), "accepted");
    assert_eq!(check("1 100 .5", "1.5 +1E2 1.", absolute), "accepted");
    assert_eq!(check("1", "1.6", absolute), "line 1, token 1: expected 1, got 1.6 (off by 6.0e-1)");
    assert_eq!(check("-100", "-91", relative), "accepted");
    assert_ne!(check("91", "100.2", relative), "accepted");
    for odd in ["nan", "inf", "1e999", "0x1", "1x", "1e", "1e+", ".", "+", "1_0", ""] {
        assert_ne!(check("1", odd, absolute), "accepted", "{odd}");
    }
    assert_eq!(check("inf", "INF", absolute), "accepted");
}

#[test]
fn tokens_longer_than_the_buffer_are_compared_to_their_end() {
    for length in [LONGEST_PIECE - 1, LONGEST_PIECE, LONGEST_PIECE + 1, 5 * LONGEST_PIECE] {
        let long = "a".repeat(length);
        assert_eq!(check(&long, long.to_uppercase(), PLAIN), "accepted");
        assert_ne!(check(format!("{long} b"), format!("{long}b"), PLAIN), "accepted");
        assert_ne!(check(format!("{long}b"), format!("{long} b"), PLAIN), "accepted");
        let difference = check(format!("{long}x"), format!("{long}y"), PLAIN);
        assert!(difference.starts_with("line 1, token 1: expected …"), "{difference}");
        assert!(difference.ends_with('y') && difference.len() < 120, "{difference}");
    }
}

#[test]
fn an_excerpt_keeps_characters_whole_and_escapes_the_rest() {
    assert_eq!(check("あ", b"\xff", PLAIN), r"line 1, token 1: expected あ, got \xff");
    let long = "あ".repeat(40);
    assert!(!check(format!("x{long}い{long}"), format!("x{long}う{long}"), PLAIN).contains('\\'));
}

/// Yields its bytes a few at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..self.1])
    }
}

fn naively_accepts(answer: &str, output: &str, rules: TokenRules) -> bool {
    let runs = |text: &str| -> Vec<String> {
        let runs = text.as_bytes().chunk_by(|&a, &b| is_space(a) == is_space(b));
        let runs = runs.filter(|run| rules.space_sensitive || !is_space(run[0]));
        runs.map(|run| String::from_utf8(run.to_vec()).unwrap()).collect()
    };
    let matches = |(a, b): (&String, &String)| match (
        a.parse::<f64>(),
        b.parse::<f64>(),
        rules.absolute_tolerance,
    ) {
        (Ok(a), Ok(b), Some(tolerance)) => (a - b).abs() <= tolerance,
        _ if rules.case_sensitive => a == b,
        _ => a.eq_ignore_ascii_case(b),
    };
    let (answer, output) = (runs(answer), runs(output));
    answer.len() == output.len() && answer.iter().zip(&output).all(matches)
}

fn lines(text: &str) -> Vec<Vec<&str>> {
    text.lines()
        .map(|line| Vec::from_iter(line.split_whitespace()))
        .filter(|line| !line.is_empty())
        .collect()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn streaming_agrees_with_reading_everything_first(
        [before, after] in ["[aA01. \n]{0,40}", "[aA01. \n]{0,40}"],
        [ours, theirs] in ["[aA01. \n]{0,2}", "[aA01. \n]{0,2}"],
        [case_sensitive, space_sensitive, tolerant] in any::<[bool; 3]>(),
        [answer_step, output_step] in [1..50_usize, 1..50_usize],
    ) {
        let (answer, output) = (format!("{before}{ours}{after}"), format!("{before}{theirs}{after}"));
        let absolute_tolerance = tolerant.then_some(0.5);
        let rules = TokenRules { case_sensitive, space_sensitive, absolute_tolerance, ..PLAIN };
        let streamed = first_difference(
            Trickle(answer.as_bytes(), answer_step),
            Trickle(output.as_bytes(), output_step),
            &rules,
        ).unwrap();
        prop_assert_eq!(streamed.is_none(), naively_accepts(&answer, &output, rules));
        prop_assert_eq!(streamed.unwrap_or("accepted".into()), check(&answer, &output, rules));
    }

    #[test]
    fn a_token_that_is_split_off_quickly_is_the_first(
        bytes in prop::collection::vec(prop::sample::select(&b"a!!!!\x80\xa0\xff \n\x0b\0\x1f"[..]), 0..40),
    ) {
        if let Some((token, rest)) = split_token(&bytes) {
            let first = bytes.split(|&byte| is_space(byte)).find(|token| !token.is_empty());
            prop_assert_eq!(Some(token), first);
            prop_assert!(is_space(rest[0]));
        }
    }

    #[test]
    fn lines_count_as_if_each_were_split_by_itself(
        [before, after] in ["[ab \n]{0,12}", "[ab \n]{0,12}"],
        [ours, theirs] in ["[a \n]{0,3}", "[a \n]{0,3}"],
        step in 1..9_usize,
    ) {
        let (answer, output) = (format!("{before}{ours}{after}"), format!("{before}{theirs}{after}"));
        let rules = TokenRules { line_sensitive: true, ..PLAIN };
        let streamed = first_difference(answer.as_bytes(), Trickle(output.as_bytes(), step), &rules);
        prop_assert_eq!(streamed.unwrap().is_none(), lines(&answer) == lines(&output));
    }

    #[test]
    fn disregarding_order_agrees_with_sorting([answer, output] in ["[aAb \n]{0,5}", "[aAb \n]{0,5}"]) {
        let accepts = |kind| pieces::unordered(answer.as_bytes(), output.as_bytes(), kind).unwrap().is_none();
        let letters = |text: &str| sorted(lines(&text.to_lowercase()).concat().concat().bytes());
        let (ours, theirs) = (lines(&answer), lines(&output));
        prop_assert_eq!(accepts(Piece::Token), sorted(ours.concat()) == sorted(theirs.concat()));
        prop_assert_eq!(accepts(Piece::Line), sorted(ours) == sorted(theirs));
        prop_assert_eq!(accepts(Piece::Letter), letters(&answer) == letters(&output));
    }

    #[test]
    fn whatever_a_checker_prints_its_award_is_a_finite_number(
        kind in prop::sample::select(&[Protocol::Plain, Protocol::Testlib, Protocol::Coci, Protocol::Peg][..]),
        code in 0..9,
        said in "(points |partial )?((0|-1|1e99|1e-320|nan|inf|é)[/\n ]?){0,3}",
    ) {
        if let Ok((verdict, award)) = protocol::by_streams(kind, code, &said, &said) {
            prop_assert!(award.is_none_or(|(Award::Points(number) | Award::Fraction(number))| number.is_finite()));
            prop_assert!(verdict == Verdict::WA || protocol::may_accept(kind, code) || kind == Protocol::Peg);
        }
    }
}
