//! The samples of every format but Polygon's.

use std::io::Read;

use assize_model::{FileId, Files, Test, Visibility, decode_text};
use assize_statement::LARGEST_FILE;

use super::Gatherer;

const FOLDER: &str = "data/sample";

/// Being visible is not enough. All tests of a plain folder are, and they are its answer key.
pub(super) fn is_sample(test: &Test) -> bool {
    let name = test.name.to_lowercase();
    let is_named_so = name.contains("sample") || name.contains("example");
    test.visibility == Visibility::Visible && is_named_so && !name.starts_with("secret/")
}

impl Gatherer<'_> {
    pub(super) fn samples(&mut self) {
        let definition = &self.loaded.package.definition;
        if definition.execution.shares_runs() {
            return;
        }
        let tests = definition.root.tests();
        let mut samples: Vec<_> = tests
            .iter()
            .filter(|test| is_sample(test))
            .map(|&test| (test.name.clone(), Some(test)))
            .collect();
        // A sample may be only for show, with no test behind it.
        for name in self.public.names_in(FOLDER) {
            let stem = name.strip_suffix(".interaction").or(name.strip_suffix(".in.statement"));
            let name = stem.map(|stem| format!("sample/{stem}"));
            if let Some(name) = name.filter(|name| tests.iter().all(|test| test.name != *name)) {
                let place = samples.partition_point(|(other, _)| *other < name);
                samples.insert(place, (name, None));
            }
        }
        for (name, test) in samples {
            self.sample(&name, test);
        }
    }

    fn sample(&mut self, name: &str, test: Option<&Test>) {
        let mut shown = |extensions: &[&str]| {
            extensions.iter().find_map(|extension| {
                let path = format!("data/{name}.{extension}");
                self.read(&path).map(|contents| (path, decode_text(&contents).into_owned()))
            })
        };
        if let Some((path, log)) = shown(&["interaction"]) {
            return self.statement.add_interaction(&path, log);
        }
        let (input, output) = (shown(&["in.statement"]), shown(&["ans.statement", "out"]));
        let input = input.or_else(|| self.data(test?.input, format!("{name}.in")));
        let output = output.or_else(|| match test.and_then(|test| test.answer) {
            Some(answer) => self.data(answer, format!("{name}.ans")),
            None => Some((format!("{name}.ans"), Vec::new())),
        });
        if let Some((input, output)) = input.zip(output)
            && !(input.1.is_empty() && output.1.is_empty())
        {
            self.statement.add_pair((&input.0, input.1), (&output.0, output.1));
        }
    }

    /// A sample's own input or answer, which notes are to call `path`.
    pub(super) fn data(&mut self, id: FileId, path: String) -> Option<(String, Vec<u8>)> {
        let mut contents = Vec::new();
        let file = self.loaded.files.open(id);
        if file
            .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut contents))
            .is_err()
        {
            let message = "this sample is not shown, as the package lacks this file; add it";
            self.statement.note(&path, None, message);
            return None;
        }
        Some((path, decode_text(&contents).into_owned()))
    }
}
