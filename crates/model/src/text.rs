//! Between bytes and text.

use std::borrow::Cow;
use std::fmt::Write;

/// Makes a program's bytes safe to show and store. Valid text stays as it is, but bytes that are not
/// UTF-8, and control characters other than tab and newline, become escapes such as `\xff`.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\r' => text.push_str("\\r"),
                '\t' | '\n' => text.push(character),
                _ if character.is_control() => _ = write!(text, "\\x{:02x}", u32::from(character)),
                _ => text.push(character),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// The [`printable`] beginning of a text. If there `is_more`, an ellipsis says so.
pub fn excerpt(beginning: &[u8], is_more: bool) -> String {
    printable(beginning).replace("\\r\n", "\n") + if is_more { "…" } else { "" }
}

/// Undoes what editors do to a text file: it drops a byte-order mark, and turns UTF-16 that has one
/// into UTF-8. Other bytes stay as they are.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_or(Cow::Borrowed(bytes), |text| text.into_bytes().into())
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.into(),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => bytes.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_survives_and_everything_else_is_escaped() {
        assert_eq!(printable("あ\té\n".as_bytes()), "あ\té\n");
        assert_eq!(printable(b"\xff\0\x1b[2J\r"), r"\xff\x00\x1b[2J\r");
    }

    #[test]
    fn marked_encodings_become_plain_utf8() {
        for saved in [&b"\xef\xbb\xbfh\xc3\xa9"[..], b"\xff\xfeh\0\xe9\0", b"\xfe\xff\0h\0\xe9"] {
            assert_eq!(decode_text(saved), "hé".as_bytes());
        }
    }
}
