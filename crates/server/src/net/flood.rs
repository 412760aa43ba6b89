//! Limits on how often each source may ask, and bans for those that keep on.
//!
//! People with tokens are counted by account, so a classroom behind one address is not one source.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use assize_store::Bearer;
use axum::http::StatusCode;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::fault::{Fault, Result};
use crate::{Settings, lock};

const MINUTE: Duration = Duration::from_secs(60);
/// So many refusals within a minute are a flood.
const MOST_STRIKES: u32 = 200;
/// How long an address counts as an account's.
const RESIDENCE: Duration = Duration::from_secs(60 * 60);
const UNTRUSTED_RATE: NonZeroU32 = NonZeroU32::new(60_000).unwrap();
const MOST_REMEMBERED: usize = 100_000;

/// What requests are counted against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Address(IpAddr),
    Account(i64),
    /// A token with so many requests a minute.
    Service(i64, NonZeroU32),
    Worker(i64),
    /// Attempts to log in: from an address, to an account from that address, and to it from anywhere.
    Logins(IpAddr),
    Guesses(Option<IpAddr>, blake3::Hash),
}

impl Source {
    pub fn of(bearer: &Bearer) -> Self {
        match (bearer.account_id, bearer.quota.and_then(|quota| NonZeroU32::new(quota as u32))) {
            (None, _) if !bearer.is_trusted => Self::Service(bearer.token_id, UNTRUSTED_RATE),
            (None, _) => Self::Worker(bearer.token_id),
            (_, Some(quota)) => Self::Service(bearer.token_id, quota),
            (Some(account), None) => Self::Account(account),
        }
    }

    pub fn guesses(name: &str, address: IpAddr) -> [Self; 2] {
        [Some(network(address)), None]
            .map(|address| Self::Guesses(address, blake3::hash(name.to_lowercase().as_bytes())))
    }
}

/// Whoever has one IPv6 address has its whole /64.
pub(super) fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[derive(Debug)]
pub(crate) struct Flood {
    account_rate: NonZeroU32,
    address_rate: NonZeroU32,
    ban: Duration,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    meters: HashMap<Source, Meter>,
    bans: HashMap<Source, Instant>,
    /// By the hash of a token that has been valid.
    owners: HashMap<blake3::Hash, (Source, Instant)>,
    /// Up to two who have used each address.
    residents: HashMap<IpAddr, (HashSet<Source>, Instant)>,
    swept_at: Instant,
}

#[derive(Debug)]
struct Meter {
    limiter: DefaultDirectRateLimiter,
    used_at: Instant,
    strikes: (u32, Instant),
}

impl Flood {
    pub fn new(&Settings { account_rate, address_rate, ban, .. }: &Settings) -> Self {
        let (meters, bans, owners, residents) = Default::default();
        Self {
            account_rate,
            address_rate,
            ban,
            state: Mutex::new(State { meters, bans, owners, residents, swept_at: Instant::now() }),
        }
    }

    /// A quarter of a minute's requests may come at once, and all of a minute's logins.
    fn quota(&self, source: Source) -> Option<Quota> {
        let steady = |rate: NonZeroU32| {
            Quota::per_minute(rate)
                .allow_burst(NonZeroU32::new(rate.get() / 4).unwrap_or(NonZeroU32::MIN))
        };
        match source {
            Source::Address(_) => Some(steady(self.address_rate)),
            Source::Account(_) => Some(steady(self.account_rate)),
            Source::Service(_, rate) => Some(steady(rate)),
            Source::Worker(_) => None,
            Source::Logins(_) => NonZeroU32::new(600).map(Quota::per_minute),
            Source::Guesses(address, _) => {
                NonZeroU32::new(if address.is_some() { 10 } else { 100 }).map(Quota::per_minute)
            }
        }
    }

    /// Counts one request. `may_ban` is for its address.
    pub fn charge(&self, source: Source, address: IpAddr, may_ban: bool) -> Result<()> {
        let Some(quota) = self.quota(source) else { return Ok(()) };
        let (mut state, now, address) = (lock(&self.state), Instant::now(), network(address));
        state.sweep(now);
        let refusal =
            |message, wait| Err(Fault::later(StatusCode::TOO_MANY_REQUESTS, message, wait));
        if let Some(&end) = [source, Source::Address(address)]
            .iter()
            .filter_map(|source| state.bans.get(source))
            .find(|&&end| end > now)
        {
            return refusal("banned for a while, for ignoring the limit on requests", end - now);
        }
        let meter = state.meters.entry(source).or_insert_with(|| Meter {
            limiter: RateLimiter::direct(quota),
            used_at: now,
            strikes: (0, now),
        });
        meter.used_at = now;
        let Err(until) = meter.limiter.check() else { return Ok(()) };
        let wait = until.wait_time_from(meter.limiter.clock().now());
        meter.strikes = if now - meter.strikes.1 > MINUTE {
            (1, now)
        } else {
            (meter.strikes.0 + 1, meter.strikes.1)
        };
        if meter.strikes.0 >= MOST_STRIKES
            && !matches!(source, Source::Service(..) | Source::Guesses(..))
        {
            meter.strikes = (0, now);
            let is_shared = state.residents.get(&address).is_some_and(|(all, _)| {
                all.len() > 1 || all.iter().any(|one| !matches!(one, Source::Account(_)))
            });
            let banned = [
                matches!(source, Source::Account(_)).then_some(source),
                (may_ban && !is_shared).then_some(Source::Address(address)),
            ];
            for source in banned.into_iter().flatten() {
                tracing::warn!(?source, time = ?self.ban, "banned for flooding");
                state.bans.insert(source, now + self.ban);
            }
        }
        refusal("too many requests: wait as Retry-After says", wait)
    }

    pub fn is_banned(&self, address: IpAddr) -> bool {
        lock(&self.state)
            .bans
            .get(&Source::Address(network(address)))
            .is_some_and(|&end| end > Instant::now())
    }

    /// Whose a token was, when it was last looked up. This grants nothing.
    pub fn owner(&self, token: &str) -> Option<Source> {
        lock(&self.state).owners.get(&blake3::hash(token.as_bytes())).map(|&(source, _)| source)
    }

    pub fn learn_owners(&self, bearers: Vec<Bearer>) {
        let owner = |bearer: &Bearer| {
            Some((bearer.hash.parse().ok()?, (Source::of(bearer), Instant::now())))
        };
        lock(&self.state).owners.extend(bearers.iter().filter_map(owner));
    }

    pub fn note_owner(&self, token: &str, owner: Option<Source>, address: IpAddr) {
        let hash = blake3::hash(token.as_bytes());
        let Some(owner) = owner else {
            lock(&self.state).owners.remove(&hash);
            return;
        };
        lock(&self.state).owners.insert(hash, (owner, Instant::now()));
        self.note_resident(owner, address);
    }

    pub fn note_resident(&self, owner: Source, address: IpAddr) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        let (residents, seen_at) =
            state.residents.entry(network(address)).or_insert_with(|| (HashSet::new(), now));
        residents.extend((residents.len() < 2).then_some(owner));
        *seen_at = now;
    }
}

impl State {
    /// A meter that has rested for a minute is as good as new.
    fn sweep(&mut self, now: Instant) {
        if self.meters.len() > MOST_REMEMBERED {
            self.meters.retain(|source, _| {
                matches!(
                    source,
                    Source::Account(_) | Source::Service(..) | Source::Guesses(None, _)
                )
            });
        }
        if now - self.swept_at > MINUTE {
            self.meters.retain(|_, meter| now - meter.used_at < MINUTE);
            self.bans.retain(|_, end| *end > now);
            self.owners.retain(|_, (_, seen_at)| now - *seen_at < RESIDENCE * 24);
            self.residents.retain(|_, (_, seen_at)| now - *seen_at < RESIDENCE);
            self.swept_at = now;
        }
    }
}
