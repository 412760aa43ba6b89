use std::io::Write;

use assize_statement::Markup;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::{LAMP, latex, render};

/// One page of 100 by 50 points.
fn pdf(drawing: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(drawing).unwrap();
    let packed = encoder.finish().unwrap();
    let start = format!(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
         2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
         3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 100 50]/Contents 4 0 R>> endobj\n\
         4 0 obj <</Filter/FlateDecode/Length {}>> stream\n",
        packed.len()
    );
    [start.as_bytes(), &packed, b"\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF"].concat()
}

fn including(file: &[u8]) -> crate::Rendered {
    render(Markup::Latex, r"\includegraphics[scale=2]{plan}", &[("plan.pdf", file)])
}

#[test]
fn a_pdf_figure_becomes_svg() {
    let page = including(&pdf(b"1 0 0 rg 10 10 30 30 re f"));
    page.is_whole().has("src=\"/files/plan.svg\"").has("width=\"300\"");
    let file = &page.statement.files["plan.svg"];
    assert_eq!(file.mime, "image/svg+xml");
    assert!(str::from_utf8(&file.contents).unwrap().contains("#ff0000"));
}

#[test]
fn a_pdf_that_is_damaged_or_unpacks_too_far_is_reported() {
    including(b"%PDF-1.4 and nothing").reports("cannot be read");
    let megabyte = pdf(&vec![b' '; 1 << 20]);
    including(&megabyte.repeat(129)).reports("unpacks to more");
}

#[test]
fn a_figure_is_found_along_the_graphics_path() {
    let text = r"\graphicspath{{a/}{img/}}\includegraphics[height=1in]{my\_lamp}";
    render(Markup::Latex, text, &[("img/my_lamp.svg", LAMP.1)]).is_whole().has("height=\"108\"");
}

#[test]
fn a_wrapped_figure_fills_its_box() {
    let text = r"\begin{wrapfigure}[9]{l}{.4\textwidth}
        \includegraphics[width=.4\textwidth]{lamp}\end{wrapfigure}";
    latex(text).is_whole().has("st-float-left st-w40").has("st-w100");
}

#[test]
fn nothing_comes_from_another_host_or_from_outside_the_package() {
    latex(r"\includegraphics{https://example.org/a.png}").reports("another host").lacks("<img");
    latex(r"\input{../../a}").reports("outside the package");
    latex(r"\input{/a}").reports("outside the package");
}
