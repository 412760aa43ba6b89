//! Somebody who uses the pages without JavaScript: their cookies are kept, and their forms are sent as a browser would.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use regex_lite::Regex;
use reqwest::blocking::RequestBuilder;

use crate::client::{Answer, Client, send};
use crate::site::Site;

/// A form's names and values. `form` is its name, and `do` the button that is pressed.
pub type Fields<'a> = &'a [(&'a str, &'a str)];

/// It follows no redirect by itself.
pub struct Session {
    pub client: Client,
    cookies: Mutex<BTreeMap<String, String>>,
}

impl Site {
    pub fn guest(&self) -> Session {
        let http = reqwest::blocking::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none())
            .timeout(Duration::from_secs(100))
            .pool_max_idle_per_host(0);
        let client = Client { http: http.build().unwrap(), ..self.stranger() };
        Session { client, cookies: Mutex::default() }
    }

    #[track_caller]
    pub fn log_in(&self, name: &str, password: &str) -> Session {
        let session = self.guest();
        session.post("/login", &[("name", name), ("password", password)]).is(303);
        session
    }

    /// A new account that has logged in.
    pub fn member(&self, name: &str, role: &str) -> Session {
        self.user(name, role);
        self.log_in(name, "its password")
    }
}

impl Session {
    /// It has the cookies, and nothing else.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let cookies = self.cookies.lock().unwrap();
        let pairs = Vec::from_iter(cookies.iter().map(|(name, value)| format!("{name}={value}")));
        self.client.request(method, path).header("Cookie", pairs.join("; "))
    }

    pub fn send(&self, request: RequestBuilder) -> Answer {
        let (answer, mut cookies) = (send(request), self.cookies.lock().unwrap());
        for cookie in answer.headers.get_all("set-cookie") {
            match cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap() {
                (name, "") => cookies.remove(name),
                (name, value) => cookies.insert(name.to_owned(), value.to_owned()),
            };
        }
        answer
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send(self.request("GET", path))
    }

    /// The text of a page that has to be there.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.get(path).shows(200)
    }

    pub fn csrf(&self) -> String {
        find(&self.read("/login"), r#"name="csrf" value="(\w+)""#)
    }

    /// A form with only these fields, so without its token.
    pub fn form(&self, path: &str, fields: Fields<'_>) -> RequestBuilder {
        self.request("POST", path)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .body(encoded(fields))
    }

    pub fn post(&self, path: &str, fields: Fields<'_>) -> Answer {
        let csrf = self.csrf();
        self.send(self.form(path, &[fields, &[("csrf", &csrf)]].concat()))
    }

    /// Each file is its field, its name and its contents.
    pub fn upload(&self, path: &str, fields: Fields<'_>, files: &[(&str, &str, &[u8])]) -> Answer {
        let (csrf, boundary, mut body) = (self.csrf(), "a-boundary-for-tests", Vec::new());
        let mut add = |names: String, contents: &[u8]| {
            let head = format!("--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n");
            body.extend([head.as_bytes(), contents, b"\r\n"].concat());
        };
        for (name, value) in [fields, &[("csrf", &csrf)]].concat() {
            add(format!("name=\"{name}\""), value.as_bytes());
        }
        for (field, name, contents) in files {
            add(format!("name=\"{field}\"; filename=\"{name}\""), contents);
        }
        body.extend(format!("--{boundary}--\r\n").bytes());
        let kind = format!("multipart/form-data; boundary={boundary}");
        self.send(self.request("POST", path).header("Content-Type", kind).body(body))
    }

    /// Sends the first form of a page's content as it is shown, but for these fields.
    pub fn edit(&self, path: &str, changes: Fields<'_>) -> Answer {
        let page = self.read(path);
        let form = page.split_once("<main").unwrap().1.split_once("</form>").unwrap().0;
        let mut shown =
            find_all(form, r#"<input type="[^c][^>]*?name="([^"]*)"[^>]*? value="([^"]*)""#);
        shown.extend(find_all(form, r#"(?s)<select [^>]*name="(\w+)".*?value="(\w*)" selected"#));
        let ticked = find_all(form, r#"value="(true)"[^>]* name="(\w+)"[^>]* checked"#);
        shown.extend(ticked.into_iter().map(|[value, name]| [name, value]));
        shown.retain(|[name, _]| changes.iter().all(|(changed, _)| changed != name));
        let shown = shown.iter().map(|[name, value]| (&**name, &**value));
        self.post(path, &Vec::from_iter(shown.chain(changes.iter().copied())))
    }

    /// A client of the APIs, with a new token of the same account.
    pub fn api(&self) -> Client {
        let page = self.post("/account", &[("form", "token"), ("name", "test")]).shows(200);
        self.client.with(&find(&page, r#"data-copy="[^"]*">\s*([\w-]+)<"#))
    }
}

impl Answer {
    /// Its text, if it has this status.
    #[track_caller]
    pub fn shows(self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        self.text
    }

    /// Where a form that was accepted leads.
    #[track_caller]
    pub fn leads_to(self) -> String {
        assert_eq!(self.status, 303, "{}", self.text);
        self.headers["location"].to_str().unwrap().to_owned()
    }
}

pub fn encoded(fields: Fields<'_>) -> String {
    let url = reqwest::Url::parse_with_params("about:blank", fields).unwrap();
    url.query().unwrap_or_default().to_owned()
}

/// The groups of each match, with HTML's escapes undone.
pub fn find_all<const N: usize>(html: &str, pattern: &str) -> Vec<[String; N]> {
    let escapes = [("&#60;", "<"), ("&#62;", ">"), ("&#34;", "\""), ("&#39;", "'"), ("&#38;", "&")];
    let plain = |text: &str| {
        escapes.iter().fold(text.to_owned(), |text, (escape, sign)| text.replace(escape, sign))
    };
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(html).map(|found| found.extract().1.map(plain)).collect()
}

/// The one group of the first match.
#[track_caller]
pub fn find(html: &str, pattern: &str) -> String {
    let Some([found]) = find_all(html, pattern).into_iter().next() else {
        panic!("{pattern} is not in {html}")
    };
    found
}

/// What a team or a student is handed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slip {
    pub team: String,
    pub account: String,
    pub password: String,
}

/// Those on a page of passwords.
pub fn slips(html: &str) -> Vec<Slip> {
    let pattern = r"(?s)<bdi>([^<]*)</bdi>.*?<code>([^<]*)</code>.*?<code>([^<]*)</code>";
    let slip = |[team, account, password]: [String; 3]| Slip { team, account, password };
    find_all(html, pattern).into_iter().map(slip).collect()
}
