//! The names under which a submission may find its input, and leave its output.

use assize_model::{Execution, NamedFiles};

use crate::Result;
use crate::tree::Entry;

/// `origin` is the file that gives the names.
pub(crate) fn check(
    files: NamedFiles,
    execution: &Execution,
    origin: &Entry,
) -> Result<NamedFiles> {
    for name in files.input.iter().chain(&files.output) {
        let is_plain = (1..256).contains(&name.len())
            && !name.starts_with('.')
            && !name.contains(['/', '\\', '\0']);
        let (message, remedy) = if !is_plain {
            (
                format!("{name:?} cannot be the name of a program's file"),
                "use a plain name, such as cows.in",
            )
        } else if *execution != Execution::Batch {
            (
                "an interactive or submit-answer problem cannot have named files".to_owned(),
                "remove their names",
            )
        } else if files.input == files.output {
            ("the input and the output have the same name".to_owned(), "rename one")
        } else {
            continue;
        };
        return Err(origin.fault_at(name, message, remedy));
    }
    Ok(files)
}
