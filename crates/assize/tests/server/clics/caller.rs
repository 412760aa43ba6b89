//! A client of one contest's API.

use std::io::{BufRead, BufReader};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};

use crate::client::{Answer, Client, send};
use crate::contest::{Contest, PROBLEMS};
use crate::site::{Site, zip};

/// Those that everybody may read.
pub const COLLECTIONS: [&str; 11] = [
    "judgement-types",
    "languages",
    "problems",
    "groups",
    "organizations",
    "teams",
    "accounts",
    "submissions",
    "judgements",
    "clarifications",
    "awards",
];
pub const PDF: &str = "%PDF-1.4 the statement";

const ROSTER: &str = "Team,Organisation,Site\nAnts,Hill,North\nBees,Hive,South";

#[derive(Clone)]
pub struct Caller {
    pub client: Client,
    /// A name and a password.
    pub basic: Option<(String, String)>,
}

/// An open event feed.
pub struct Events(BufReader<Response>);

/// The contest `cup`, which has not started, with the problems `add` and `plus`. `add` has a PDF.
pub struct Cup<'a> {
    pub contest: Contest<'a>,
    pub public: Caller,
    pub jury: Caller,
    pub ants: Caller,
    pub bees: Caller,
}

impl<'a> Cup<'a> {
    pub fn at(site: &'a mut Site) -> Self {
        let files = [PROBLEMS, &[("add/statement/problem.sv.pdf", PDF)]].concat();
        let site: &Site = site.start(&["--account-rate", "100000", "--address-rate", "100000"]);
        let contest = site.contest("cup", &files, ROSTER);
        let public = Caller { client: site.stranger(), basic: None };
        let [ants, bees] = ["Ants", "Bees"].map(|name| {
            let slip = contest.slips.iter().find(|slip| slip.team == name).unwrap();
            public.named(&slip.account, &slip.password)
        });
        Self { jury: public.named("jury-cup", "its password"), contest, public, ants, bees }
    }

    /// Returns the submission's id once it has been judged.
    #[track_caller]
    pub fn submit(&self, who: &Caller, problem: &str, code: &str) -> String {
        let made = who.post("submissions", submission(problem, code)).is(201);
        let id = made["id"].as_str().unwrap();
        self.contest.site.admin.judged(id.parse().unwrap());
        id.to_owned()
    }
}

pub fn submission(problem: &str, code: &str) -> Value {
    let data = BASE64_STANDARD.encode(zip(&[("main.py", code)]));
    json!({ "problem_id": problem, "language_id": "python3", "files": [{ "data": data }] })
}

/// One property of each object.
pub fn column(objects: &Value, property: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[property].clone()).collect()
}

impl Caller {
    pub fn named(&self, name: &str, password: &str) -> Self {
        Self { basic: Some((name.to_owned(), password.to_owned())), ..self.clone() }
    }

    /// A path without a slash before it is beneath the contest.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let path = match path {
            "" => "/api/contests/cup".to_owned(),
            _ if path.starts_with('/') => path.to_owned(),
            _ => format!("/api/contests/cup/{path}"),
        };
        let request = self.client.request(method, &path);
        self.basic
            .iter()
            .fold(request, |request, (name, word)| request.basic_auth(name, Some(word)))
    }

    pub fn get(&self, path: &str) -> Answer {
        send(self.request("GET", path))
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Value {
        self.get(path).is(200)
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        send(self.request("POST", path).json(&body))
    }

    pub fn patch(&self, body: Value) -> Answer {
        send(self.request("PATCH", "").json(&body))
    }

    #[track_caller]
    pub fn team_id(&self) -> String {
        self.read("account")["team_id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn feed(&self, query: &str) -> Events {
        let response = self.request("GET", &format!("event-feed{query}")).send().unwrap();
        assert_eq!(response.status(), 200);
        assert_eq!(response.headers()["content-type"], "application/x-ndjson");
        Events::of(response)
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let mut lines = (&mut self.0).lines().map(Result::unwrap);
        // Some ten newlines in a row mean that what a test waits for is not coming.
        let line = lines.by_ref().enumerate().find(|(count, line)| !line.is_empty() || *count > 8);
        line.map(|(_, line)| line.parse().unwrap())
    }
}

impl Events {
    pub fn of(response: Response) -> Self {
        Self(BufReader::new(response))
    }

    /// Those up to the first of this type whose data is as wanted, with that one.
    #[track_caller]
    pub fn until(&mut self, kind: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut all = Vec::<Value>::new();
        while !all.last().is_some_and(|last| last["type"] == kind && is_wanted(&last["data"])) {
            all.push(self.next().expect("the feed has ended"));
        }
        all
    }
}
