//! Reading all that the server will tell somebody about the contest `cup`, or about a course.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};

use regex_lite::Regex;
use reqwest::blocking::Response;
use serde_json::Value;

use crate::clics::caller::{COLLECTIONS, Events};
use crate::client::Client;
use crate::session::Session;
use crate::site::Site;

const CLICS: &str = "/api/contests/cup";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surface {
    Pages,
    /// The pages' live streams.
    Streams,
    NativeApi,
    Judge0,
    ContestApi,
    EventFeed,
}

pub type Address = (Surface, String);

/// Every address that can be read.
pub struct Addresses(Vec<Address>);

/// What each has answered.
pub struct Sweep(BTreeMap<Address, String>);

/// One account, or none, both at the pages and at the APIs.
pub struct Reader {
    pub session: Session,
    pub api: Client,
}

impl Reader {
    pub fn of(session: Session) -> Self {
        Self { api: session.api(), session }
    }
}

impl Addresses {
    /// Each `{part}` of a route is given each of its values. They are a contest's or a course's, and the other's routes are left out.
    pub fn of(site: &Site, parts: &[(&str, &[&str])]) -> Self {
        let mut routes = Vec::new();
        for route in crate::pages::routes() {
            match route.rsplit('/').next().unwrap() {
                "live" => routes.push((Surface::Streams, format!("{route}?board=none"))),
                "scoreboard" | "results.csv" | "results.html" => routes.extend(
                    ["", "?group=hall"].map(|query| (Surface::Pages, format!("{route}{query}"))),
                ),
                _ => routes.push((Surface::Pages, route)),
            }
        }
        let document = site.admin.get("openapi.json").is(200);
        for (route, _) in document["paths"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, methods)| methods["get"].is_object())
        {
            let route = route.replace("/problems/{id}", "/problems/{problem}");
            routes.push((Surface::NativeApi, format!("/api/v1{route}")));
        }
        let judge0 =
            "submissions?fields=* submissions/{id} submissions/batch?tokens=1,2 statistics workers";
        routes.extend(judge0.split(' ').map(|route| (Surface::Judge0, format!("/judge0/{route}"))));
        routes.extend(clics_routes().map(|route| (Surface::ContestApi, route)));
        routes.push((Surface::EventFeed, format!("{CLICS}/event-feed")));

        for (part, values) in parts {
            let fill = |(surface, route): &Address| {
                BTreeSet::from_iter(
                    values.iter().map(|value| (*surface, route.replace(part, value))),
                )
            };
            routes = routes.iter().flat_map(fill).collect();
        }
        let other = if parts.iter().any(|(part, _)| *part == "{course}") {
            "/contests"
        } else {
            "/courses/"
        };
        routes.retain(|(_, path)| !path.contains(other));
        assert_eq!(routes.iter().find(|(_, path)| path.contains('{')), None);
        Self(routes)
    }

    pub fn sweep(&self, reader: &Reader) -> Sweep {
        // What differs between any two answers: the present time, the queue's length, a form's random value, and
        // what a test's run has used.
        let passing = [
            r#"data-now="[^"]*"|role="timer".*?</b>|as of <time.*?</time>"#,
            r#"^\{"time":"[^"]*","contest_time":"[^"]*""#,
            r#""(created_at|cached_until)":"[^"]*""#,
            r#""(size|idle|working)":\d+"#,
            r#""nonce" value="[^"]*""#,
            "</abbr> · [^·<]* · [^·<]*",
        ];
        let passing = Regex::new(&passing.join("|")).unwrap();
        let read = |address: &Address| {
            let request = match address {
                (Surface::Pages | Surface::Streams, path) => reader.session.request("GET", path),
                (_, path) => reader.api.request("GET", path),
            };
            let response = request.send().unwrap();
            let status = response.status();
            assert!(!status.is_server_error() && status != 429, "{address:?}: {status}");
            (
                address.clone(),
                format!("{status}\n{}", passing.replace_all(&text(response, reader), "")),
            )
        };
        Sweep(self.0.iter().map(read).collect())
    }
}

fn clics_routes() -> impl Iterator<Item = String> {
    let others = "access account state scoreboard scoreboard?group_id=hall runs runs/{id}-1 \
        problems/{problem} problems/{problem}/statement/sv submissions/{id}/files";
    let objects = COLLECTIONS.map(|kind| [kind.to_owned(), format!("{kind}/{{id}}")]);
    let beneath = objects.into_iter().flatten().chain(others.split(' ').map(str::to_owned));
    beneath.map(|route| format!("{CLICS}/{route}")).chain(["/api/contests", CLICS].map(Into::into))
}

/// Of a stream that does not end, what it has to say at once.
fn text(response: Response, reader: &Reader) -> String {
    let (path, is_open) = (response.url().path().to_owned(), response.status().is_success());
    let is_waiting = || reader.api.get(path.trim_end_matches("/events")).json["verdict"].is_null();
    let events = match path.rsplit('/').next().unwrap() {
        "live" if is_open && path.starts_with("/contests") => 2,
        "live" if is_open => 1,
        "events" if is_open && is_waiting() => 0,
        "event-feed" if is_open => return feed_so_far(response, reader),
        _ => return response.text().unwrap(),
    };
    let lines = BufReader::new(response).lines().map(Result::unwrap);
    let lines = lines.inspect(|line| assert!(line != ":", "{path} has fallen silent"));
    lines.filter(|line| line.starts_with("data:")).take(events).collect()
}

/// Awards come last.
fn feed_so_far(response: Response, reader: &Reader) -> String {
    let awards = reader.api.get(&format!("{CLICS}/awards")).is(200);
    let last = &awards.as_array().unwrap().last().unwrap()["id"];
    Value::from(Events::of(response).until("awards", |award| award["id"] == *last)).to_string()
}

impl Sweep {
    /// Where a text is told to somebody who has not said it themselves.
    pub fn telling(&self, secret: &str) -> Vec<Address> {
        let tells = |(address, answer): &(&Address, &String)| {
            answer.contains(secret) && !address.1.contains(secret)
        };
        self.0.iter().filter(tells).map(|(address, _)| address.clone()).collect()
    }

    /// The paths beneath this one that have not been refused.
    pub fn open(&self, prefix: &str) -> Vec<&str> {
        let open = self
            .0
            .iter()
            .filter(|((_, path), answer)| path.starts_with(prefix) && answer.starts_with("200"));
        open.map(|((_, path), _)| &**path).collect()
    }

    pub fn differences(&self, other: &Self) -> Vec<Address> {
        self.0.keys().filter(|address| self.0[address] != other.0[address]).cloned().collect()
    }
}

pub fn surfaces(addresses: &[Address]) -> Vec<Surface> {
    let mut all = Vec::from_iter(addresses.iter().map(|(surface, _)| *surface));
    all.dedup();
    all
}
