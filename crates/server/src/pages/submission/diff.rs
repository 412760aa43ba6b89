//! What a submission wrote on a test, beside what was expected.

use askama::Template;
use assize_model::{Check, Execution, FileId, Test, Verdict, Viewer, decode_text, excerpt};
use assize_protocol::Prepared;
use tokio::io::AsyncReadExt;

use crate::Server;
use crate::fault::{Fault, Result};
use crate::submissions::Target;

/// As much as a judgement keeps of an output.
const BYTES_SHOWN: usize = 2 << 10;
const MOST_ON_A_PAGE: usize = 5;

#[derive(Template)]
#[template(path = "submission/diff.html")]
pub(crate) struct Diff {
    input: String,
    output: String,
    /// Unless it is not for this reader.
    answer: Option<String>,
    /// Whether outputs other than that may be right.
    is_free: bool,
}

/// Makes a page's first few.
pub(crate) struct Diffs<'a> {
    app: &'a Server,
    target: &'a Target,
    is_staff: bool,
    prepared: Option<Prepared>,
    count: usize,
}

impl<'a> Diffs<'a> {
    pub fn new(app: &'a Server, target: &'a Target, viewer: Viewer) -> Self {
        Self { app, target, is_staff: viewer == Viewer::STAFF, prepared: None, count: 0 }
    }

    /// For a test that the reader may see. Only a batch problem's input and output are theirs to compare.
    pub async fn of(
        &mut self,
        test: &Test,
        verdict: Verdict,
        output: &str,
    ) -> Result<Option<Diff>> {
        let definition = &self.target.problem.definition;
        if verdict == Verdict::AC
            || definition.execution != Execution::Batch
            || definition.passes.is_some()
            || self.count >= MOST_ON_A_PAGE
        {
            return Ok(None);
        }
        self.count += 1;
        // A validator's answer file may hold more than the sample's output, such as the way to it.
        let is_free = matches!(test.setup.check, Check::Validators(_));
        let answer = match test.answer.filter(|_| self.is_staff || !is_free) {
            Some(answer) => Some(self.beginning(answer).await?),
            None => None,
        };
        Ok(Some(Diff {
            input: self.beginning(test.input).await?,
            output: output.to_owned(),
            answer,
            is_free,
        }))
    }

    async fn beginning(&mut self, file: FileId) -> Result<String> {
        let blobs = &self.app.store.blobs;
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => {
                blobs
                    .prepared(self.target.version.prepared.ok_or(Fault::missing("problem"))?)
                    .await?
            }
        };
        let (blob, mut bytes) = (
            self.prepared.insert(prepared).files.get(&file).ok_or(Fault::missing("test"))?,
            Vec::new(),
        );
        blobs.stream(*blob).await?.take(BYTES_SHOWN as u64 + 1).read_to_end(&mut bytes).await?;
        Ok(excerpt(&decode_text(&bytes[..bytes.len().min(BYTES_SHOWN)]), bytes.len() > BYTES_SHOWN))
    }
}

impl Diff {
    /// The lines of `text`, each with whether the line in its place in `other` has different words.
    fn lines<'a>(text: &'a str, other: &str) -> Vec<(&'a str, bool)> {
        let mut others = other.lines();
        let differs = |line: &'a str| {
            (line, line.split_whitespace().ne(others.next().unwrap_or_default().split_whitespace()))
        };
        text.lines().map(differs).collect()
    }
}
