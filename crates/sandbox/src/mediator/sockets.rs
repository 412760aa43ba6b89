//! Calls that name a socket's address. They are made with a checked copy of it.

use std::net::{IpAddr, SocketAddr};

use rustix::io::{Errno, Result};

use super::Mediator;
use super::view::descriptor_path;
use crate::channel::{Argument, Call, Reply};
use crate::policy::Network;

impl Mediator<'_> {
    pub(super) fn address(&mut self, call: &Call) -> Result<Reply> {
        let length = usize::try_from(call.int(2)).ok();
        let length = length.filter(|&length| length <= size_of::<libc::sockaddr_storage>());
        let bytes = self.channel.read(call, 1, length.ok_or(Errno::INVAL)?)?;
        let (family, address) = parse(&bytes).ok_or(Errno::INVAL)?;

        let network = &self.job.network;
        let allowed = match network.kind {
            // It would name a file, which only the grants may open up.
            Network::Open => family != libc::AF_UNIX,
            _ => address.is_some_and(|address| network.admits(address)),
        };
        if let Some(address) =
            address.filter(|_| self.job.watched && call.name() == "connect" && is_tcp(call))
        {
            self.journal.connection(address, allowed);
        }
        if call.name() == "bind" && address.is_some_and(|address| address.port() != 0) {
            self.journal.server();
        }
        match (allowed, self.filter.variant.guards_pages()) {
            (false, _) => Err(Errno::ACCESS),
            (true, true) => Ok(Reply::Substitute(None, vec![(1, Argument::Bytes(bytes))])),
            (true, false) => Ok(Reply::Proceed),
        }
    }
}

/// The family of a `sockaddr`, and its address if that is an internet one.
fn parse(bytes: &[u8]) -> Option<(i32, Option<SocketAddr>)> {
    let family = i32::from(u16::from_ne_bytes(*bytes.first_chunk()?));
    let host = match family {
        libc::AF_INET => IpAddr::from(*bytes.get(4..)?.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*bytes.get(8..)?.first_chunk::<16>()?),
        _ => return Some((family, None)),
    };
    let port = u16::from_be_bytes([bytes[2], bytes[3]]);
    Some((family, Some(SocketAddr::new(host.to_canonical(), port))))
}

/// Resolvers connect UDP sockets too. This is only for the journal: another thread can fool it.
fn is_tcp(call: &Call) -> bool {
    let (socket, mut protocol) = (descriptor_path(call.thread, call.int(0)), [0; 16]);
    rustix::fs::getxattr(socket, "system.sockprotoname", &mut protocol).is_err()
        || protocol.starts_with(b"TCP")
}
