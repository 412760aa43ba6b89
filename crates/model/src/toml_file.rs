//! Parsing a TOML file that somebody has written.

use serde::de::DeserializeOwned;

use crate::{Diagnostic, decode_text};

/// Parses the contents of `file`, however an editor saved them. A fault names its line.
pub fn parse_toml<T: DeserializeOwned>(
    file: &str,
    contents: &[u8],
    remedy: &str,
) -> Result<T, Diagnostic> {
    let text = decode_text(contents);
    let text = String::from_utf8_lossy(&text);
    toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.map(|before| before.matches('\n').count() as u64 + 1);
        Diagnostic::new(file, error.message(), remedy).at_line(line)
    })
}
