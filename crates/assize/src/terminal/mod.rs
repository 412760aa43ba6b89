//! What people read. Colour and progress appear only on a terminal.

pub mod grid;
mod judging;
pub mod remote;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use assize_formats::figures;
use assize_judge::Event;
use assize_model::{Diagnostic, Seconds, Verdict, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

pub use self::judging::JudgingView;
use crate::failure::{Failure, Result};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const ODD: Style = AnsiColor::Yellow.on_default().bold();

static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints a line on standard output. A failure does not stop the work: see [`check_output`].
pub fn out(line: impl Display) {
    note(anstream::stdout().write_all(format!("{line}\n").as_bytes()));
}

/// Prints a line on standard error, where a failure has nowhere to be reported.
pub fn err(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

fn note(written: io::Result<()>) {
    // A reader that has had enough, such as `head`, is no failure.
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        OUTPUT_ERROR.get_or_init(|| error);
    }
}

/// Fails if anything could not be printed.
pub fn check_output() -> Result<()> {
    OUTPUT_ERROR.get().map_or(Ok(()), |error| Err(Failure::io("write to standard output", error)))
}

pub fn error(failure: &Failure) {
    err(format_args!("{BAD}error:{BAD:#} {}", hanging(&failure.message, 7)));
    failure.remedy.iter().for_each(|remedy| help(remedy));
}

pub fn warning(diagnostic: &Diagnostic) {
    err(format_args!("{ODD}warning:{ODD:#} {}", hanging(&diagnostic.to_string(), 9)));
    help(&diagnostic.remedy);
}

/// A warning that has no file and needs no remedy.
pub fn caution(message: &str) {
    err(format_args!("{ODD}warning:{ODD:#} {message}"));
}

fn help(remedy: &str) {
    err(format_args!("  {BOLD}help:{BOLD:#} {}", hanging(remedy, 8)));
}

/// Text that may quote strangers' files, made safe, with all lines but the first indented.
pub fn hanging(text: &str, indent: usize) -> String {
    printable(text.trim_end().as_bytes()).replace('\n', &format!("\n{:indent$}", ""))
}

pub fn json(document: &impl Serialize) {
    // Not through `out`, which would take some of the text for terminal escapes.
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, document).map_err(io::Error::from);
    note(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()));
}

/// One line on standard error that says what is going on. Dropping it clears the line.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}");
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn say(&self, message: String) {
        self.0.set_message(hanging(&message, 0));
    }

    /// Says what the engine is doing, and prints its warnings.
    pub fn follow(&self, event: Event) {
        match event {
            Event::Warning(diagnostic) => self.above(|| warning(&diagnostic)),
            Event::Generating => self.say("Running the problem's own programs".to_owned()),
            Event::Timing { submission } => {
                self.say(format!("Finding the time limit: {submission}"))
            }
            Event::Verifying { program } => self.say(program),
            Event::Building => self.say("Building".to_owned()),
            Event::TimeLimitInferred { limit, slowest } => self.above(|| {
                let reason = format!("accepted submissions take up to {}", figures::time(slowest));
                err(format_args!("{DIM}The time limit is {}: {reason}.{DIM:#}", Seconds(limit)));
            }),
            Event::Testing | Event::Tested { .. } => {}
        }
    }

    /// Lets `print` write lines above it.
    pub fn above(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::AC => GOOD,
        Verdict::TLE | Verdict::MLE | Verdict::OLE => ODD,
        _ => BAD,
    }
}
