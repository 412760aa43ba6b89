//! A problem's own grader: it reads a verdict and a score for each member of a group, and prints the
//! group's.

use assize_model::Verdict::{AC, JE, RTE, TLE, WA};
use assize_model::{Grade, Verdict};
use assize_sandbox::Output;

use super::protocol::number;
use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::run::Run;

const KNOWN: [Verdict; 5] = [AC, RTE, TLE, WA, JE];

impl Bench<'_> {
    /// The grade, or what is wrong with the grader.
    pub fn grade(&self, args: &[String], members: &[Grade]) -> Result<Result<Grade, String>> {
        let Some(grader) = &self.tools()?.grader else {
            return Ok(Err("there is no grader".to_owned()));
        };
        let as_known = |verdict: Verdict| {
            KNOWN.into_iter().find(|&known| verdict.counts_as(known)).unwrap_or(JE)
        };
        let lines: String = members
            .iter()
            .map(|member| format!("{} {}\n", as_known(member.verdict), member.score))
            .collect();
        let input =
            self.engine.workspace.input(lines.as_bytes()).doing("write the grader's input")?;
        let limits = self.definition.limits.validation;
        let command = grader
            .with_own_files(grader.command(limits)?)?
            .args(args)
            .stdin(input)
            .stdout(Output::capture(256));
        let run = Run::start(&self.engine.sandbox, &grader.policy(limits), command, self.cancel)?
            .wait()?;
        if let Some((_, ending)) = grader.failure(&run, limits) {
            return Ok(Err(format!("the grader {ending}\n{}", grader.text(&run.stderr))
                .trim()
                .to_owned()));
        }

        let printed = grader.text(&run.stdout);
        let grade = printed.trim().split_once(char::is_whitespace).and_then(|(word, score)| {
            let said = KNOWN
                .into_iter()
                .find(|known| known.to_string() == word)
                .filter(|&said| said != JE)?;
            // It knows fewer verdicts than we do, so go back to the one that it was told about.
            let verdict =
                members.iter().map(|member| member.verdict).find(|&ours| as_known(ours) == said);
            Some(Grade { verdict: verdict.unwrap_or(said), score: number(score)? })
        });
        Ok(grade.ok_or_else(|| {
            format!("the grader printed {:?}, and not a verdict and a score", printed.trim())
        }))
    }
}
