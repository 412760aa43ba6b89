//! A server across the network. Every connection is the worker's own, outwards.

use std::error::Error;
use std::fs::File;
use std::time::{Duration, SystemTime};

use assize_protocol::{
    BlobId, Capabilities, JobSource, Lease, Progress, Report, SourceError, VERSION, VERSION_HEADER,
    WORKER_ROUTES, api,
};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Longer than a server waits for a job before it says that there is none.
const PATIENCE: Duration = Duration::from_secs(60);
const PATIENCE_FOR_BLOBS: Duration = Duration::from_secs(3600);

/// The jobs of a server at some URL.
#[derive(Debug)]
pub struct Remote {
    client: Client,
    url: String,
    token: String,
    contact: Option<File>,
}

impl Remote {
    /// `url` has no path, unless the server is behind one.
    pub fn new(client: Client, url: &str, token: String) -> Self {
        Self { client, url: url.trim_end_matches('/').to_owned(), token, contact: None }
    }

    /// Touches this file whenever the server takes a request, for a probe to look at.
    #[must_use]
    pub fn noting_contact(self, contact: Option<File>) -> Self {
        Self { contact, ..self }
    }

    fn send(
        &self,
        method: Method,
        path: &str,
        with: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, SourceError> {
        let request = self.client.request(method, format!("{}{WORKER_ROUTES}/{path}", self.url));
        let response = with(request.bearer_auth(&self.token).header(VERSION_HEADER, VERSION))
            .send()
            .map_err(unavailable)?;
        let status = response.status();
        if status.is_success() {
            self.contact.iter().for_each(|file| _ = file.set_modified(SystemTime::now()));
            return Ok(response);
        }
        let words = response.json().map_or_else(
            |_| format!("{} answers {status}, and not as Assize does", self.url),
            |fault: api::Fault| fault.error,
        );
        let may_pass = status.is_server_error()
            || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status);
        Err(if may_pass { SourceError::Unavailable(words) } else { SourceError::Refused(words) })
    }

    fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, SourceError> {
        let response = self.send(Method::POST, path, |request| {
            request.timeout(PATIENCE).body(assize_protocol::encode(body))
        })?;
        Ok(assize_protocol::decode(&response.bytes().map_err(unavailable)?[..])?)
    }
}

/// What lies beneath "error sending request".
pub fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn unavailable(error: reqwest::Error) -> SourceError {
    SourceError::Unavailable(root_cause(&error))
}

impl JobSource for Remote {
    fn join(&self, capabilities: &Capabilities) -> Result<(), SourceError> {
        self.call("join", capabilities)
    }

    fn claim(&self, worker: &str, waits: bool) -> Result<Option<Lease>, SourceError> {
        self.call("claim", &(worker, waits))
    }

    fn heartbeat(&self, lease: &str, progress: &[Progress]) -> Result<bool, SourceError> {
        self.call("heartbeat", &(lease, progress))
    }

    fn finish(&self, lease: &str, report: &Report) -> Result<(), SourceError> {
        self.call("finish", &(lease, report))
    }

    fn leave(&self, worker: &str) -> Result<(), SourceError> {
        self.call("leave", &worker)
    }

    fn download(&self, id: BlobId, file: &mut File) -> Result<(), SourceError> {
        let mut response = self.send(Method::GET, &format!("blobs/{id}"), |request| {
            request.timeout(PATIENCE_FOR_BLOBS)
        })?;
        response.copy_to(file).map(drop).map_err(unavailable)
    }

    fn upload(&self, id: BlobId, file: File) -> Result<(), SourceError> {
        self.send(Method::PUT, &format!("blobs/{id}"), |request| {
            request.timeout(PATIENCE_FOR_BLOBS).body(file)
        })
        .map(drop)
    }
}
