//! The rules for sockets.

use libc::{AF_INET, AF_INET6, AF_NETLINK, AF_UNIX, EACCES, EOPNOTSUPP, EPERM};

use super::Variant;
use super::rule::Action::{Allow, Fail, Hold};
use super::rule::{Condition, Reason, Rule};
use super::table::Table;
use crate::policy::Network;

pub(super) fn add_rules(table: &mut Table, variant: &Variant) {
    // A datagram socket could also send to a named socket in a granted folder.
    let connected = of_type(&[libc::SOCK_STREAM, libc::SOCK_SEQPACKET]);
    let pair = [Condition::one_of(0, &[AF_UNIX]), connected];
    table.set("socketpair", Rule::always(Fail(EACCES)).unless(pair, Allow));

    match variant.network {
        // A watched run is let as far as saying where it wants to go.
        Network::Closed if !variant.watched => {}
        Network::Closed | Network::Listed => tcp_clients(table),
        Network::Open => {
            // A Unix socket would reach past the file grants.
            let internet = Condition::one_of(0, &[AF_INET, AF_INET6]);
            let routes = [Condition::one_of(0, &[AF_NETLINK]), Condition::one_of(2, &[0])];
            let socket = Rule::always(Fail(EACCES)).unless([internet], Allow).unless(routes, Allow);
            table.set("socket", socket);
            table.always("listen accept accept4 setsockopt sendmsg sendmmsg recvmmsg", Allow);
            let seen = variant.path_action() != Allow;
            table.always("connect bind", if seen { Hold(Reason::Address) } else { Allow });
        }
    }
}

fn of_type(types: &[i32]) -> Condition {
    Condition { mask: 0xF, ..Condition::one_of(1, types) }
}

fn tcp_clients(table: &mut Table) {
    let tcp = [
        Condition::one_of(0, &[AF_INET, AF_INET6]),
        of_type(&[libc::SOCK_STREAM]),
        Condition::one_of(2, &[0, libc::IPPROTO_TCP]),
    ];
    table.set("socket", Rule::always(Fail(EACCES)).unless(tcp, Allow));
    table.always("connect", Hold(Reason::Address));
    // With this flag, sending connects.
    let plain = Condition::masked(3, libc::MSG_FASTOPEN, 0);
    table.set("sendto", Rule::always(Fail(EOPNOTSUPP)).unless([plain], Allow));

    use libc::{SO_KEEPALIVE, SO_LINGER, SO_RCVBUF, SO_RCVTIMEO, SO_REUSEADDR, SO_SNDBUF};
    use libc::{TCP_KEEPCNT, TCP_KEEPIDLE, TCP_KEEPINTVL, TCP_NODELAY, TCP_USER_TIMEOUT};
    let options =
        |level, names: &[i32]| [Condition::one_of(1, &[level]), Condition::one_of(2, names)];
    let socket = [SO_KEEPALIVE, SO_LINGER, SO_RCVTIMEO, libc::SO_SNDTIMEO];
    let tcp = [TCP_NODELAY, TCP_KEEPIDLE, TCP_KEEPINTVL, TCP_KEEPCNT, TCP_USER_TIMEOUT];
    // Others could route a packet elsewhere, or hold memory. The harmless among them seem to work.
    let setsockopt = Rule::always(Fail(EPERM))
        .unless(options(libc::SOL_SOCKET, &socket), Allow)
        .unless(options(libc::IPPROTO_TCP, &tcp), Allow)
        .unless(options(libc::IPPROTO_IPV6, &[libc::IPV6_V6ONLY]), Allow)
        .unless(options(libc::SOL_SOCKET, &[SO_SNDBUF, SO_RCVBUF, SO_REUSEADDR]), Fail(0))
        .unless(options(libc::IPPROTO_IP, &[libc::IP_TOS]), Fail(0));
    table.set("setsockopt", setsockopt);
}
