//! Limits on what one source can take. Each flood is a few hundred requests.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::client::{Client, send, submission};
use crate::site::{RIGHT, Site, eventually};

const STRICT: &[&str] = &["--no-worker", "--address-rate", "20", "--account-rate", "40"];

fn from(site: &Site, last: u8) -> Client {
    Client::new(&site.admin.url, [127, 0, 1, last])
}

fn flood(client: &Client) -> Vec<u16> {
    (0..300).map(|_| client.get("me").status).collect()
}

#[test]
fn a_source_is_told_to_wait_and_then_banned_for_a_while() {
    let mut site = Site::new();
    let flooder = from(site.start(&[STRICT, &["--ban", "3s"]].concat()), 1);
    let refusal = std::iter::repeat_with(|| flooder.get("me"))
        .take(100)
        .find(|answer| answer.status != 401)
        .unwrap();
    assert!(refusal.status == 429 && refusal.headers.contains_key("retry-after"), "{refusal:?}");
    assert!(flood(&flooder).contains(&0));
    assert_eq!([from(&site, 2).get("me").status, site.admin.get("me").status], [401, 200]);
    eventually(|| flooder.get("/healthz").status == 200);
}

#[test]
fn a_classroom_and_a_service_work_although_one_among_them_floods() {
    let mut site = Site::new();
    let room = from(site.start(STRICT), 1);
    let [ada, bo] =
        ["ada", "bo"].map(|name| room.with(&site.user(name, "participant").token.unwrap()));
    let service = room.with(
        &site.token(json!({ "name": "site", "requests_per_minute": 100_000 })).token.unwrap(),
    );
    assert_eq!([ada.get("me").status, bo.get("me").status, service.get("me").status], [200; 3]);

    assert!(flood(&room).contains(&429) && flood(&bo).contains(&429));
    assert!(bo.get("me").text.contains("banned"));
    assert_eq!((ada.get("me").status, flood(&service)), (200, vec![200; 300]));
    let login = room.post("login", json!({ "name": "ada", "password": "its password" })).is(200);
    room.with(login["token"].as_str().unwrap()).get("me").is(200);
}

#[test]
fn a_forwarded_address_is_believed_only_from_a_proxy() {
    let mut site = Site::new();
    site.start(&[STRICT, &["--proxy", "127.0.1.1"]].concat());
    let statuses = |client: Client, forwarded: &dyn Fn(u8) -> String| {
        Vec::from_iter((0..30).map(|number| {
            send(client.request("GET", "me").header("X-Forwarded-For", forwarded(number))).status
        }))
    };
    assert!(!statuses(from(&site, 1), &|number| format!("192.0.2.{number}")).contains(&429));
    assert!(statuses(from(&site, 2), &|number| format!("192.0.2.{number}")).contains(&429));
    assert!(
        statuses(from(&site, 1), &|number| format!("192.0.2.{number}, 192.0.2.99")).contains(&429)
    );
}

#[test]
fn guessing_a_password_is_throttled_and_does_not_lock_its_owner_out() {
    let mut site = Site::new();
    site.start(&["--no-worker"]).user("ada", "participant");
    let login = |client: &Client, password| {
        client.post("login", json!({ "name": "ada", "password": password })).status
    };
    let guesser = from(&site, 1);
    assert!((0..60).any(|_| login(&guesser, "a guess") == 429));
    assert_eq!(login(&from(&site, 2), "its password"), 200);
}

#[test]
fn bodies_and_the_queue_have_bounds() {
    let mut site = Site::new();
    site.open(&[]).start(&[
        "--no-worker",
        "--max-body",
        "1K",
        "--max-queue",
        "3",
        "--max-queue-per-account",
        "2",
    ]);
    let (ada, bo) = (site.user("ada", "participant"), site.user("bo", "participant"));
    ada.post("submissions", submission(&"#".repeat(2000))).is(413);
    assert_eq!(
        [&ada, &ada, &ada, &bo, &bo]
            .map(|client| client.post("submissions", submission(RIGHT)).status),
        [201, 201, 429, 201, 503]
    );
}

#[test]
fn slow_clients_are_cut_off_and_no_address_takes_all_connections() {
    let mut site = Site::new();
    let address =
        format!("{}:18080", site.start(&["--no-worker", "--client-timeout", "300ms"]).host);
    for (start, answer) in [
        ("GET /heal", ""),
        ("POST /api/v1/login HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{", "HTTP/1.1 408"),
    ] {
        let (mut stream, mut said) = (TcpStream::connect(&address).unwrap(), String::new());
        stream.write_all(start.as_bytes()).unwrap();
        stream.read_to_string(&mut said).unwrap();
        assert!(said.starts_with(answer), "{said}");
    }

    site.start(&["--no-worker", "--max-connections", "4", "--client-timeout", "100s"]);
    let _held = [(); 4].map(|()| TcpStream::connect(&address).unwrap());
    assert_eq!(
        [site.stranger().get("/healthz").status, from(&site, 1).get("/healthz").status],
        [0, 200]
    );
}
