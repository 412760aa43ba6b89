//! Server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use tokio::sync::mpsc;

use crate::Server;

impl Server {
    /// A reply with the events that `feed` sends, of which `room` may wait for a slow client. `feed` is dropped when
    /// the client leaves or the server stops.
    pub(crate) fn events<F: Future<Output: Send> + Send + 'static>(
        &self,
        room: usize,
        feed: impl FnOnce(mpsc::Sender<Event>) -> F,
    ) -> Response {
        let (events, mut receiver) = mpsc::channel(room);
        let (feeding, stopping) = (feed(events.clone()), self.stopping.clone());
        tokio::spawn(async move {
            tokio::select! {
                _ = feeding => {}
                () = events.closed() => {}
                () = stopping.cancelled() => {}
            }
        });
        let events = futures_util::stream::poll_fn(move |context| {
            receiver.poll_recv(context).map(|event| event.map(Ok::<_, Infallible>))
        });
        ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new()))
            .into_response()
    }
}
