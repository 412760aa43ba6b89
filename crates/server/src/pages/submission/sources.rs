//! A submission's files: highlighted, and to download.

use askama::Template;
use assize_model::decode_text;
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::Page;
use crate::pages::page::download;

/// Of one submission, all files together. Highlighting takes about a second for this much.
const MOST_HIGHLIGHTED: usize = 128 << 10;

#[derive(Template, Default)]
#[template(path = "submission/sources.html")]
pub(crate) struct Sources {
    /// The submission's.
    address: String,
    /// Each one's name, and its lines as HTML if it is text and not too long.
    files: Vec<(String, Option<Vec<String>>)>,
}

impl Sources {
    /// `root` is what the submission's address starts with. A page that is refreshing itself has them already.
    pub async fn of(page: &Page, root: &str, id: i64) -> Result<Self> {
        if page.is_refresh() {
            return Ok(Self::default());
        }
        let (files, mut room) =
            (page.app.store.upload(id).await?.unwrap_or_default().files, MOST_HIGHLIGHTED);
        let highlight = move |(name, contents): (String, serde_bytes::ByteBuf)| {
            let text = decode_text(&contents);
            let rest = room.checked_sub(text.len()).filter(|_| !text.contains(&0));
            room = rest.unwrap_or(room);
            let lines =
                rest.map(|_| assize_statement::highlight(&String::from_utf8_lossy(&text), &name));
            (name, lines)
        };
        let files = tokio::task::spawn_blocking(move || files.into_iter().map(highlight).collect());
        Ok(Self { address: format!("{root}/submissions/{id}"), files: files.await? })
    }
}

/// The path's file, by its place among those of a submission that the caller may see.
pub(crate) async fn file(page: &Page, id: i64) -> Result<Response> {
    let files = page.app.store.upload(id).await?.unwrap_or_default().files;
    let place = page.params.text("file").parse().ok();
    let (name, contents) =
        place.and_then(|place| files.into_iter().nth(place)).ok_or(Fault::missing("file"))?;
    let name = name.rsplit('/').next().unwrap_or_default();
    Ok(download(name, "application/octet-stream", contents.into_vec()))
}
