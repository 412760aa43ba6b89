//! The samples that follow a statement's text.

use serde::{Deserialize, Serialize};

use crate::Statement;

const LARGEST: usize = 64 << 10;
const MOST: usize = 50;

/// One example of what a submission is given, and may answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sample {
    /// An input and its output.
    Pair {
        /// What the submission reads.
        input: String,
        /// What it may write.
        output: String,
    },
    /// A conversation with the judge.
    Interaction(Vec<Turn>),
}

/// A step in a conversation. Its text is whole lines, each with its newline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turn {
    /// What the submission reads.
    Read(String),
    /// What it writes.
    Write(String),
    /// It ends, and is started again.
    NextPass,
}

impl Statement {
    /// Adds a sample from its input and its output, each with the path of its file.
    pub fn add_pair(&mut self, input: (&str, Vec<u8>), output: (&str, Vec<u8>)) {
        if self.is_full(input.0) {
            return;
        }
        match shown(&input.1).zip(shown(&output.1)) {
            Some((input, output)) => self.samples.push(Sample::Pair { input, output }),
            None => {
                self.offer_instead(input.0, input.1);
                self.attach(output.0, output.1);
            }
        }
    }

    /// Adds a sample from the `.interaction` file at `path`.
    pub fn add_interaction(&mut self, path: &str, contents: Vec<u8>) {
        if self.is_full(path) {
            return;
        }
        let Some(log) = shown(&contents) else { return self.offer_instead(path, contents) };
        let mut turns = Vec::new();
        for (line, number) in log.lines().zip(1..) {
            match (line.split_at_checked(1), turns.last_mut()) {
                (Some(("<", rest)), Some(Turn::Read(text)))
                | (Some((">", rest)), Some(Turn::Write(text))) => text.extend([rest, "\n"]),
                (Some(("<", rest)), _) => turns.push(Turn::Read(format!("{rest}\n"))),
                (Some((">", rest)), _) => turns.push(Turn::Write(format!("{rest}\n"))),
                _ if line.trim() == "---" => turns.push(Turn::NextPass),
                _ if line.trim().is_empty() => {}
                _ => self.note(path, Some(number), "this line is left out; start it with < or >"),
            }
        }
        self.samples.extend((!turns.is_empty()).then_some(Sample::Interaction(turns)));
    }

    fn is_full(&mut self, path: &str) -> bool {
        let is_full = self.samples.len() >= MOST;
        if is_full {
            let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            self.note(folder, None, &format!("only {MOST} samples are shown; keep fewer"));
        }
        is_full
    }

    /// Somebody would copy a sample that was cut short, and be misled.
    fn offer_instead(&mut self, path: &str, contents: Vec<u8>) {
        let message = format!(
            "this sample is offered for download and not shown; to show it, keep its files to {} \
             KiB of UTF-8",
            LARGEST >> 10
        );
        self.note(path, None, &message);
        self.attach(path, contents);
    }
}

fn shown(contents: &[u8]) -> Option<String> {
    let text = str::from_utf8(contents).ok()?;
    (text.len() <= LARGEST && !text.contains('\0')).then(|| text.replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_from_one_side_make_one_turn_and_a_stray_line_is_reported() {
        let mut statement = Statement::default();
        statement.add_interaction("1.interaction", "<2\r\n< a\n>? 1\n---\nö\n>!".into());
        let (read, write) = (Turn::Read("2\n a\n".into()), Turn::Write("? 1\n".into()));
        let turns = vec![read, write, Turn::NextPass, Turn::Write("!\n".into())];
        assert_eq!(statement.samples, [Sample::Interaction(turns)]);
        assert_eq!(statement.notes[0].line, Some(5));
    }

    #[test]
    fn a_large_sample_is_offered_whole_and_never_cut() {
        let mut statement = Statement::default();
        statement.add_pair(("1.in", vec![b'7'; LARGEST]), ("1.ans", "1\n".into()));
        statement.add_pair(("2.in", vec![b'7'; LARGEST + 1]), ("2.ans", "2\n".into()));
        assert_eq!((statement.samples.len(), statement.notes.len()), (1, 1));
        assert_eq!(statement.attachments, ["2.in", "2.ans"]);
    }
}
