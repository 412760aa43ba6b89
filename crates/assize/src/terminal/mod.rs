//! What people read. Colour and progress appear only on a terminal.

mod judging;

use std::io::Write;
use std::time::Duration;

use anstream::eprintln;
use anstyle::{AnsiColor, Style};
use assize_model::{Diagnostic, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

pub use self::judging::JudgingView;
use crate::failure::{Failure, Result};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const ODD: Style = AnsiColor::Yellow.on_default().bold();

pub fn error(failure: &Failure) {
    eprintln!("{BAD}error:{BAD:#} {}", hanging(&failure.message, 7));
    failure.remedy.iter().for_each(|remedy| help(remedy));
}

pub fn warning(diagnostic: &Diagnostic) {
    eprintln!("{ODD}warning:{ODD:#} {}", hanging(&diagnostic.to_string(), 9));
    help(&diagnostic.remedy);
}

fn help(remedy: &str) {
    eprintln!("  {BOLD}help:{BOLD:#} {}", hanging(remedy, 8));
}

/// Text that may quote strangers' files, made safe, with all lines but the first indented.
pub fn hanging(text: &str, indent: usize) -> String {
    printable(text.trim_end().as_bytes()).replace('\n', &format!("\n{:indent$}", ""))
}

/// A script will rely on this, so a failure to write it is an error.
pub fn json(document: &Value) -> Result<()> {
    let text = format!("{document:#}\n");
    std::io::stdout().write_all(text.as_bytes()).map_err(|error| Failure::io("print JSON", &error))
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

    /// Lets `print` write lines above it.
    pub fn above(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
