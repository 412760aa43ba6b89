//! The numbers and units of `siunitx` and `numprint`, as plainer LaTeX.

use super::lexer;
use super::stream::Stream;
use super::token::{self, Kind, Token};
use super::vocabulary::look_up;

const UNITS: &str = "nano:n micro:µ milli:m centi:c deci:d kilo:k mega:M giga:G tera:T kibi:Ki
    mebi:Mi gibi:Gi metre:m meter:m second:s minute:min hour:h day:d gram:g kilogram:kg tonne:t
    litre:L liter:L ampere:A kelvin:K mole:mol hertz:Hz newton:N pascal:Pa joule:J watt:W volt:V
    ohm:Ω radian:rad degree:° celsius:°C degreeCelsius:°C decibel:dB bit:bit byte:B percent:% per:/
    squared:² cubed:³ km:km m:m cm:cm mm:mm kg:kg g:g s:s ms:ms";

/// Replaces `call` and its arguments. False if it is no command of those packages.
pub(super) fn apply(call: &Token, input: &mut Stream) -> bool {
    let (numbers, has_unit) = match call.command() {
        Some("num" | "numprint" | "ang") => (1, false),
        Some("si" | "unit") => (0, true),
        Some("SI" | "qty") => (1, true),
        Some("numrange") => (2, false),
        Some("SIrange" | "qtyrange") => (2, true),
        _ => return false,
    };
    input.optional();
    let numbers: Vec<_> = (0..numbers).map(|_| number(&token::source(&input.argument()))).collect();
    let mut latex = numbers.join("\\mbox{--}");
    if call.command() == Some("ang") {
        latex += "\\mbox{°}";
    } else if has_unit {
        let gap = if numbers.is_empty() { "" } else { "\\," };
        latex += &format!("{gap}{}", unit(&input.argument()));
    }
    input.push(lexer::tokens(&format!("\\ensuremath{{{latex}}}"), &call.place));
    true
}

fn number(text: &str) -> String {
    let text = text.trim();
    if !text.chars().all(|c| c.is_ascii_digit() || "+-.,eE ".contains(c)) {
        return text.to_owned();
    }
    let text = text.replace(' ', "").replace(',', ".");
    match text.split_once(['e', 'E']) {
        Some(("", exponent)) => format!("10^{{{exponent}}}"),
        Some((mantissa, exponent)) => format!("{}\\times 10^{{{exponent}}}", grouped(mantissa)),
        None => grouped(&text),
    }
}

fn grouped(number: &str) -> String {
    let start = number.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
    let end = number.find('.').unwrap_or(number.len());
    let mut text = String::new();
    for (index, c) in number.char_indices() {
        if index > start && index < end && end - start > 4 && (end - index).is_multiple_of(3) {
            text += "\\,";
        }
        text.push(c);
    }
    text
}

fn unit(tokens: &[Token]) -> String {
    let (mut text, mut power) = (String::new(), "");
    for token in tokens {
        match (token.command(), token.command().and_then(|name| look_up(UNITS, name))) {
            (Some("square"), _) => power = "²",
            (Some("cubic"), _) => power = "³",
            (_, Some("%")) => text += "\\%",
            (_, Some("/")) => text.extend([std::mem::take(&mut power), "/"]),
            (_, Some(symbol)) => text += symbol,
            _ if token.kind == Kind::Char('^') => text += "\\textsuperscript ",
            _ => text += &token::source(std::slice::from_ref(token)),
        }
    }
    format!("\\mbox{{{text}{power}}}")
}
