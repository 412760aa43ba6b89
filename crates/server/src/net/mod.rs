//! From a connection to a request whose sender is known, and within their limits.

mod access;
mod basic;
mod events;
mod extract;
mod flood;
mod listener;
mod seats;

use std::net::IpAddr;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

pub(crate) use self::access::{Access, Caller, Visitor, guard};
use self::basic::Basic;
pub(crate) use self::basic::Passwords;
pub(crate) use self::extract::{Json, Path, Query};
pub(crate) use self::flood::{Flood, Source};
pub(crate) use self::listener::listen;
pub use self::listener::{choose_cryptography, tls_from_files};
pub(crate) use self::seats::{Seat, Seats};
use crate::fault::Result;
use crate::{App, Server, metrics};

/// The routes that take a password from somebody who has no token.
const LOGINS: [&str; 3] = ["/api/v1/login", "/login", "/signup"];
/// The cookie that holds a login's token, or for a guest a random value with this prefix.
pub(crate) const SESSION: &str = "assize";
pub(crate) const GUEST: &str = "guest_";
const JUDGE0_TOKEN: &str = "X-Auth-Token";
const FORWARDED_FOR: &str = "x-forwarded-for";

/// The other end of a request's connection.
#[derive(Clone, Copy)]
struct Peer(IpAddr);

/// How a route's users say who they are. No API takes the cookie, so another site cannot have a browser call one.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Credentials {
    Token,
    /// A token, or a name and a password by HTTP Basic.
    Password,
    Cookie,
}

/// Every request passes through here.
pub(crate) async fn receive(
    State((app, credentials)): State<(App, Credentials)>,
    mut request: Request,
    next: Next,
) -> Response {
    let (began, method) = (Instant::now(), request.method().clone());
    let route =
        request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str).to_owned();
    let peer = request.extensions().get::<Peer>().map_or(IpAddr::from([0; 4]), |peer| peer.0);
    let address = app.address(peer, request.headers());
    let is_local = peer.is_loopback()
        && !app.is_proxy(peer)
        && ![FORWARDED_FOR, "forwarded"].iter().any(|name| request.headers().contains_key(*name));
    let token = match credentials {
        Credentials::Token | Credentials::Password => token(&request),
        Credentials::Cookie => cookie(request.headers(), SESSION)
            .filter(|value| !value.starts_with(GUEST))
            .map(str::to_owned),
    };
    let is_login = method == Method::POST && LOGINS.contains(&&*route);
    let admitted = match (credentials, Basic::of(request.headers())) {
        (Credentials::Password, Some(basic)) => app.admit_by_password(basic, address).await,
        _ => app.admit(&route, is_login, address, token).await,
    };
    let (account, mut response) = match admitted {
        Ok(bearer) => {
            let account = bearer.as_ref().and_then(|bearer| bearer.name.clone());
            request.extensions_mut().insert(Visitor { address, is_local, bearer });
            (account, next.run(request).await)
        }
        Err(fault) => (None, fault.into_response()),
    };

    let (status, time, headers) = (response.status(), began.elapsed(), response.headers_mut());
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    if status == StatusCode::TOO_MANY_REQUESTS && app.flood.is_banned(peer) {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    app.metrics.note_request(&route, status, time);
    // The path is left out, as it may hold a run's token.
    tracing::debug!(%method, route, status = status.as_u16(), %address, account, ?time, "a request");
    response
}

pub(crate) fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lists = headers.get_all(header::COOKIE).iter().filter_map(|list| list.to_str().ok());
    let mut pairs =
        lists.flat_map(|list| list.split(';')).filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(key, _)| *key == name).map(|(_, value)| value)
}

fn token(request: &Request) -> Option<String> {
    let header = |name| request.headers().get(name)?.to_str().ok();
    let bearer = header("authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let in_query = || {
        form_urlencoded::parse(request.uri().query()?.as_bytes())
            .find(|(name, _)| name == JUDGE0_TOKEN)
            .map(|(_, value)| value.into_owned())
    };
    bearer
        .map(|(_, token)| token)
        .or(header(JUDGE0_TOKEN))
        .map(|token| token.trim().to_owned())
        .or_else(in_query)
}

impl Server {
    /// The nearest address that is not one of our proxies. Whatever lies beyond that is the client's word.
    fn address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lists = headers.get_all(FORWARDED_FOR).iter().rev();
        let mut hops = lists
            .flat_map(|list| list.to_str().unwrap_or_default().rsplit(','))
            .map_while(|hop| hop.trim().parse::<IpAddr>().ok());
        let mut address = peer;
        while self.is_proxy(address)
            && let Some(hop) = hops.next()
        {
            address = hop.to_canonical();
        }
        address
    }

    fn is_proxy(&self, address: IpAddr) -> bool {
        self.settings.proxies.iter().any(|proxies| proxies.contains(&address))
    }

    /// A request is counted before the database is asked about it: against its token's owner if that is
    /// known from before, and else against its address.
    async fn admit(
        &self,
        route: &str,
        is_login: bool,
        address: IpAddr,
        token: Option<String>,
    ) -> Result<Option<assize_store::Bearer>> {
        if metrics::PROBES.contains(&route) {
            return Ok(None);
        }
        let token = token.filter(|_| !is_login);
        let stranger = if is_login {
            Source::Logins(flood::network(address))
        } else {
            Source::Address(flood::network(address))
        };
        let known = token.as_deref().and_then(|token| self.flood.owner(token));
        self.flood.charge(known.unwrap_or(stranger), address, !self.is_proxy(address))?;
        let Some(token) = token else { return Ok(None) };
        let bearer = self.store.bearer(&token).await?;
        self.flood.note_owner(&token, bearer.as_ref().map(Source::of), address);
        Ok(bearer)
    }
}
