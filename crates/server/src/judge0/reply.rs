//! From a run to Judge0's submission object.

use assize_model::{Ran, RunReport, Verdict};
use assize_store::Run;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

use super::request::{Asked, NUMBERS, SWITCHES, TEXTS};
use super::{Params, Refusal, bad, is_set};
use crate::timestamp;

/// From id 1. Clients fail on any other.
pub(super) const STATUSES: [&str; 14] = [
    "In Queue",
    "Processing",
    "Accepted",
    "Wrong Answer",
    "Time Limit Exceeded",
    "Compilation Error",
    "Runtime Error (SIGSEGV)",
    "Runtime Error (SIGXFSZ)",
    "Runtime Error (SIGFPE)",
    "Runtime Error (SIGABRT)",
    "Runtime Error (NZEC)",
    "Runtime Error (Other)",
    "Internal Error",
    "Exec Format Error",
];
const USUAL: &str = "stdout time memory stderr token compile_output message status";
const OTHERS: &str =
    "language_id language status_id wall_time exit_code exit_signal created_at finished_at
    compiler_options command_line_arguments additional_files callback_url";

/// Which fields a client wants, and how.
pub(super) struct Shape {
    pub fields: Vec<String>,
    pub is_base64: bool,
}

#[derive(Default)]
struct Outcome<'a> {
    status: usize,
    compile_output: &'a str,
    message: String,
    /// The runs that count, of which the last has decided.
    runs: &'a [Ran],
}

pub(super) fn not_text(which: &str) -> String {
    format!(
        "some attributes for {which} cannot be converted to UTF-8, use base64_encoded=true query parameter"
    )
}

impl Shape {
    pub fn usual(is_base64: bool) -> Self {
        Self { fields: USUAL.split(' ').map(str::to_owned).collect(), is_base64 }
    }

    pub fn of(params: &Params) -> Result<Self, Refusal> {
        let all = USUAL
            .split(' ')
            .chain(OTHERS.split_whitespace())
            .chain(TEXTS)
            .chain(SWITCHES.iter().copied());
        let all: Vec<_> = all.chain(NUMBERS.iter().map(|number| number.0)).collect();
        let wanted: Vec<_> = params
            .get("fields")
            .into_iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect();
        let (unknown, is_base64) = (
            Vec::from_iter(wanted.iter().copied().filter(|name| !all.contains(name))),
            is_set(params, "base64_encoded"),
        );
        let fields = match (&wanted[..], &unknown[..]) {
            ([], _) => return Ok(Self::usual(is_base64)),
            (_, []) => all.into_iter().filter(|name| wanted.contains(name)).collect(),
            _ if wanted.contains(&"*") => all,
            _ => return Err(bad(format_args!("invalid fields: [{}]", unknown.join(", ")))),
        };
        Ok(Self { fields: fields.into_iter().map(str::to_owned).collect(), is_base64 })
    }

    pub fn show_among_others(&self, run: &Run) -> Result<Value, Refusal> {
        self.show(run).ok_or_else(|| bad(not_text("one or more submissions")))
    }

    /// None if a field is not UTF-8, and base64 was not asked for.
    pub fn show(&self, run: &Run) -> Option<Value> {
        let asked = asked(run);
        let outcome = match &run.report {
            None => {
                Outcome { status: if run.lease.is_some() { 2 } else { 1 }, ..Outcome::default() }
            }
            Some(Err(fault)) => {
                Outcome { status: 13, message: fault.clone(), ..Outcome::default() }
            }
            Some(Ok(report)) => {
                judge(report, asked.texts[2].as_ref().map(|expected| &expected[..]))
            }
        };
        let (Outcome { status, runs, .. }, last) = (&outcome, outcome.runs.last());
        let mean = |figure: fn(&Ran) -> f64| {
            last.map(|_| runs.iter().map(figure).sum::<f64>() / runs.len() as f64)
        };
        let seconds = |figure| json!(mean(figure).map(|seconds| format!("{seconds:.3}")));
        let text = |bytes: &[u8]| match (bytes, self.is_base64) {
            ([], _) => Some(Value::Null),
            (_, true) => Some(BASE64_STANDARD.encode(bytes).into()),
            _ => str::from_utf8(bytes).ok().map(Value::from),
        };
        let has_run_out = last.is_some_and(|ran| matches!(ran.failure, Some((Verdict::MLE, _))));
        let field = |name: &str| {
            Some(match name {
                "stdout" => text(last.map_or(&[], |ran| &ran.stdout))?,
                "stderr" => text(last.map_or(&[], |ran| &ran.stderr))?,
                "compile_output" => text(outcome.compile_output.as_bytes())?,
                "message" => text(outcome.message.as_bytes())?,
                "token" => json!(run.token),
                "status" => json!({ "id": status, "description": STATUSES[status - 1] }),
                "status_id" => json!(status),
                "time" => seconds(|ran| ran.cpu_time.as_secs_f64()),
                "wall_time" => seconds(|ran| ran.wall_time.as_secs_f64()),
                "memory" => json!(mean(|ran| ran.memory.0 as f64).map(|bytes| bytes as u64 >> 10)),
                "exit_code" => json!(last.map(|ran| if has_run_out {
                    137
                } else {
                    ran.exit_code.unwrap_or(0)
                })),
                "exit_signal" => json!(last.and_then(|ran| ran.signal).filter(|_| !has_run_out)),
                "created_at" => json!(timestamp(run.created_at)),
                "finished_at" => json!(run.finished_at.map(timestamp)),
                _ => match TEXTS.iter().position(|text| *text == name) {
                    Some(place) => text(asked.texts[place].as_ref().map_or(&[], |bytes| bytes))?,
                    None => asked.fields.get(name).cloned().unwrap_or_default(),
                },
            })
        };
        self.fields
            .iter()
            .map(|name| Some((name.clone(), field(name)?)))
            .collect::<Option<Map<_, _>>>()
            .map(Value::from)
    }
}

pub(super) fn asked(run: &Run) -> Asked {
    run.judge0.as_deref().and_then(|bytes| assize_protocol::decode(bytes).ok()).unwrap_or_default()
}

fn judge<'a>(report: &'a RunReport, expected: Option<&[u8]>) -> Outcome<'a> {
    let mut outcome =
        Outcome { status: 6, compile_output: &report.compile_output, ..Outcome::default() };
    let runs = report.runs.as_deref().unwrap_or_default();
    for (place, ran) in runs.iter().enumerate() {
        outcome.runs = &runs[..=place];
        (outcome.status, outcome.message) = match (&ran.failure, ran.exit_code, ran.signal) {
            (None, ..) => (
                if expected.is_none_or(|expected| lines(expected).eq(lines(&ran.stdout))) {
                    3
                } else {
                    4
                },
                String::new(),
            ),
            (Some((Verdict::TLE, _)), ..) => (5, "Time limit exceeded".to_owned()),
            // Judge0 has no status for this, and its clients know it by these words.
            (Some((Verdict::MLE, _)), ..) => (11, "Exited with error status 137".to_owned()),
            (Some((Verdict::RTE, _)), Some(code), _) => {
                (11, format!("Exited with error status {code}"))
            }
            (Some((verdict, reason)), _, signal) => {
                let status = match (verdict, signal) {
                    (Verdict::OLE, _) | (_, Some(25)) => 8,
                    (Verdict::RTE, Some(11)) => 7,
                    (Verdict::RTE, Some(8)) => 9,
                    (Verdict::RTE, Some(6)) => 10,
                    (Verdict::RTE, None) => 14,
                    _ => 12,
                };
                (status, format!("The program {reason}"))
            }
        };
        if outcome.status != 3 {
            break;
        }
    }
    outcome
}

/// White space counts, but at the end of a line or of the whole.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}
