//! The passwords that have just been made, to print and cut up. Only their hashes are kept, so they are shown once.

use askama::Template;
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::contests::Slip;
use crate::fault::Result;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "slips.html")]
struct Slips<'a> {
    deed: &'a str,
    slips: &'a [Slip],
    warnings: &'a [String],
    next: &'a str,
    /// What the CSV calls their holders.
    heading: &'a str,
    /// Where they log in, as far as the organiser's own address says.
    site: &'a str,
}

/// Ends a form that may have made passwords or warnings. Without either, it goes straight on to `next`.
pub fn show(
    page: &Page,
    deed: &str,
    slips: &[Slip],
    warnings: &[String],
    next: &str,
) -> Result<Response> {
    if slips.is_empty() && warnings.is_empty() {
        return page.go(next, &widgets::sentence(deed));
    }
    let host = ["x-forwarded-host", "host"]
        .into_iter()
        .find_map(|name| page.headers.get(name)?.to_str().ok());
    let site = host
        .filter(|host| !["localhost", "127.", "[::1]"].iter().any(|own| host.starts_with(own)))
        .unwrap_or_default();
    let heading = if page.visit.is_some() { "name" } else { "team" };
    page.show(deed, &Slips { deed, slips, warnings, next, heading, site })
}

impl Slips<'_> {
    fn csv(&self) -> String {
        let rows = self
            .slips
            .iter()
            .map(|slip| [&slip.holder, &slip.account, &slip.password].map(String::clone));
        BASE64_STANDARD.encode(assize_formats::passwords_csv(self.heading, &Vec::from_iter(rows)))
    }
}
