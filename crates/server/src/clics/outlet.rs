//! Replies that may run to hundreds of megabytes. They are written as the client reads them.

use std::io;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio::sync::mpsc;

use crate::aside;
use crate::fault::Result;

const CHUNK: usize = 64 << 10;

pub(super) struct Outlet(mpsc::Sender<io::Result<String>>);

impl Outlet {
    pub async fn send(&self, text: String) {
        _ = self.0.send(Ok(text)).await;
    }

    /// Sends all of these, and says whether there were any.
    pub async fn pour(&self, pieces: impl Iterator<Item = String>) -> bool {
        let (mut pieces, mut has_sent) = (pieces.fuse(), false);
        loop {
            let mut chunk = String::new();
            aside(|| {
                while chunk.len() < CHUNK
                    && let Some(piece) = pieces.next()
                {
                    chunk += &piece;
                }
            })
            .await;
            if chunk.is_empty() {
                return has_sent;
            }
            self.send(chunk).await;
            has_sent = true;
        }
    }
}

/// `write` is dropped when the client leaves. If it fails, the reply breaks off, and so cannot pass for a whole one.
pub(super) fn stream<F: Future<Output = Result<()>> + Send + 'static>(
    mime: &'static str,
    write: impl FnOnce(Outlet) -> F,
) -> Response {
    let (chunks, mut receiver) = mpsc::channel(1);
    let writing = write(Outlet(chunks.clone()));
    tokio::spawn(async move {
        let written = tokio::select! {
            written = writing => written,
            () = chunks.closed() => return,
        };
        if let Err(fault) = written {
            _ = chunks.send(Err(io::Error::other(fault.message))).await;
        }
    });
    let body = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
    ([(header::CONTENT_TYPE.as_str(), mime), ("x-accel-buffering", "no")], Body::from_stream(body))
        .into_response()
}
