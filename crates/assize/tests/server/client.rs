//! Somebody who makes requests.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    pub http: reqwest::blocking::Client,
    pub url: String,
    pub token: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    /// 0 if there was none.
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }

    #[track_caller]
    pub fn blames(self, field: &str) {
        assert_eq!((self.status, self.json["field"].as_str()), (422, Some(field)), "{}", self.text);
    }
}

pub fn send(request: RequestBuilder) -> Answer {
    let whole = request.send().and_then(|response| {
        Ok((response.status().as_u16(), response.headers().clone(), response.text()?))
    });
    let (status, headers, text) =
        whole.unwrap_or_else(|error| (0, HeaderMap::new(), format!("{error:?}")));
    Answer { status, headers, json: text.parse().unwrap_or_default(), text }
}

pub fn submission(source: &str) -> Value {
    json!({ "problem": "sum", "files": [{ "name": "sum.py", "text": source }] })
}

impl Client {
    /// Its connections come from `address`.
    pub fn new(url: &str, address: [u8; 4]) -> Self {
        assize_server::choose_cryptography();
        let http = reqwest::blocking::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .local_address(IpAddr::from(address));
        let http =
            http.timeout(Duration::from_secs(100)).pool_idle_timeout(Duration::from_millis(500));
        Self { http: http.build().unwrap(), url: url.to_owned(), token: None }
    }

    pub fn with(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    /// A path without a slash before it is one of the native API's.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let prefix = if path.starts_with('/') { "" } else { "/api/v1/" };
        let request =
            self.http.request(method.parse().unwrap(), format!("{}{prefix}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub fn get(&self, path: &str) -> Answer {
        send(self.request("GET", path))
    }

    pub fn call(&self, method: &str, path: &str, body: Value) -> Answer {
        send(self.request(method, path).json(&body))
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.call("POST", path, body)
    }

    /// Submits to `sum`, and returns the id at once.
    #[track_caller]
    pub fn submit(&self, source: &str) -> i64 {
        self.post("submissions", submission(source)).is(201)["id"].as_i64().unwrap()
    }

    #[track_caller]
    pub fn judged(&self, id: i64) -> Value {
        let submission = self.get(&format!("submissions/{id}?wait=60")).is(200);
        assert_eq!(submission["status"], "done");
        submission
    }
}
