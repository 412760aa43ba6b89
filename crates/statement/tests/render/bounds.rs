//! Texts that would take without end. Each test also shows, by ending, that they do not.

use assize_statement::Markup;

use crate::{latex, render};

#[test]
fn a_macro_that_uses_itself_is_stopped_and_the_rest_is_shown() {
    for source in [r"\def\a{\a}\a", r"\def\a{x\a\a}\a", r"\def\a#1{#1#1}\a\a"] {
        latex(&format!("{source}{{}} after")).reports("without end").has("after");
    }
    let page = render(Markup::Latex, r"\input{a} after", &[("a.tex", br"x\input{a}")]);
    page.reports("includes itself").has("after");
}

#[test]
fn a_macro_in_a_markdown_formula_is_bounded_too() {
    render(Markup::Markdown, r"$\def\a{\a\a}\a$", &[]).reports("without end");
    render(Markup::Markdown, r"$\def\a{x}\a$", &[]).is_whole().has("<mi>x</mi>");
}

#[test]
fn a_text_that_doubles_and_doubles_is_cut_short() {
    let doubled =
        |times| format!(r"\def\d#1{{#1#1}}{}x{}", r"\d{".repeat(times), "}".repeat(times));
    assert_eq!(latex(&doubled(10)).is_whole().words().len(), 1024);
    assert!(latex(&doubled(50)).reports("cut short").html.len() < 5 << 20);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nests = [
        (r"\fbox{", "}"),
        (r"\footnote{", "}"),
        (r"$\text{", "}$"),
        (r"\begin{tabular}{c}", r"\end{tabular}"),
        (r"\begin{itemize}\item ", r"\end{itemize}"),
    ];
    for (open, close) in nests {
        let nested = |depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
        latex(&nested(5)).is_whole().has("x");
        latex(&nested(500)).reports("deeply");
    }
    latex(&format!("${}x{}$", r"\sqrt{".repeat(1500), "}".repeat(1500))).reports("deeply");
    latex(&format!("{}x{}", "{".repeat(100_000), "}".repeat(100_000))).is_whole();
}

#[test]
fn arguments_that_are_never_closed_do_not_take_quadratic_time() {
    latex(&r"\item[".repeat(50_000)).reports("cut short");
}

#[test]
fn repeated_columns_are_bounded() {
    let layout = format!("{}c{}", "*{999999}{".repeat(9), "}".repeat(9));
    let page = latex(&format!(r"\begin{{tabular}}{{{layout}}}a\end{{tabular}}"));
    assert!(page.html.len() < 1000);
}
