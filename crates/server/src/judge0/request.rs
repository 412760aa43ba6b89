//! From the fields of a Judge0 submission to a run, or to what is wrong with each.

use std::collections::BTreeMap;
use std::time::Duration;

use assize_judge::Sources;
use assize_model::{Bytes, RunBuild, RunRequest, Upload};
use assize_protocol::api::Language;
use assize_store::NewRun;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Map, Value, json};

use super::languages::{self, Entry};
use crate::Server;

pub(super) const LARGEST_EXTRACT_KB: u64 = 10_240;
const LONGEST_OPTIONS: usize = 512;

/// Each number's name, default, least and most. Times are in seconds, and sizes in kilobytes.
pub(super) const NUMBERS: &[(&str, f64, f64, f64)] = &[
    ("cpu_time_limit", 5.0, 0.0, 15.0),
    ("cpu_extra_time", 1.0, 0.0, 5.0),
    ("wall_time_limit", 10.0, 1.0, 20.0),
    ("memory_limit", 128_000.0, 2048.0, 512_000.0),
    ("stack_limit", 64_000.0, 0.0, 128_000.0),
    ("max_processes_and_or_threads", 60.0, 1.0, 120.0),
    ("max_file_size", 1024.0, 0.0, 4096.0),
    ("number_of_runs", 1.0, 1.0, 20.0),
];
/// Each is false by default. A run is measured as a whole, so the first two change nothing.
pub(super) const SWITCHES: &[&str] = &[
    "enable_per_process_and_thread_time_limit",
    "enable_per_process_and_thread_memory_limit",
    "redirect_stderr_to_stdout",
    "enable_network",
];
/// Those that `base64_encoded` applies to.
pub(super) const TEXTS: [&str; 3] = ["source_code", "stdin", "expected_output"];

/// What is kept of a request, to be told again.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Asked {
    /// As a reply has them.
    pub fields: Map<String, Value>,
    pub texts: [Option<ByteBuf>; 3],
}

struct Reader<'a> {
    given: &'a Value,
    asked: Asked,
    faults: BTreeMap<&'static str, Vec<String>>,
}

/// Judge0 passes over whatever is not a digit of base64, and takes it with no padding.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD_NO_PAD.decode(text.replace(|c: char| c.is_whitespace() || c == '=', "")).ok()
}

pub(super) fn read(
    given: &Value,
    is_base64: bool,
    offered: &BTreeMap<String, Language>,
    server: &Server,
) -> Result<NewRun, Value> {
    let mut reader = Reader { given, asked: Asked::default(), faults: BTreeMap::new() };
    reader.asked.texts = TEXTS.map(|name| reader.bytes(name, is_base64).map(ByteBuf::from));
    let language = reader.language(offered);
    let mut request = reader.limits();
    (request.flags, request.args) =
        (reader.words("compiler_options"), reader.words("command_line_arguments"));
    if reader.text("callback_url").is_some_and(|url| !url.is_empty() && !server.may_call_back(&url))
    {
        reader.fault("callback_url", "setting callback is not allowed");
    }
    if let Some(language) = &language {
        if !request.flags.is_empty() && !matches!(language.ours, Some(("c" | "cpp", _))) {
            reader.fault(
                "compiler_options",
                "setting compiler options is only allowed for C and C++",
            );
        }
        (request.upload, request.build) = reader.program(language);
    }
    if reader.faults.is_empty()
        && let Err(fault) = Sources::of_request(&request, &server.languages)
    {
        reader.fault(
            if reader.given["additional_files"].is_null() {
                "source_code"
            } else {
                "additional_files"
            },
            fault.message,
        );
    }
    if !reader.faults.is_empty() {
        return Err(json!(reader.faults));
    }
    let language = request.upload.language.clone();
    Ok(NewRun {
        version: None,
        token: uuid::Uuid::new_v4().to_string(),
        request,
        language,
        judge0: Some(assize_protocol::encode(&reader.asked)),
    })
}

impl Reader<'_> {
    fn fault(&mut self, name: &'static str, message: impl Into<String>) {
        self.faults.entry(name).or_default().push(message.into());
    }

    fn raw(&self, name: &str) -> Option<String> {
        let value = Some(&self.given[name]).filter(|value| !value.is_null())?;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    fn text(&mut self, name: &str) -> Option<String> {
        let text = self.raw(name);
        self.asked.fields.insert(name.to_owned(), json!(text));
        text
    }

    fn bytes(&mut self, name: &'static str, is_base64: bool) -> Option<Vec<u8>> {
        let text = self.raw(name)?;
        let bytes = if is_base64 { from_base64(&text) } else { Some(text.into_bytes()) };
        bytes.or_else(|| (self.fault(name, "is not base64"), None).1)
    }

    /// They are split as a shell would, and no shell is started.
    fn words(&mut self, name: &'static str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        if text.chars().count() > LONGEST_OPTIONS {
            self.fault(name, format!("is too long (maximum is {LONGEST_OPTIONS} characters)"));
        }
        shlex::split(&text.replace(|c| "$&;<>|`\0".contains(c), ""))
            .unwrap_or_else(|| (self.fault(name, "has a quote that is not closed"), Vec::new()).1)
    }

    fn language(&mut self, offered: &BTreeMap<String, Language>) -> Option<Entry> {
        let Some(id) = self.raw("language_id").filter(|id| !id.trim().is_empty()) else {
            return (self.fault("language_id", "can't be blank"), None).1;
        };
        let Some(entry) = languages::all(offered)
            .into_iter()
            .find(|entry| id.trim().parse() == Ok(entry.id as f64))
        else {
            return (
                self.fault("language_id", format!("language with id {id:.20} doesn't exist")),
                None,
            )
                .1;
        };
        self.asked.fields.extend([
            ("language_id".to_owned(), entry.id.into()),
            ("language".to_owned(), json!({ "id": entry.id, "name": entry.name })),
        ]);
        Some(entry)
    }

    fn number(&mut self, (name, usual, least, most): (&'static str, f64, f64, f64)) -> f64 {
        let number = match self
            .raw(name)
            .filter(|text| !text.is_empty())
            .map_or(Ok(usual), |text| text.trim().parse())
        {
            Ok(number) if (least..=most).contains(&number) => number,
            other => {
                let message = match other {
                    Ok(number) if number < least => {
                        format!("must be greater than or equal to {least}")
                    }
                    Ok(number) if number > most => format!("must be less than or equal to {most}"),
                    _ => "is not a number".to_owned(),
                };
                (self.fault(name, message), usual).1
            }
        };
        self.asked.fields.insert(
            name.to_owned(),
            if name.contains("_time") {
                json!(format!("{number:?}"))
            } else {
                json!(number as i64)
            },
        );
        number
    }

    fn limits(&mut self) -> RunRequest {
        let [time, _, wall, memory, stack, processes, file_size, runs] =
            std::array::from_fn(|place| self.number(NUMBERS[place]));
        let [_, _, merges_streams, has_network] = std::array::from_fn(|place| {
            let is_on = self.raw(SWITCHES[place]).is_some_and(|text| {
                !["", "false", "0", "f", "off"].contains(&&*text.to_lowercase())
            });
            self.asked.fields.insert(SWITCHES[place].to_owned(), is_on.into());
            is_on
        });
        if has_network {
            self.fault("enable_network", "enabling network is not allowed");
        }
        let size = |kilobytes: f64| Bytes((kilobytes as u64 * 1024).max(1));
        RunRequest {
            upload: Upload::default(),
            build: RunBuild::Unchecked,
            flags: Vec::new(),
            args: Vec::new(),
            inputs: vec![self.asked.texts[1].clone().unwrap_or_default()],
            repeats: runs as usize,
            // A limit of 0 is none.
            time: Duration::from_secs_f64(if time == 0.0 { wall } else { time.max(0.001) }),
            wall: Some(Duration::from_secs_f64(wall)),
            memory: size(memory),
            stack: (stack > 0.0).then(|| size(stack.max(256.0))),
            output: size(file_size),
            file_size: Some(size(file_size)),
            processes: processes as u32,
            merges_streams,
        }
    }

    fn program(&mut self, language: &Entry) -> (Upload, RunBuild) {
        let zip = self
            .text("additional_files")
            .filter(|text| !text.is_empty())
            .and_then(|_| self.bytes("additional_files", true));
        let files = zip.map(|zip| {
            assize_formats::unzip_in_memory(&zip, Bytes(LARGEST_EXTRACT_KB << 10))
                .map_err(|message| self.fault("additional_files", message))
        });
        let mut files: BTreeMap<_, ByteBuf> = files
            .into_iter()
            .flatten()
            .flatten()
            .map(|(name, contents)| (name, contents.into()))
            .collect();
        let source = self.asked.texts[0].clone().filter(|source| !source.trim_ascii().is_empty());
        match (language.ours, source) {
            (Some((id, file)), Some(source)) => {
                files.insert(file.to_owned(), source);
                let entry = (!["java", "kotlin", "scala"].contains(&id)).then(|| file.to_owned());
                return (
                    Upload { files, language: Some(id.to_owned()), entry },
                    RunBuild::Unchecked,
                );
            }
            (Some(_), None) => self.fault("source_code", "can't be blank"),
            (None, Some(_)) => self.fault("source_code", "must be blank"),
            (None, None) if files.is_empty() => self.fault("additional_files", "can't be blank"),
            (None, None) => self.wrap_scripts(&mut files),
        }
        (Upload { files, ..Upload::default() }, RunBuild::Scripts)
    }

    /// Judge0's are Bash scripts, whatever their first lines say.
    fn wrap_scripts(&mut self, files: &mut BTreeMap<String, ByteBuf>) {
        for (theirs, ours) in [("compile", "build"), ("run", "run")] {
            let script = files.remove(theirs).or_else(|| files.remove(&format!("{theirs}.sh")));
            files.retain(|name, _| name.split('/').next() != Some(ours));
            match script {
                Some(script) => {
                    _ = files
                        .insert(ours.to_owned(), [b"#!/bin/bash\n", &script[..]].concat().into())
                }
                None if theirs == "run" => {
                    self.fault("additional_files", "has no script named run at its root")
                }
                None => {}
            }
        }
    }
}
