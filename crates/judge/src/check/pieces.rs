//! Comparisons that go by whole lines, or disregard order. They hold the answer and one line of output.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use assize_model::{Award, Piece, Verdict};

use super::Ruling;
use super::scanner::is_space;
use super::tokens::excerpt;

/// The lines that are not blank, without white space at their ends.
fn lines(text: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let trimmed =
        BufReader::new(text).split(b'\n').map(|line| line.map(|line| line.trim_ascii().to_vec()));
    trimmed.filter(|line| !line.as_ref().is_ok_and(Vec::is_empty))
}

/// Calls `each` for every piece, until it returns something.
fn find_piece<T>(
    text: impl Read,
    kind: Piece,
    mut each: impl FnMut(&[u8]) -> Option<T>,
) -> io::Result<Option<T>> {
    for line in lines(text) {
        let line = line?;
        let mut tokens = line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
        let found = match kind {
            Piece::Line => {
                let spaced = tokens.flat_map(|token| b" ".iter().chain(token)).skip(1);
                Some(Vec::from_iter(spaced.copied()))
                    .filter(|line| !line.is_empty())
                    .and_then(|line| each(&line))
            }
            Piece::Token => tokens.find_map(&mut each),
            Piece::Letter => {
                tokens.flatten().find_map(|letter| each(&[letter.to_ascii_lowercase()]))
            }
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// Describes a piece that one has more often than the other, if there is one.
pub(super) fn unordered(
    answer: impl Read,
    output: impl Read,
    kind: Piece,
) -> io::Result<Option<String>> {
    let mut wanted = BTreeMap::<Vec<u8>, u64>::new();
    find_piece(answer, kind, |piece| {
        *wanted.entry(piece.to_vec()).or_default() += 1;
        None::<()>
    })?;
    let extra = find_piece(output, kind, |piece| match wanted.get_mut(piece) {
        Some(0) => Some(format!("got {} too often", excerpt(piece, 0, false))),
        Some(count) => {
            *count -= 1;
            None
        }
        None => Some(format!("got {}, which is not in the answer", excerpt(piece, 0, false))),
    })?;
    let lacking = wanted.iter().find(|&(_, &count)| count > 0);
    Ok(extra
        .or(lacking.map(|(piece, _)| format!("expected {} once more", excerpt(piece, 0, false)))))
}

/// Each line that is right earns its share, unless there are too many.
pub(super) fn each_line(answer: impl Read, output: impl Read) -> io::Result<Ruling> {
    let (mut output, mut right, mut all) = (lines(output), 0_u32, 0_u32);
    for expected in lines(answer) {
        right += u32::from(output.next().transpose()? == Some(expected?));
        all += 1;
    }
    Ok(if output.next().transpose()?.is_some() {
        Ruling::new(Verdict::WA, format!("there are more than the {all} lines of the answer"))
    } else if right < all {
        let award = Some(Award::Fraction(f64::from(right) / f64::from(all)));
        Ruling { award, ..Ruling::new(Verdict::WA, format!("{right} of {all} lines are right")) }
    } else {
        Ruling::new(Verdict::AC, "")
    })
}
