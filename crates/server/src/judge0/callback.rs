//! Telling a client that its submission is done, at a host that the operator has listed.

use std::net::IpAddr;
use std::time::Duration;

use assize_model::Hosts;
use reqwest::Url;

use super::reply::{Shape, asked};
use crate::Server;

pub(super) const TRIES: usize = 3;
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

impl Server {
    pub(super) fn may_call_back(&self, url: &str) -> bool {
        let Some(url) =
            Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
        else {
            return false;
        };
        let (host, port) =
            (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
        self.settings.callbacks.iter().filter(|listed| listed.ports.contains(&port)).any(|listed| {
            match (&listed.hosts, address) {
                (Hosts::Name(name), _) => name.eq_ignore_ascii_case(host),
                (hosts, Some(address)) => {
                    hosts.addresses().iter().any(|range| range.contains(&address.to_canonical()))
                }
                _ => false,
            }
        })
    }

    /// It is sent in the background, and is lost if the server stops first.
    pub(crate) async fn call_back(&self, run: i64) {
        if self.settings.callbacks.is_empty() {
            return;
        }
        let Ok(Some(run)) = self.store.run_by_id(run).await else { return };
        let asked = asked(&run);
        let Some(url) = asked
            .fields
            .get("callback_url")
            .and_then(|url| url.as_str())
            .filter(|url| self.may_call_back(url))
        else {
            return;
        };
        let (url, body) = (url.to_owned(), Shape::usual(true).show(&run));
        tokio::spawn(async move {
            // A redirection could lead to a host that is not listed.
            let client = reqwest::Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .no_proxy()
                .timeout(PATIENCE)
                .build()?;
            for _ in 0..TRIES {
                match client.put(&url).json(&body).send().await {
                    Ok(_) => break,
                    Err(error) => tracing::warn!(error = %error.without_url(), "a callback failed"),
                }
            }
            reqwest::Result::Ok(())
        });
    }
}
