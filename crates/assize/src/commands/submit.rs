//! `assize submit`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use assize_protocol::api;
use reqwest::StatusCode;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::Value;

use super::service::Connection;
use crate::failure::{ALL_IS_WELL, BAD_INPUT, Failure, NOT_WELL, OUR_FAULT, Result};
use crate::terminal::{self, Spinner, remote};

const MOST_TRIES: u32 = 8;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The source files, or a folder of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The problem's id, or its label in a contest [default: the first file's name, without its extension]
    #[arg(long, short, value_name = "ID")]
    problem: Option<String>,
    /// The contest that it is for [default: none, for practice]
    #[arg(long, short, env = "ASSIZE_CONTEST", value_name = "ID")]
    contest: Option<String>,
    /// The language [default: by the extension]
    #[arg(long, short, value_name = "ID")]
    language: Option<String>,
    /// The file or class to start in, where there are several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Return once the server has it
    #[arg(long)]
    no_wait: bool,
    /// Print the submission as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

pub fn main(args: &Args) -> Result<u8> {
    let ((client, url, token), upload) =
        (args.connection.open()?, assize_formats::read_upload(&args.files)?);
    let new = api::NewSubmission {
        problem: args.problem.clone().unwrap_or_else(|| {
            args.files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned()
        }),
        files: upload
            .files
            .into_iter()
            .map(|(name, contents)| api::File::new(name, contents.into_vec()))
            .collect(),
        contest: args.contest.clone(),
        language: args.language.clone(),
        entry: args.entry.clone(),
    };
    let (spinner, key, url) =
        (Spinner::new(), uuid::Uuid::new_v4().to_string(), format!("{url}/api/v1/submissions"));
    let post = || client.post(&url).bearer_auth(&token).header("Idempotency-Key", &key).json(&new);
    let mut submission: api::Submission = send(post, &spinner)?
        .json()
        .map_err(|error| unavailable(format!("its answer is not Assize's: {error}")))?;
    let (id, print) = (submission.id, |line: String| {
        _ = (!args.json).then(|| spinner.above(|| terminal::out(line)))
    });
    print(remote::heading(&submission));

    let (mut seen, events) =
        (HashSet::new(), || client.get(format!("{url}/{id}/events")).bearer_auth(&token));
    while !args.no_wait && submission.judgement.is_none() {
        spinner.say("Waiting for the verdict".to_owned());
        let (mut kind, lines) = (String::new(), BufReader::new(send(events, &spinner)?).lines());
        for line in lines.map_while(std::io::Result::ok) {
            match line
                .split_once(": ")
                .map(|(field, value)| (field, value, serde_json::from_str::<Value>(value)))
            {
                Some(("event", "restart", _)) => seen.clear(),
                Some(("event", name, _)) => kind = name.to_owned(),
                Some(("data", _, Ok(test)))
                    if kind == "test" && seen.insert(test["name"].to_string()) =>
                {
                    print(remote::test(&test))
                }
                Some(("data", _, Ok(done))) if kind == "done" => {
                    submission = serde_json::from_value(done).unwrap_or(submission)
                }
                _ => {}
            }
        }
        thread::sleep(Duration::from_millis(if submission.judgement.is_none() { 500 } else { 0 }));
    }
    spinner.clear();
    match args.json {
        true => terminal::json(&submission),
        false => submission
            .judgement
            .iter()
            .for_each(|judgement| terminal::out(remote::summary(judgement))),
    }
    Ok(match submission.verdict.as_deref() {
        None | Some("AC") => ALL_IS_WELL,
        Some("JE") => OUR_FAULT,
        _ => NOT_WELL,
    })
}

fn unavailable(reason: String) -> Failure {
    Failure {
        status: OUR_FAULT,
        message: format!("the server is unavailable: {reason}"),
        remedy: Some("check --server, or try again later".to_owned()),
    }
}

fn remedy(status: StatusCode, field: Option<&str>) -> Option<&'static str> {
    match (status, field) {
        (_, Some("problem")) => Some(
            "name it with --problem, which by default is the first file's name, and its contest with --contest",
        ),
        (_, Some("language")) => Some("name it with --language"),
        (StatusCode::UNAUTHORIZED, _) => Some("check ASSIZE_TOKEN or --token-file"),
        (StatusCode::NOT_FOUND, _) => Some("give --server without any path of the API's"),
        _ => None,
    }
}

/// Tries again while the server is away or busy, which the request's key makes safe.
fn send(request: impl Fn() -> RequestBuilder, spinner: &Spinner) -> Result<Response> {
    let mut tries = 0;
    loop {
        tries += 1;
        let (reason, asked) = match request().send() {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => {
                let (status, asked) = (
                    response.status(),
                    response
                        .headers()
                        .get("retry-after")
                        .and_then(|wait| wait.to_str().ok()?.parse().ok()),
                );
                let api::Fault { error: words, field } = response
                    .json()
                    .unwrap_or(api::Fault { error: status.to_string(), field: None });
                if !status.is_server_error() && status != StatusCode::TOO_MANY_REQUESTS {
                    return Err(Failure {
                        status: BAD_INPUT,
                        message: words,
                        remedy: remedy(status, field.as_deref()).map(str::to_owned),
                    });
                }
                (words, asked)
            }
            Err(error) => (assize_worker::root_cause(&error), None),
        };
        if tries == MOST_TRIES {
            return Err(unavailable(reason));
        }
        if tries == 1 {
            spinner.above(|| {
                terminal::caution(&format!("trying again: {}", terminal::hanging(&reason, 9)))
            });
        }
        thread::sleep(asked.map_or(Duration::from_millis(100 << tries), |seconds: u64| {
            Duration::from_secs(seconds.min(30))
        }));
    }
}
