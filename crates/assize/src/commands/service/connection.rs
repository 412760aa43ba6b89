//! The flags that say how to reach a server.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use assize_model::Diagnostic;
use reqwest::blocking::Client;

use crate::failure::{Failure, Result};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Connection {
    /// The server, as https://HOST:PORT
    #[arg(long, env = "ASSIZE_SERVER", value_name = "URL", value_parser = url)]
    server: reqwest::Url,
    /// A file that holds the token [default: the variable ASSIZE_TOKEN]
    #[arg(long, env = "ASSIZE_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Trust this certificate authority too, in PEM
    #[arg(long, env = "ASSIZE_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
}

fn url(text: &str) -> std::result::Result<reqwest::Url, &'static str> {
    let url =
        reqwest::Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or("expected https://HOST:PORT, or http://HOST:PORT")
}

impl Connection {
    /// A client, the server's URL with no slash at its end, and the token.
    pub fn open(&self) -> Result<(Client, String, String)> {
        let read = |path: &PathBuf| {
            fs::read(path).map_err(|error| Diagnostic::unreadable(path.display(), &error))
        };
        let in_file =
            self.token_file.as_ref().map(read).transpose()?.map(|bytes| {
                String::from_utf8_lossy(&assize_model::decode_text(&bytes)).into_owned()
            });
        let token =
            in_file.or(std::env::var("ASSIZE_TOKEN").ok()).map(|token| token.trim().to_owned());
        let token = token
            .filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()));
        let token = token.ok_or(Diagnostic::new(
            &self.server,
            "there is no token for this server",
            "set ASSIZE_TOKEN, or pass --token-file",
        ))?;
        let is_local = self
            .server
            .host_str()
            .is_some_and(|host| host == "localhost" || host == "[::1]" || host.starts_with("127."));
        if self.server.scheme() == "http" && !is_local {
            terminal::caution("the token crosses the network unencrypted: use https");
        }

        let mut client = Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(90))
            .redirect(reqwest::redirect::Policy::none());
        // A server closes a connection that has been idle for some seconds.
        client = client.pool_idle_timeout(Duration::from_secs(5));
        if let Some(path) = &self.ca {
            let certificates = reqwest::Certificate::from_pem_bundle(&read(path)?)
                .ok()
                .filter(|all| !all.is_empty());
            client = client.tls_certs_merge(certificates.ok_or(Diagnostic::new(
                path.display(),
                "there is no certificate here",
                "name a PEM file",
            ))?);
        } else if self.server.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        let client =
            client.build().map_err(|error| Failure::io("set up TLS", &io::Error::other(error)))?;
        Ok((client, self.server.as_str().trim_end_matches('/').to_owned(), token))
    }
}
