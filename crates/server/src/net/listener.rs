//! Accepting connections, and serving each until it ends, stalls, or the server stops.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use assize_model::Diagnostic;
use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;

use super::{Peer, Source, flood};
use crate::App;

const LARGEST_HEAD: usize = 64 << 10;

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, and the other provider takes minutes to build"
)]
fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Has to be called before this process makes any HTTP client.
pub fn choose_cryptography() {
    _ = cryptography().install_default();
}

/// From a chain of certificates and its key, both in PEM.
pub fn tls_from_files(
    certificate: &Path,
    key: &Path,
) -> Result<Arc<rustls::ServerConfig>, Diagnostic> {
    let fault = |path: &Path, error: &dyn std::fmt::Display| {
        Diagnostic::new(
            path.display(),
            format!("this cannot be used for TLS: {error}"),
            "name a chain of certificates and its unencrypted key, both in PEM",
        )
    };
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .map_err(|error| fault(certificate, &error))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| fault(key, &error))?;
    let config = rustls::ServerConfig::builder_with_provider(cryptography().into())
        .with_safe_default_protocol_versions()
        .map_err(|error| fault(certificate, &error))?
        .with_no_client_auth()
        .with_single_cert(chain, key);
    config.map(Arc::new).map_err(|error| fault(certificate, &error))
}

pub(crate) async fn listen(app: &App, listener: TcpListener, routes: Router) {
    let (connections, most) = (TaskTracker::new(), app.settings.connections);
    while let Some(accepted) = app.stopping.run_until_cancelled(listener.accept()).await {
        let Ok((stream, peer)) =
            accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
        else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let peer = peer.ip().to_canonical();
        let has_room =
            (app.metrics.connections.get() as usize) < most && !app.flood.is_banned(peer);
        let share = if app.is_proxy(peer) { most } else { most.div_ceil(2) };
        let Some(seat) =
            app.connections.take(Source::Address(flood::network(peer)), share).filter(|_| has_room)
        else {
            app.metrics.dropped.inc();
            continue;
        };
        let (app, routes) = (Arc::clone(app), routes.clone());
        app.metrics.connections.inc();
        connections.spawn(async move {
            // A request that panics must not keep its connection's place.
            let served = AssertUnwindSafe(secure(&app, stream, peer, routes)).catch_unwind().await;
            app.metrics.connections.dec();
            drop((seat, served));
        });
    }
    drop(listener);
    connections.close();
    _ = tokio::time::timeout(app.settings.client_patience, connections.wait()).await;
}

async fn secure(app: &App, stream: TcpStream, peer: IpAddr, routes: Router) {
    let patience = app.settings.client_patience;
    _ = stream.set_nodelay(true);
    // This ends a connection whose client has stopped reading.
    _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, patience.as_millis() as u32 * 3);
    let Some(tls) = &app.settings.tls else { return converse(app, stream, peer, routes).await };
    if let Ok(Ok(stream)) =
        tokio::time::timeout(patience, TlsAcceptor::from(Arc::clone(tls)).accept(stream)).await
    {
        converse(app, stream, peer, routes).await;
    }
}

async fn converse(
    app: &App,
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: IpAddr,
    routes: Router,
) {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(Peer(peer));
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(app.settings.client_patience)
        .max_buf_size(LARGEST_HEAD);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    if app.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}
