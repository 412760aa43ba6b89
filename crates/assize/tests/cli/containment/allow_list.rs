//! `--connect` admits what it names, over TCP, and nothing else.

use std::net::{TcpListener, UdpSocket};

use super::races::racer;
use crate::lab::Lab;

/// Each argument is a host and then a port. It prints those that it could connect to.
pub const DIAL: &str = r#"for (int i = 1; i < argc; i += 2) {
        struct addrinfo *to, hints = {.ai_socktype = SOCK_STREAM};
        for (int e = getaddrinfo(argv[i], argv[i + 1], &hints, &to); !e && to; to = to->ai_next)
            if (!connect(socket(to->ai_family, SOCK_STREAM, 0), to->ai_addr, to->ai_addrlen)) { printf("%s ", argv[i]); break; }
    }"#;

/// A loopback listener that never blocks.
pub struct Canary(TcpListener);

impl Canary {
    pub fn at(host: &str) -> Self {
        Self::on(host, "0")
    }

    fn on(host: &str, port: &str) -> Self {
        let listener = TcpListener::bind((host, port.parse().unwrap())).unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    pub fn port(&self) -> String {
        self.0.local_addr().unwrap().port().to_string()
    }

    pub fn has_heard(&self) -> bool {
        self.0.accept().is_ok()
    }
}

#[test]
fn only_the_listed_addresses_and_ports_are_reached_even_by_a_static_binary() {
    let lab = Lab::new();
    let listed = Canary::at("127.7.0.1");
    let port = listed.port();
    let (other_host, other_port) = (Canary::on("127.7.1.1", &port), Canary::at("127.7.0.1"));
    let program = lab.compile("dial", DIAL);
    let command = [
        &program,
        "127.7.0.1",
        &port,
        "127.7.1.1",
        &port,
        "::ffff:127.7.1.1",
        &port,
        "127.7.0.1",
        &other_port.port(),
    ];
    let reached = |rule: &str| lab.run(&["--connect", &rule.replace("PORT", &port)], &command);

    reached("127.7.0.1:PORT").prints("127.7.0.1 ");
    reached("127.7.0.0/24:PORT-PORT").prints("127.7.0.1 ");
    reached("[::]/0:*").prints("");
    assert!(listed.has_heard() && !other_host.has_heard() && !other_port.has_heard());
    reached("127.7.0.1:*").prints("127.7.0.1 127.7.0.1 ");
    assert!(reached("127.7.0.0/16:PORT").stdout.starts_with("127.7.0.1 127.7.1.1 "));
}

#[test]
fn a_listed_name_can_be_looked_up_and_no_other() {
    let lab = Lab::new();
    let canary = Canary::at("127.0.0.1");
    let (port, program) = (canary.port(), lab.compile("dial", DIAL));
    let command = [&program, "localhost", &port];
    lab.run(&["--connect", &format!("127.0.0.1:{port}")], &command).prints("");
    lab.run(&["--connect", &format!("LocalHost:{port}")], &command).prints("localhost ");
    assert!(lab.run(&["--connect", "localhost"], &command).stderr.contains("HOST:PORT"));
}

#[test]
fn a_listed_port_is_for_connecting_over_tcp_alone() {
    let lab = Lab::new();
    let udp = UdpSocket::bind("127.7.0.2:0").unwrap();
    udp.set_nonblocking(true).unwrap();
    let (port, unlisted) = (udp.local_addr().unwrap().port().to_string(), Canary::at("127.7.0.3"));
    let code = r#"struct sockaddr_in to = {AF_INET, htons(atoi(argv[1])), {inet_addr("127.7.0.2")}}, mine = to;
        TRY("udp", sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&to, sizeof to));
        mine.sin_port = 0; int s = socket(AF_INET, SOCK_STREAM, 0);
        TRY("bind", bind(s, (void *)&mine, sizeof mine)); TRY("listen", listen(s, 1));
        to.sin_port = htons(atoi(argv[2])), to.sin_addr.s_addr = inet_addr("127.7.0.3");
        TRY("fast", sendto(socket(AF_INET, SOCK_STREAM, 0), "x", 1, MSG_FASTOPEN, (void *)&to, sizeof to));"#;
    let command = [&*lab.compile("other", code), &port, &unlisted.port()];
    lab.run(&["--connect", "127.7.0.2:*"], &command).prints("");
    assert!(udp.recv(&mut [0]).is_err() && !unlisted.has_heard());
    let open = lab.run(&["--unrestricted", "network"], &command);
    assert!(open.stdout.starts_with("udp\nbind\nlisten\n"), "{open:?}");
}

#[test]
fn swapping_an_address_from_a_second_thread_never_reaches_the_canary() {
    let lab = Lab::new();
    let canary = Canary::at("127.7.0.5");
    // Nothing listens at the decoy, so that it can be tried again and again.
    let set_up = r#"static struct sockaddr_in to = {AF_INET}; to.sin_port = htons(atoi(canary));
        to.sin_addr.s_addr = inet_addr("127.7.0.4"); decoy = (char *)&to;"#;
    let attempt = "int s = socket(AF_INET, SOCK_STREAM, 0), failed = connect(s, (void *)decoy, 16), why = errno; close(s);
        return !failed ? 2 : why == ECONNREFUSED;";
    let (program, port) =
        (racer(&lab, set_up, "((volatile char *)decoy)[7] ^= 1;", attempt), canary.port());
    lab.run(&["--connect", "127.7.0.4:*"], &[&program, "", &port]).prints("");
    assert!(!canary.has_heard());
    lab.run(&["--connect", "127.7.0.4/31:*"], &[&program, "", &port, "on"]).prints("reached");
}
