//! Making out a validator's decision, in each of the ways that they give one.

use std::io::{self, Read};

use assize_model::{Award, Protocol, Verdict, printable};
use assize_sandbox::Scratch;

use super::Ruling;

pub(super) const LONGEST_MESSAGE: usize = 4 << 10;

/// What a validator that has exited leaves behind.
pub(super) struct Ending<'a> {
    pub code: i32,
    pub stdout: &'a str,
    pub stderr: &'a str,
    pub feedback: &'a Scratch,
}

pub(super) fn may_accept(protocol: Protocol, code: i32) -> bool {
    match protocol {
        Protocol::Icpc => code == 42,
        Protocol::Plain | Protocol::Peg => code == 0,
        Protocol::Testlib | Protocol::Coci => code == 0 || code == 7,
    }
}

/// An error completes the sentence "the validator …".
pub(super) fn read(protocol: Protocol, ending: &Ending<'_>) -> Result<Ruling, String> {
    match protocol {
        Protocol::Icpc => icpc(ending),
        _ => {
            let (verdict, award) = by_streams(protocol, ending.code, ending.stdout, ending.stderr)?;
            let message = [ending.stdout.trim(), ending.stderr.trim()].join("\n");
            Ok(Ruling { award, ..Ruling::new(verdict, message.trim()) })
        }
    }
}

fn icpc(Ending { code, stderr, feedback, .. }: &Ending<'_>) -> Result<Ruling, String> {
    let verdict = match code {
        42 => Verdict::AC,
        43 => Verdict::WA,
        _ => return Err(format!("exited with code {code}, not 42 or 43")),
    };
    let text = |name: &str| {
        let mut bytes = Vec::new();
        match feedback
            .open(name)
            .and_then(|file| file.take(LONGEST_MESSAGE as u64).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(_) => Err(format!("left a {name} that is not a regular, readable file")),
            Ok(_) => Ok(Some(printable(bytes.trim_ascii()))),
        }
    };
    // Some validators open every file that they might write.
    let filled = |name| text(name).map(|text| text.filter(|text| !text.is_empty()));
    let score = |name| {
        let parse = |text: String| {
            number(&text).ok_or(format!("wrote {text:.40?} in {name}, which is not a number"))
        };
        filled(name)?.map(parse).transpose()
    };
    let award = match (score("score.txt")?, score("score_multiplier.txt")?) {
        (Some(_), Some(_)) => {
            return Err("wrote both score.txt and score_multiplier.txt".to_owned());
        }
        (points, fraction) => points.map(Award::Points).or(fraction.map(Award::Fraction)),
    };
    let message = filled("judgemessage.txt")?.or(filled("teammessage.txt")?);
    Ok(Ruling {
        award,
        ..Ruling::new(verdict, message.unwrap_or_else(|| stderr.trim().to_owned()))
    })
}

pub(super) fn by_streams(
    protocol: Protocol,
    code: i32,
    stdout: &str,
    stderr: &str,
) -> Result<(Verdict, Option<Award>), String> {
    let after = |word: &str| {
        stderr.lines().find_map(|line| line.strip_prefix(word)?.split_whitespace().next())
    };
    let fraction = |(part, whole): (&str, &str)| {
        Some(number(part)? / number(whole)?).filter(|part| part.is_finite())
    };
    let partial = |award: Option<Award>, form| {
        award
            .map(|award| (Verdict::AC, Some(award)))
            .ok_or(format!("exited with code 7, and did not print `{form}`"))
    };
    match (protocol, code) {
        // Such a score is its exit code, which may be that of any verdict.
        (Protocol::Testlib, _) if stderr.starts_with("partially correct") => {
            Err("scored with testlib's _pc, which is not supported: use quitp".to_owned())
        }
        (Protocol::Peg, 0 | 1) => {
            let mut lines = stdout.lines();
            let award = lines.next().zip(lines.next()).and_then(fraction);
            let is_accepted = award.map_or(code == 0, |part| part > 0.0);
            Ok((if is_accepted { Verdict::AC } else { Verdict::WA }, award.map(Award::Fraction)))
        }
        (_, 0) => Ok((Verdict::AC, None)),
        // For testlib: a wrong answer, a wrong format, and too much or too little output.
        (_, 1) | (Protocol::Testlib | Protocol::Coci, 2 | 4 | 8) => Ok((Verdict::WA, None)),
        (Protocol::Testlib, 7) => {
            partial(after("points ").and_then(number).map(Award::Points), "points X")
        }
        (Protocol::Coci, 7) => partial(
            after("partial ")
                .and_then(|text| text.split_once('/'))
                .and_then(fraction)
                .map(Award::Fraction),
            "partial X/Y",
        ),
        _ => Err(format!("exited with code {code}")),
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e100)
}
