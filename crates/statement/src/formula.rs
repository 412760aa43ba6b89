//! One formula, from LaTeX without macros to MathML.

use std::thread;

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage, push_mathml};

const LONGEST: usize = 16 << 10;
/// The parser recurses for each command that is another's argument. Only what is used is mapped.
const STACK: usize = 256 << 20;

pub(crate) fn check_length(latex: &str) -> Result<(), String> {
    match latex.len() {
        ..=LONGEST => Ok(()),
        _ => Err(format!("it is longer than {} KiB", LONGEST >> 10)),
    }
}

/// The error says what is wrong with the formula.
pub(crate) fn to_mathml(latex: &str, is_display: bool) -> Result<String, String> {
    check_length(latex)?;
    // A thread has a stack of a known size, and contains the library's panics.
    let outcome = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK);
        builder.spawn_scoped(scope, || convert(latex, is_display)).ok()?.join().ok()
    });
    outcome.unwrap_or_else(|| Err("it is malformed".to_owned()))
}

fn first_line(error: &ParserError) -> String {
    let message = error.to_string();
    message.lines().next().unwrap_or_default().trim_start_matches("parsing error: ").to_owned()
}

/// The library says that there is one, and not which.
fn unknown_command(latex: &str) -> Option<String> {
    let names = latex.split('\\').skip(1);
    let names = names.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    names.filter(|name| !name.is_empty()).map(|name| format!("\\{name}")).find(|command| {
        let storage = Storage::new();
        let error = Parser::new(command, &storage).find_map(Result::err);
        error.is_some_and(|error| first_line(&error).starts_with("unknown primitive"))
    })
}

fn convert(latex: &str, is_display: bool) -> Result<String, String> {
    let storage = Storage::new();
    let events: Result<Vec<_>, _> = Parser::new(latex, &storage).collect();
    let events = events.map_err(|error| match unknown_command(latex) {
        Some(command) => format!("{command} is not known"),
        None => first_line(&error),
    })?;
    let display_mode = if is_display { DisplayMode::Block } else { DisplayMode::Inline };
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    let mut mathml = String::new();
    push_mathml(&mut mathml, events.into_iter().map(Ok::<_, ParserError>), config)
        .map_err(|error| error.to_string())?;
    // The library escapes its own entity for a space.
    Ok(mathml.replace("&amp;nbsp;", "&nbsp;"))
}
