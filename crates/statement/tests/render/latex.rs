use assize_statement::Markup;

use crate::{LIGHTHOUSE, latex, render};

#[track_caller]
fn all_read_as(cases: &[(&str, &str)]) {
    for (source, words) in cases {
        assert_eq!(latex(source).is_whole().words(), *words, "{source}");
    }
}

#[test]
fn a_statement_with_all_the_usual_parts_is_whole() {
    let page = latex(LIGHTHOUSE);
    page.is_whole().lacks("Nobody").lacks("\\").lacks("style=");
    assert_eq!(page.statement.texts[0].title.as_deref(), Some("The Lighthouse at Åland"));
    page.has("<h2>Input</h2>").has("<h2>Output</h2>").has("<h3>Scoring</h3>");
    page.has("<figure class=\"st-float-right st-w25\"><img src=\"/files/lamp.svg\"");
    page.has("href=\"https://example.org/a%20b#c\"").has("alt=\"A lamp, lit\"");
    page.has("<span class=\"st-blue\">blue</span>").has("<code>a_i % 2</code>").has("hl-keyword");
    page.has("<ol type=\"a\" start=\"1\">").has("<dt>First</dt>").has("Sample 1");
    page.has("<th class=\"st-center\"><strong>Group</strong></th>");
    page.has("<td class=\"st-center\" colspan=\"2\" rowspan=\"2\">In all</td>");
    assert_eq!(page.html.matches("<td").count(), 9);
    let words = page.words();
    for phrase in [
        "The keeper—a naïve man—climbs",
        "“Never again,”",
        "lamp in Figure 1.",
        "and by (1) the",
        "(b) By night",
        "Figure 1: Two lamps, of which 1a is dark.",
        "or --all,",
        "nothing, as b says.",
        "270None",
        "1 He is very very fit.",
    ] {
        assert!(words.contains(phrase), "{phrase} is not in {words}");
    }
}

#[test]
fn characters_are_those_that_tex_would_set() {
    all_read_as(&[
        (r#"\'e \`{a} \^\i{} \c c \v{S} \H{o} \ss{} \o"#, "é à î ç Š ő ß ø"),
        (r"\# \$ \% \_ \{\} \textbackslash{} \~{} \^{}", "# $ % _ {} \\ ~ ^"),
        (r"1--2 <<a>> it's \ldots", "1–2 «a» it’s …"),
        (r"\texttt{a--b 'c'} {\tt `L'}", "a--b 'c' ‘L’"),
        (r"``\texttt{'}''", "“'”"),
        (r"\char`\^ \char65\symbol{66}", "^ AB"),
        ("a% comment\n  b \\LaTeX\\ c", "ab LaTeX c"),
        (r"a\vspace*{-2mm}\vskip 3pt b\\[2mm] c", "a b c"),
    ]);
}

#[test]
fn macros_expand_as_in_tex() {
    all_read_as(&[
        (r"\newcommand*\hi[2][you]{#2, #1!}\hi{Hi} \hi[me]{Ho}", "Hi, you! Ho, me!"),
        (r"\def\pair(#1,#2){#2 #1}\pair(a,{b,c})", "b,c a"),
        (r"\def\a#1{\def\b##1{#1##1}}\a x\b y", "xy"),
        (r"\def\a{1}\providecommand{\a}{2}\let\b=\a\renewcommand{\a}{3}\a\b", "31"),
        (r"\let\old\emph\renewcommand{\emph}[1]{(\old{#1})}\emph{a}", "(a)"),
        (r"\newenvironment{x}[1]{\begin{quote}#1:}{.\end{quote}}\begin{x}{a}b\end{x}", "a:b."),
        (r"\newif\ifa\atrue\ifa 1\iffalse 2\else 3\fi\else 4\ifa 5\fi\fi", "13"),
        (r"\newif\ififfy\iffytrue\ififfy a\else b\fi", "a"),
        (r"\def\n{7}\ifnum\n>5 a\fi\ifdefined\m b\fi\ifx\m\undefined c\fi", "ac"),
        (r"\constant{most} \problemyamlname", "99 A &amp; B"),
        ("a\\begin{comment}\\x{\\end{comment}b", "ab"),
        (r"\documentclass[a4]{article}\usepackage{x}\begin{document}a\end{document}b", "a"),
    ]);
}

#[test]
fn numbers_and_units_are_set_as_siunitx_does() {
    all_read_as(&[
        (r"\num{1000} \num{-1234567.5}", "1000 −1234567.5"),
        (r"$\SI{2e3}{\kilo\metre\squared}$", "2×103km²"),
        (r"\qtyrange{1}{5}{\percent} \ang{90}", "1–5% 90°"),
    ]);
    assert_eq!(latex(r"\num{1234567} \num{1234}").html.matches("<mspace").count(), 2);
}

#[test]
fn formulas_become_mathml() {
    latex(r"$x^23$").has("<msup><mi>x</mi><mrow><mn>2</mn></mrow></msup><mn>3</mn>");
    latex(r"$$a$$").has("display=\"block\"");
    latex(r"$\text{a \textbf{b} $c$}$")
        .has("a <strong>b</strong> <span class=\"st-together\"><math");
    latex(r"${a+1 \over b}$").has("<mfrac><mrow><mi>a</mi><mo>+</mo>");
    latex(r"a ($b$), c").has("\">(<math").has("</math>),</span> c");
    latex(r"\DeclareMathOperator{\lcm}{lcm}$\lcm(a)$").is_whole().has("<mi>lcm</mi>");
    for formula in [
        r"\begin{eqnarray*} a &=& b \\ &<& c \end{eqnarray*}",
        r"\begin{gather*} a \\[2pt] b \nonumber \end{gather*}",
        r"\begin{equation} \begin{split} a &= b \\ &= c \end{split} \tag{x} \end{equation}",
        r"\( a \mod b, \bm{v}, \boxed{1}, 5\%, \#, \_, a~b, \{1\}, \frac12, 1{,}5, f'(x), é \)",
        r"\[ \left|\begin{array}{c|l} \hline 1 & 2 \end{array}\right| \operatorname*{arg}_x \]",
        r"$\lvert x \rvert \lVert y \rVert {n \choose k} {a \over b} \dotsc \lbrace \rbrace$",
        r"\DeclarePairedDelimiter\ceil{\lceil}{\rceil} $\ceil{x} \sum\limits_{i} {\rm d} 90^\circ$",
        r"$a \xrightarrow{b} c \underbrace{1}_{n} \overline{ab} \hspace{1cm} \color{red} x$",
    ] {
        latex(formula).is_whole().has("<math");
    }
}

#[test]
fn fonts_may_cross_paragraphs() {
    let page = latex("{\\bf a\n\nb} c");
    assert_eq!(page.html, "<p><strong>a</strong></p>\n<p><strong>b</strong> c</p>\n");
}

#[test]
fn olymp_sty_gives_the_title_and_sections() {
    let page = latex(
        "\\begin{problem}{Sum}{standard input}{standard output}{1 second}{256 megabytes}
        \\bf{Add} them. \\InputFile Two. \\Examples \\begin{example}
        \\exmpfile{example.01}{example.01.a}%\n\\exmp{1 %\n2\n}{3}%\n\\end{example}
        \\Note None. \\end{problem}",
    );
    assert_eq!(page.statement.texts[0].title.as_deref(), Some("Sum"));
    page.is_whole().has("<strong>Add</strong> them.").has("<h2>Note</h2>").has("1 %\n2</pre>");
    page.lacks("second").lacks("example");
}

#[test]
fn a_note_on_an_included_file_names_that_file_and_its_line() {
    let files: &[(_, &[u8])] =
        &[("part.tex", b"one\n\\strange{two}\\endinput no"), ("a.txt", b"%")];
    let page = render(Markup::Latex, "\n\n\\input{part} three \\verbatiminput{a.txt}", files);
    assert_eq!(page.words(), "one \\strangetwo three %");
    let [note] = page.statement.notes.as_slice() else { panic!("{:?}", page.statement.notes) };
    assert_eq!((note.file.as_str(), note.line), ("statement/part.tex", Some(2)));
}

#[test]
fn what_cannot_be_rendered_is_marked_and_reported_and_the_rest_is_shown() {
    for (source, words) in [
        (r"\begin{tikzpicture}\draw (0,0);\end{tikzpicture}", "a drawing"),
        (r"\tikz\draw (0,0);", "a drawing"),
        (r"\strange", "\\strange is not known"),
        (r"\begin{strange}a\end{strange}", "strange is not known"),
        (r"$\frac{1}{\odd}$", "\\odd is not known"),
        (r"5$ each", "never closed"),
        (r"\ref{nowhere}", "nowhere"),
        (r"\input{absent}", "is missing"),
        (r"\includegraphics{absent}", "is missing"),
        (r"\constant{absent}", "no constant"),
        (r"\timelimit", "state it"),
    ] {
        latex(&format!("before {source} after")).reports(words).has("before").has("after");
    }
}

#[test]
fn a_brace_or_environment_left_open_is_reported_and_loses_no_text() {
    for source in ["\n\\textbf{a\n\nb", "\n\\section{a\n\nb", "\n\\begin{center}a\n\nb"] {
        let page = latex(source);
        assert_eq!((page.words().as_str(), page.statement.notes[0].line), ("a b", Some(2)));
    }
}
