//! The style sheet, the script and the icon. They are in the binary, so no page needs another host.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;

use crate::fault::{Fault, Result};
use crate::net::Path;

/// What a page of results that is saved needs.
pub(super) const BOARD_STYLE: &str =
    concat!(include_str!("../../assets/base.css"), include_str!("../../assets/board.css"));

struct Asset {
    name: &'static str,
    mime: &'static str,
    text: String,
}

static ALL: LazyLock<[Asset; 3]> = LazyLock::new(|| {
    let styles = [
        BOARD_STYLE,
        include_str!("../../assets/layout.css"),
        include_str!("../../assets/forms.css"),
        include_str!("../../assets/judging.css"),
        include_str!("../../assets/course.css"),
        assize_statement::STYLE,
        assize_formats::grid::STYLE,
    ];
    // They are one script, and each may use what those before it declare.
    let scripts = [
        include_str!("../../assets/page.js"),
        include_str!("../../assets/board.js"),
        include_str!("../../assets/live.js"),
        include_str!("../../assets/editor.js"),
        include_str!("../../assets/reveal.js"),
    ];
    [
        Asset { name: "assize.css", mime: "text/css; charset=utf-8", text: styles.concat() },
        Asset { name: "assize.js", mime: "text/javascript; charset=utf-8", text: scripts.concat() },
        Asset {
            name: "icon.svg",
            mime: "image/svg+xml",
            text: include_str!("../../assets/icon.svg").to_owned(),
        },
    ]
});

/// It changes with the files, so that browsers may keep them for good.
pub(super) fn address(name: &str) -> String {
    static VERSION: LazyLock<blake3::Hash> = LazyLock::new(|| {
        blake3::hash(String::from_iter(ALL.iter().map(|asset| &*asset.text)).as_bytes())
    });
    format!("/assets/{name}?v={}", &VERSION.to_hex()[..12])
}

pub(super) async fn serve(Path(name): Path<String>) -> Result<impl IntoResponse> {
    let asset = ALL.iter().find(|asset| asset.name == name).ok_or(Fault::missing("file"))?;
    Ok((
        [
            (header::CONTENT_TYPE, asset.mime),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        ],
        &*asset.text,
    ))
}
