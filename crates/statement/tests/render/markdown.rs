use assize_statement::Markup;

use crate::{LAMP, Rendered, render};

fn markdown(text: &str) -> Rendered {
    render(Markup::Markdown, text, &[LAMP])
}

#[test]
fn headings_start_at_the_second_level_and_skip_none() {
    markdown("# A & B\n# One\n#### Two").has("<h2>One</h2>").has("<h3>Two</h3>").lacks("A &amp;");
}

#[test]
fn constants_formulas_tables_and_figures_are_rendered() {
    let page = markdown(
        "$n \\le {{most}}$ and $\\texttt{a\\_b}$[^x]\n\n| a |\n|--:|\n| 1 |\n\n![](lamp.svg)\n\n\
         {{nextsample}}\n*So*\n\n[^x]: Small.",
    );
    page.is_whole().has("<mn>99</mn>").has("<code>a_b</code>").has("<td class=\"st-right\">");
    page.has("alt=\"Figure: lamp\"").has("Sample 1").has("<em>So</em>");
    page.has("href=\"#statement-note-1\"").has("id=\"statement-note-1\"");
}

#[test]
fn a_bad_formula_is_reported_with_its_line() {
    let page = markdown("a\n\nb $\\strange$");
    assert_eq!(page.reports("a formula").statement.notes[0].line, Some(3));
}

#[test]
fn html_keeps_its_text_and_loses_all_that_acts() {
    let page = markdown(
        "<b style='color:red' onclick='f()' class='button'>a</b><script>f()</script> \
         [b](javascript:f()) [c](https://example.org/) <form action=/x>d</form>",
    );
    page.has("<b>a</b>").has("href=\"https://example.org/\"").lacks("f()").lacks("<form");
    assert_eq!(page.words(), "a b c d");
}
