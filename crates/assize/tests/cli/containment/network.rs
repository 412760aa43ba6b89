use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};

use crate::lab::{Lab, eventually};

const CONNECT: &str = r#"
    struct sockaddr_in tcp = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}}, udp = tcp;
    udp.sin_port = htons(atoi(argv[2]));
    struct sockaddr_un stream = {AF_UNIX, "stream"}, datagram = {AF_UNIX, "datagram"};
    TRY("tcp", connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&tcp, sizeof tcp));
    TRY("udp", sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&udp, sizeof udp));
    TRY("unix", connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&stream, sizeof stream));
    int pair[2] = {-1, -1}; socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
    TRY("pair", sendto(pair[0], "x", 1, 0, (void *)&datagram, sizeof datagram));"#;

#[test]
fn no_listener_hears_from_a_static_binary_even_in_a_writable_folder() {
    let lab = Lab::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let stream = UnixListener::bind(lab.path("stream")).unwrap();
    let datagram = UnixDatagram::bind(lab.path("datagram")).unwrap();
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    stream.set_nonblocking(true).unwrap();
    datagram.set_nonblocking(true).unwrap();
    let hear = || {
        let heard = [
            tcp.accept().is_ok(),
            udp.recv(&mut [0]).is_ok(),
            stream.accept().is_ok(),
            datagram.recv(&mut [0]).is_ok(),
        ];
        heard.into_iter().filter(|&heard| heard).count()
    };

    let ports =
        [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port().to_string());
    let command = [&*lab.compile("connect", CONNECT), &ports[0], &ports[1]];
    lab.run(&["--write", "."], &command).prints("");
    lab.run(&["--write", ".", "--connect", &format!("127.0.0.2:{}", ports[1])], &command)
        .prints("");
    assert_eq!(hear(), 0);

    assert_eq!(lab.unconfined(&command), "tcp\nudp\nunix\npair\n");
    let mut heard = 0;
    eventually(|| {
        heard += hear();
        heard == 4
    });
}
