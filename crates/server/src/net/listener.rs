//! Accepting connections, and serving each until it ends, stalls, or the server stops.

use std::collections::HashMap;
use std::net::IpAddr;
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assize_model::Diagnostic;
use axum::Router;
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

use super::{Peer, flood};
use crate::{App, lock};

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

/// One connection's place among its address's.
struct Seat {
    app: App,
    taken: Arc<Mutex<HashMap<IpAddr, usize>>>,
    network: IpAddr,
}

impl Seat {
    fn take(app: &App, taken: &Arc<Mutex<HashMap<IpAddr, usize>>>, peer: IpAddr) -> Option<Self> {
        let (most, network, mut counts) =
            (app.settings.connections, flood::network(peer), lock(taken));
        let has_its_share =
            counts.get(&network).is_some_and(|&own| own >= most.div_ceil(2)) && !app.is_proxy(peer);
        if has_its_share
            || app.metrics.connections.get() as usize >= most
            || app.flood.is_banned(peer)
        {
            return None;
        }
        *counts.entry(network).or_default() += 1;
        app.metrics.connections.inc();
        Some(Self { app: Arc::clone(app), taken: Arc::clone(taken), network })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut counts = lock(&self.taken);
        if *counts.entry(self.network).and_modify(|own| *own -= 1).or_default() == 0 {
            counts.remove(&self.network);
        }
        self.app.metrics.connections.dec();
    }
}

pub(crate) async fn listen(app: &App, listener: TcpListener, routes: Router) {
    let (connections, taken) = (TaskTracker::new(), Arc::default());
    while let Some(accepted) = app.stopping.run_until_cancelled(listener.accept()).await {
        let Ok((stream, peer)) =
            accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
        else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let peer = peer.ip().to_canonical();
        match Seat::take(app, &taken, peer) {
            Some(seat) => _ = connections.spawn(secure(seat, stream, peer, routes.clone())),
            None => _ = app.metrics.dropped.inc(),
        }
    }
    drop(listener);
    connections.close();
    _ = tokio::time::timeout(app.settings.client_patience, connections.wait()).await;
}

async fn secure(seat: Seat, stream: TcpStream, peer: IpAddr, routes: Router) {
    let (app, patience) = (&seat.app, seat.app.settings.client_patience);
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
