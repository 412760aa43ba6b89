//! Polygon's statements, which have a folder for each language, and their examples.

use assize_model::decode_text;
use assize_statement::{Markup, Source};

use super::Gatherer;
use crate::polygon;

const CODES: &str = "arabic:ar armenian:hy azerbaijani:az belarusian:be bengali:bn bulgarian:bg
    catalan:ca chinese:zh croatian:hr czech:cs danish:da dutch:nl english:en estonian:et finnish:fi
    french:fr georgian:ka german:de greek:el hebrew:he hindi:hi hungarian:hu indonesian:id italian:it
    japanese:ja kazakh:kk korean:ko kyrgyz:ky latvian:lv lithuanian:lt macedonian:mk mongolian:mn
    norwegian:no persian:fa polish:pl portuguese:pt romanian:ro russian:ru serbian:sr slovak:sk
    slovene:sl spanish:es swedish:sv tajik:tg thai:th turkish:tr turkmen:tk ukrainian:uk uzbek:uz
    vietnamese:vi";

/// The files in which Polygon keeps the parts of a text, and their headings.
const SECTIONS: &[(&str, &str)] = &[
    ("legend", ""),
    ("input", "\\InputFile"),
    ("output", "\\OutputFile"),
    ("interaction", "\\Interaction"),
    ("scoring", "\\Scoring"),
    ("notes", "\\Note"),
];

impl Gatherer<'_> {
    pub(super) fn polygon(&mut self) {
        let mut folders = Vec::new();
        for parent in ["statements", "statement-sections"] {
            let mut languages = self.public.names_in(parent);
            languages.sort_by_key(|language| language != "english");
            for language in languages {
                let folder = format!("{parent}/{language}");
                self.text(&format!("{folder}/problem.tex"), code(&language), Markup::Latex);
                self.sections_in(&folder, code(&language));
                folders.push(folder);
            }
        }
        for language in self.public.names_in("statements/.pdf") {
            self.pdf(&format!("statements/.pdf/{language}/problem.pdf"), code(&language));
        }
        if !folders.iter().any(|folder| self.examples_in(folder)) {
            self.marked_tests();
        }
    }

    /// A package need not have the whole text, and then it is put together as Polygon would.
    fn sections_in(&mut self, folder: &str, language: &str) {
        let has = |name: &str| self.public.name_in(folder, &format!("{name}.tex")).is_some();
        let present = SECTIONS.iter().filter(|(name, _)| has(name));
        let body: Vec<_> =
            present.map(|(name, start)| format!("{start}\\input{{{name}}}\\par")).collect();
        if body.is_empty() {
            return;
        }
        let (name, body) = (if has("name") { "\\input{name}" } else { "" }, body.concat());
        let text = format!("\\begin{{problem}}{{{name}}}{{}}{{}}{{}}{{}}{body}\\end{{problem}}");
        let path = format!("{folder}/legend.tex");
        let source =
            Source { path: &path, language, markup: Markup::Latex, contents: text.as_bytes() };
        self.statement.add_text(&source, &self.problem, &self.public);
    }

    /// These are what the author wants shown, which for an interactive problem is not the test.
    fn examples_in(&mut self, folder: &str) -> bool {
        let is_input = |name: &String| {
            name.strip_prefix("example.").is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let names: Vec<_> = self.public.names_in(folder).into_iter().filter(is_input).collect();
        for name in &names {
            let paths = [format!("{folder}/{name}"), format!("{folder}/{name}.a")];
            let [input, output] = paths
                .each_ref()
                .map(|path| decode_text(&self.read(path).unwrap_or_default()).into_owned());
            self.statement.add_pair((&paths[0], input), (&paths[1], output));
        }
        !names.is_empty()
    }

    fn marked_tests(&mut self) {
        let file = self.public.find(polygon::NAME).ok().flatten();
        let names = file.and_then(|file| polygon::sample_names(&file).ok()).unwrap_or_default();
        let tests = self.loaded.package.definition.root.tests();
        for test in tests.into_iter().filter(|test| names.contains(&test.name)) {
            let input = self.data(test.input, test.name.clone());
            let answer = test.answer.and_then(|id| self.data(id, format!("{}.a", test.name)));
            if let Some((input, answer)) = input.zip(answer) {
                self.statement.add_pair((&input.0, input.1), (&answer.0, answer.1));
            }
        }
    }
}

/// A language that is not known keeps Polygon's name for it.
fn code(language: &str) -> &str {
    let mut pairs = CODES.split_whitespace().filter_map(|pair| pair.split_once(':'));
    pairs.find(|(name, _)| *name == language).map_or(language, |(_, code)| code)
}
