//! A figure that is a PDF, as SVG.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use flate2::bufread::ZlibDecoder;
use hayro_svg::hayro_interpret::InterpreterSettings;
use hayro_svg::hayro_syntax::Pdf;
use hayro_svg::{RenderCache, SvgRenderSettings};

const LARGEST: usize = 8 << 20;
const LARGEST_INFLATED: u64 = 128 << 20;
const STACK: usize = 256 << 20;
/// A conversion cannot be stopped, only left behind. This bounds how many ever run.
const MOST_AT_ONCE: usize = 16;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// One of the conversions that [`RUNNING`] counts.
struct Turn;

impl Turn {
    fn take() -> Option<Self> {
        let (others, turn) = (RUNNING.fetch_add(1, Ordering::Relaxed), Self);
        (others < MOST_AT_ONCE).then_some(turn)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The SVG, and its width in points. The error is worded to follow the figure's name.
pub(crate) fn first_page(contents: Vec<u8>, deadline: Instant) -> Result<(String, f32), String> {
    let failure = |reason: &str| format!("{reason}; export it as SVG or PNG");
    if contents.len() > LARGEST {
        return Err(failure(&format!("is a PDF of more than {} MiB", LARGEST >> 20)));
    } else if inflates_too_far(&contents) {
        return Err(failure(&format!("unpacks to more than {} MiB", LARGEST_INFLATED >> 20)));
    }
    let too_slow = || failure("takes too long to convert");
    let patience = deadline.checked_duration_since(Instant::now());
    let (patience, turn) = patience.zip(Turn::take()).ok_or_else(too_slow)?;
    let (sender, receiver) = mpsc::channel();
    // A thread has a stack of a known size, and contains the library's panics.
    let started = thread::Builder::new().stack_size(STACK).spawn(move || {
        let _turn = turn;
        sender.send(convert(contents))
    });
    match (started, receiver.recv_timeout(patience)) {
        (Ok(_), Ok(Some(converted))) => Ok(converted),
        (Err(_), _) | (_, Err(RecvTimeoutError::Timeout)) => Err(too_slow()),
        _ => Err(failure("is a PDF that cannot be read")),
    }
}

/// The library unpacks a stream whole, whatever its size. Only the outer layer is measured here.
fn inflates_too_far(contents: &[u8]) -> bool {
    const KEYWORD: &[u8] = b"stream";
    const COST_OF_STREAM: u64 = 1 << 10;
    let mut total = 0;
    (0..contents.len()).filter(|&start| contents[start..].starts_with(KEYWORD)).any(|start| {
        let mut stream = ZlibDecoder::new(contents[start + KEYWORD.len()..].trim_ascii_start());
        // An error means that it is packed in another way, or not at all.
        io::copy(&mut stream.by_ref().take(LARGEST_INFLATED), &mut io::sink()).ok();
        total += COST_OF_STREAM + stream.total_in() + stream.total_out();
        total > LARGEST_INFLATED
    })
}

fn convert(contents: Vec<u8>) -> Option<(String, f32)> {
    let pdf = Pdf::new(contents).ok()?;
    let page = pdf.pages().first()?;
    let (reading, drawing) = (InterpreterSettings::default(), SvgRenderSettings::default());
    let svg = hayro_svg::convert(page, &RenderCache::new(), &reading, &drawing);
    Some((svg, page.render_dimensions().0))
}
