//! Ctrl-C and `SIGTERM`: stop the work, clean up, and then die of the signal, as shells expect.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::failure::{Failure, Result};

/// How long the main thread gets to unwind. It may be blocked on a terminal or unpacking a zip.
const GRACE: Duration = Duration::from_secs(1);

static RECEIVED: OnceLock<i32> = OnceLock::new();

/// On a signal, calls `stop`, which should make the main thread return. If it does not, this calls
/// `abandon` and ends the process.
pub fn watch(
    stop: impl FnOnce() + Send + 'static,
    abandon: impl FnOnce() + Send + 'static,
) -> Result<()> {
    let mut signals =
        Signals::new([SIGINT, SIGTERM]).map_err(|error| Failure::io("handle signals", &error))?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        RECEIVED.get_or_init(|| signal);
        stop();
        thread::sleep(GRACE);
        abandon();
        die_if_interrupted();
    });
    Ok(())
}

pub fn die_if_interrupted() {
    if let Some(&signal) = RECEIVED.get() {
        // This returns only for a signal that it does not know.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}
