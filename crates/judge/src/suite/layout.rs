//! Reading a submission to a suite, and putting its files where the tests look for them.

use std::collections::BTreeMap;

use assize_model::{Diagnostic, Files, Framework, Program, Suite};

use crate::build::{check_file_count, contents};
use crate::{Languages, Sources, Submission};

pub(crate) fn read(
    suite: &Suite,
    program: &Program,
    files: &dyn Files,
    languages: &Languages,
) -> Result<Submission, Diagnostic> {
    let mut program = program.clone();
    let environments: Vec<_> = program
        .files
        .keys()
        .filter_map(|name| Some(format!("{}/", name.strip_suffix("/pyvenv.cfg")?)))
        .take(8)
        .collect();
    program.files.retain(|name, _| !environments.iter().any(|folder| name.starts_with(folder)));
    check_file_count(&program)?;
    let program = Program { files: aligned(&program.files, &suite.layout), entry: None, ..program };
    let (language, name, extension) = match suite.framework {
        Framework::Pytest { .. } => ("python3", "Python", ".py"),
        Framework::JUnit => ("java", "Java", ".java"),
        _ => return contents(&program, files).map(Submission::Files),
    };
    if program.language.is_none()
        && !program.files.keys().any(|name| name.to_ascii_lowercase().ends_with(extension))
    {
        let message = format!(
            "there is no {name} source here, only {:.200}",
            Vec::from_iter(program.files.into_keys()).join(", ")
        );
        return Err(Diagnostic::new(
            &program.name,
            message,
            format!("hand in your {extension} files"),
        ));
    }
    let program = Program { language: program.language.or(Some(language.to_owned())), ..program };
    Sources::read_called(&program, files, languages).map(Submission::Program)
}

/// Students wrap their files in folders, and systems rename a lone file.
fn aligned<T: Copy>(files: &BTreeMap<String, T>, layout: &[String]) -> BTreeMap<String, T> {
    let extension =
        |name: &str| name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    let wrappers =
        files.keys().flat_map(|name| layout.iter().filter_map(|wanted| name.strip_suffix(wanted)));
    let wrapper = wrappers
        .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        .min_by_key(|folder| folder.len());
    // A module may be a file or a package, and a lone file is never the latter.
    let places: Vec<_> = layout.iter().filter(|name| !name.ends_with("/__init__.py")).collect();
    let renamed = match (wrapper, &places[..]) {
        (None, [place]) => {
            let mut alike = files.keys().filter(|name| extension(name) == extension(place));
            let lone = alike.next().filter(|_| alike.next().is_none());
            lone.or(files.keys().find(|name| name.eq_ignore_ascii_case(place)))
                .map(|name| (name, place.as_str()))
        }
        _ => None,
    };
    let mut moved: Vec<_> = files
        .iter()
        .map(|(name, &file)| {
            let inner = renamed
                .filter(|(from, _)| *from == name)
                .map(|(_, to)| to)
                .or(wrapper.and_then(|folder| name.strip_prefix(folder)));
            (inner.is_none(), inner.unwrap_or(name), file)
        })
        .collect();
    moved.sort_by_key(|&(is_outside, ..)| is_outside);
    let mut all = BTreeMap::<String, T>::new();
    for (_, name, file) in moved {
        let within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if !all.keys().any(|other| within(other, name) || within(name, other)) {
            all.insert(name.to_owned(), file);
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(files: &[&str], layout: &[&str]) -> Vec<String> {
        let layout: Vec<_> = layout.iter().map(|&name| name.to_owned()).collect();
        aligned(&files.iter().map(|&name| (name.to_owned(), ())).collect(), &layout)
            .into_keys()
            .collect()
    }

    #[test]
    fn files_move_to_where_the_tests_look_only_if_that_is_clear() {
        let module = ["stack.py", "stack/__init__.py"];
        assert_eq!(
            names(&["hw/1/stack.py", "hw/1/lib/a.py", "lib"], &module),
            ["lib/a.py", "stack.py"]
        );
        assert_eq!(names(&["Stack (2).PY", "notes.txt"], &module), ["notes.txt", "stack.py"]);
        assert_eq!(names(&["old/stack.py", "stack.py"], &module), ["old/stack.py", "stack.py"]);
        assert_eq!(names(&["a.py", "mystack.py"], &module), ["a.py", "mystack.py"]);
    }
}
