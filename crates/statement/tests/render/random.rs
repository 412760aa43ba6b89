//! Texts made at random, from a fixed seed. `ASSIZE_FUZZ_CASES` asks for a longer search.

use assize_statement::Markup;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{LAMP, LIGHTHOUSE, latex, render};

const PIECES: &str = r##"{ } [ ] $ $$ & # #1 ^ _ ~ % \ \\ \[ \] \( \) ` " é 7 x * | \def\a \a \let
    \newcommand \newenvironment \iffalse \else \fi \ifx \ifnum \verb \char \' \item \text \left( \frac
    \footnote \footnotetext \label \ref \href \url \num \SI \color \caption \multicolumn \multirow
    \includegraphics{lamp} \illustration \input \exmp \section \problemname \fbox \hspace \sqrt
    \begin{tabular} \end{tabular} \begin{align} \end{align} \begin{itemize} \end{itemize}
    \begin{verbatim} \end{verbatim} \begin{figure} \end{figure} \begin{problem} \begin \end
    <script> </p> <img src=x onerror=f()> <math> <mtext> <table> <h1> <svg> <a href='javascript:f()'>
    <p style='color:red'> <!-- ![ ]( ) javascript:f() //example.org/a.png ``` {{most}} [^x]"##;
const FORBIDDEN: &[&str] = &["script", "style", "svg", "h1", "iframe", "form"];

/// Pairs that leave what is between them as it is.
const WRAPPERS: &[(&str, &str)] = &[
    ("{", "}"),
    (r"\textbf{", "}"),
    (r"{\it ", "}"),
    (r"\fbox{", "}"),
    (r"\same{", "}"),
    (r"\textcolor{red}{", "}"),
    (r"\begin{center}", r"\end{center}"),
    (r"\begin{enumerate}\item ", r"\end{enumerate}"),
    (r"\begin{tabular}{|l|}", r"\end{tabular}"),
    (r"\begin{minipage}{3cm}", r"\end{minipage}"),
    (r"\begin{figure}\caption{", r"}\end{figure}"),
    ("\n\n", "\n\n"),
];

fn config() -> ProptestConfig {
    let cases = std::env::var("ASSIZE_FUZZ_CASES").ok().map(|cases| cases.parse().unwrap());
    let rng_seed = cases.map_or(RngSeed::Fixed(7), |_| RngSeed::Random);
    let cases = cases.unwrap_or(300);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split_whitespace().chain([" "; 10]).chain(["\n\n"]).collect::<Vec<_>>())
}

/// Some LaTeX, and the letters that it shows.
fn well_formed() -> impl Strategy<Value = (String, String)> {
    let word = "[a-z]{1,5}".prop_map(|word| (word.clone(), word));
    word.prop_recursive(5, 30, 4, |inner| {
        (select(WRAPPERS), prop::collection::vec(inner, 1..4)).prop_map(|((open, close), parts)| {
            let (source, letters): (String, String) = parts.into_iter().unzip();
            (format!("{open}{source}{close}"), letters)
        })
    })
}

fn check_is_safe(markup: Markup, text: &str) {
    let page = render(markup, text, &[LAMP]);
    assert!(!page.html.contains("st-missing") || !page.statement.notes.is_empty());
    assert!(!page.html.contains(|c| matches!(c, '\u{fdd0}'..='\u{fdef}')), "{}", page.html);
    for tag in page.html.split('<').skip(1).filter_map(|piece| Some(piece.split_once('>')?.0)) {
        let name = tag.split(' ').next().unwrap();
        assert!(!FORBIDDEN.contains(&name), "{tag}");
        assert!(name != "img" || tag.contains(" src=\"/files/") && tag.contains(" alt="), "{tag}");
        assert!(!tag.contains("href=\"javascript"), "{tag}");
        let outside_values: String = tag.split('"').step_by(2).collect();
        assert!(!outside_values.contains(" on") && !outside_values.contains(" style"), "{tag}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_gives_safe_html(
        markup in select(vec![Markup::Latex, Markup::Latex, Markup::Markdown, Markup::Html]),
        pieces in prop::collection::vec(piece(), 0..60),
    ) {
        check_is_safe(markup, &pieces.concat());
    }

    #[test]
    fn a_damaged_statement_gives_safe_html(
        changes in prop::collection::vec((any::<Index>(), 0..4usize, piece()), 1..6),
    ) {
        let mut text = LIGHTHOUSE.to_owned();
        for (place, length, piece) in changes {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
        }
        check_is_safe(Markup::Latex, &text);
    }

    #[test]
    fn well_formed_latex_keeps_all_its_text_in_order((source, letters) in well_formed()) {
        let page = latex(&format!(r"\newcommand{{\same}}[1]{{#1}}{source}"));
        let shown = page.is_whole().words().replace("Figure", "");
        prop_assert_eq!(shown.replace(|c: char| !c.is_alphabetic(), ""), letters);
    }
}
