//! Where a run may connect to, as policies write it: `HOST:PORT`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

const EVERY_PORT: RangeInclusive<u16> = 1..=u16::MAX;

/// Some hosts, and some of their TCP ports.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Endpoint {
    /// `*`, a name, an address, or a range such as `10.0.0.0/8`.
    pub hosts: Hosts,
    /// `*`, a number, or a range such as `8000-8100`.
    pub ports: RangeInclusive<u16>,
}

/// The host part of an [`Endpoint`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hosts {
    /// Every address.
    Any,
    /// The addresses that this name has when a run starts. It is in lower case.
    Name(String),
    /// One address, or those with a prefix.
    Range(IpNet),
}

impl Endpoint {
    /// Whether all of `other` is part of this. A name is covered only by itself and by `*`, since what
    /// it stands for may change.
    pub fn covers(&self, other: &Self) -> bool {
        let hosts = match (&self.hosts, &other.hosts) {
            (Hosts::Any, _) => true,
            (Hosts::Range(ours), Hosts::Range(theirs)) => ours.contains(theirs),
            (ours, theirs) => ours == theirs,
        };
        hosts && self.ports.contains(other.ports.start()) && self.ports.contains(other.ports.end())
    }
}

impl Hosts {
    /// The first and the last address, unless this is a name.
    pub fn addresses(&self) -> Option<RangeInclusive<IpAddr>> {
        match self {
            Self::Any => Some(Ipv4Addr::UNSPECIFIED.into()..=Ipv6Addr::from(u128::MAX).into()),
            Self::Name(_) => None,
            Self::Range(range) => Some(range.network()..=range.broadcast()),
        }
    }
}

impl FromStr for Hosts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.replace(['[', ']'], "");
        if text == "*" {
            return Ok(Self::Any);
        } else if let Ok(address) = bare.parse::<IpAddr>() {
            return Ok(Self::Range(address.to_canonical().into()));
        } else if let Ok(range) = bare.parse::<IpNet>() {
            // A connection to ::ffff:10.0.0.1 counts as one to 10.0.0.1.
            let ipv4 = range
                .prefix_len()
                .checked_sub(96)
                .filter(|_| range.addr().to_canonical().is_ipv4());
            let ipv4 = ipv4.and_then(|prefix| IpNet::new(range.addr().to_canonical(), prefix).ok());
            return Ok(Self::Range(ipv4.unwrap_or(range).trunc()));
        }
        let name = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
        let is_label = |label: &str| {
            let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            (1..64).contains(&label.len()) && label.bytes().all(allowed)
        };
        // The C library would take `127.1` or `0x7f000001` for an address.
        let ends_in_word = name.rsplit('.').next().is_some_and(|last| {
            !last.starts_with("0x") && !last.bytes().all(|byte| byte.is_ascii_digit())
        });
        match () {
            () if name.split('.').all(is_label) && ends_in_word => Ok(Self::Name(name)),
            () if name.contains('*') => Err(format!("{text:?}: a name cannot have a wildcard")),
            () => Err(format!("{text:?} is no host name, address, or range such as 10.0.0.0/8")),
        }
    }
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let split = text.rsplit_once(':').filter(|_| !text.contains("://"));
        let Some((hosts, ports)) =
            split.filter(|(hosts, _)| hosts.starts_with('[') || !hosts.contains(':'))
        else {
            return Err(format!(
                "{text:?} is not HOST:PORT, such as db:5432, [::1]:80 or 10.0.0.0/8:*"
            ));
        };
        let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
        let ports = match (first.parse(), last.parse()) {
            _ if ports == "*" => EVERY_PORT,
            (Ok(first @ 1..), Ok(last)) if first <= last => first..=last,
            _ => {
                return Err(format!(
                    "{ports:?} is no port from 1 to 65535, range such as 80-90, or *"
                ));
            }
        };
        Ok(Self { hosts: hosts.parse()?, ports })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hosts = match &self.hosts {
            Hosts::Any => "*".to_owned(),
            Hosts::Name(name) => name.clone(),
            Hosts::Range(one) if one.prefix_len() == one.max_prefix_len() => one.addr().to_string(),
            Hosts::Range(range) => range.to_string(),
        };
        if hosts.contains(':') { write!(f, "[{hosts}]:") } else { write!(f, "{hosts}:") }?;
        match (self.ports.start(), self.ports.end()) {
            _ if self.ports == EVERY_PORT => f.write_str("*"),
            (first, last) if first == last => write!(f, "{first}"),
            (first, last) => write!(f, "{first}-{last}"),
        }
    }
}

impl TryFrom<String> for Endpoint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(text: &str) -> Endpoint {
        text.parse().unwrap()
    }

    #[test]
    fn each_spelling_has_one_plain_form() {
        for (text, plain) in [
            ("DB.example.:5432", "db.example:5432"),
            ("10.1.2.3/8:1-65535", "10.0.0.0/8:*"),
            ("[::ffff:10.0.0.1]:80-80", "10.0.0.1:80"),
            ("[::ffff:10.0.0.0/104]:80", "10.0.0.0/8:80"),
            ("[fd00::]/8:80-90", "[fd00::/8]:80-90"),
            ("*:443", "*:443"),
        ] {
            assert_eq!(endpoint(text).to_string(), plain);
            assert_eq!(endpoint(plain), endpoint(text));
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        let bad = "db ::1 ::1:80 db:0 db:65536 db:9-8 db:http :80 *.example:80 127.1:80 0x7f000001:80 \
                   10.0.0.0/33:80 http://db:80 a..b:80 256.0.0.1:80";
        for text in bad.split(' ') {
            assert!(text.parse::<Endpoint>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_endpoint_covers_only_its_own_hosts_and_ports() {
        let range = endpoint("10.0.0.0/8:80-90");
        assert!(range.covers(&endpoint("10.1.0.0/16:85")) && endpoint("*:*").covers(&range));
        for wider in ["10.0.0.0/7:80", "10.0.0.1:80-91", "11.0.0.1:80", "db:80", "*:80"] {
            assert!(!range.covers(&endpoint(wider)), "{wider}");
        }
    }
}
