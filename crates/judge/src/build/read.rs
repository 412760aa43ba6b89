//! Reading a program's files, and settling its language and where it starts.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use assize_model::{Bytes, Diagnostic, FileSet, Files, Program, decode_text};

use super::Sources;
use crate::language::{Author, Entry};
use crate::{Language, Languages};

const LARGEST: Bytes = Bytes::mib(64);
const MOST_FILES: usize = 1000;

impl Sources {
    /// Reads and checks a program. Its language need not be installed.
    pub fn read(
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
    ) -> Result<Self, Diagnostic> {
        Self::read_from(Author::Contestant, true, program, files, languages)
    }

    /// Like [`Sources::read`], for a problem's own program. Weaker signs of its language count too,
    /// such as Python 2's syntax in a `.py` file.
    pub fn read_from_jury(
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
    ) -> Result<Self, Diagnostic> {
        Self::read_from(Author::Jury, true, program, files, languages)
    }

    /// Like [`Sources::read`], for code that a harness calls, and that need not start anywhere.
    pub(crate) fn read_called(
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
    ) -> Result<Self, Diagnostic> {
        Self::read_from(Author::Contestant, program.entry.is_some(), program, files, languages)
    }

    fn read_from(
        author: Author,
        has_main: bool,
        program: &Program,
        files: &dyn Files,
        languages: &Languages,
    ) -> Result<Self, Diagnostic> {
        let fault = |message: &str, remedy: &str| Diagnostic::new(&program.name, message, remedy);
        if program.files.is_empty() {
            return Err(fault(
                "there are no files here",
                "name a source file, or a folder with some",
            ));
        }
        let files = contents(program, files)?;
        let special = |name: &String| {
            languages
                .only_for_juries(name)
                .filter(|_| author == Author::Jury && program.language.is_none())
        };
        let language = match files.keys().find_map(special) {
            Some(language) => Arc::clone(language),
            None => language_of(program, &files, author, languages)?,
        };
        let is_source = |name: &&String| {
            program.files.len() == 1 || special(name).is_some() || is_in(&language, name, languages)
        };
        let compiled: Vec<_> = program.files.keys().filter(is_source).cloned().collect();
        if compiled.is_empty() {
            let message = format!("none of these files is {} source", language.name);
            return Err(fault(&message, "give the source files their usual extension"));
        }

        let mut sources = Self {
            files,
            compiled,
            flags: program.flags.clone(),
            ..Self::empty(&program.name, &language)
        };
        sources.decode()?;
        sources.give_extension();
        sources.entry = match sources.language.entry {
            _ if !has_main => None,
            Some(Entry::File) => Some(sources.entry_file(program.entry.as_deref())?),
            _ => program.entry.clone(),
        };
        Ok(sources)
    }

    /// With the files that a problem adds for its language. They replace those of the same names, and
    /// one of them may be where it starts.
    pub(crate) fn with_included(
        &self,
        included: &BTreeMap<String, FileSet>,
        files: &dyn Files,
        languages: &Languages,
    ) -> Result<Self, Diagnostic> {
        let (Language { id, variant_of, .. }, mut whole) = (&*self.language, self.clone());
        let set = included
            .get(id)
            .or_else(|| included.get(variant_of.as_ref()?))
            .or(included.get("default"));
        let program = Program {
            name: "include".to_owned(),
            files: set.cloned().unwrap_or_default(),
            ..Program::default()
        };
        let mut added = Vec::new();
        for (name, contents) in contents(&program, files)? {
            added.extend(is_in(&self.language, &name, languages).then(|| name.clone()));
            whole.put(&name, contents);
        }
        whole.compiled.extend_from_slice(&added);
        whole.decode()?;
        whole.start_in_driver(&added);
        Ok(whole)
    }

    fn decode(&mut self) -> Result<(), Diagnostic> {
        let (alone, mut all_blank) = (self.files.len() == 1, true);
        for (name, contents) in
            self.files.iter_mut().filter(|(name, _)| self.compiled.contains(name))
        {
            // Shells and some interpreters take a carriage return for part of the line.
            let text = decode_text(contents);
            let lines = text.split_inclusive(|&byte| byte == b'\n');
            *contents = lines
                .flat_map(|line| {
                    line.strip_suffix(b"\r\n").map_or([line, b""], |line| [line, b"\n"])
                })
                .flatten()
                .copied()
                .collect();
            all_blank &= contents.trim_ascii().is_empty();
            if contents.contains(&0) {
                let what = if alone { "this" } else { name };
                let message = format!("{what} is a binary file, not source code");
                return Err(Diagnostic::new(
                    &self.name,
                    message,
                    "submit the source, saved as UTF-8 text",
                ));
            }
        }
        if all_blank {
            return Err(Diagnostic::new(
                &self.name,
                "the source is empty",
                "save your work in it first",
            ));
        }
        Ok(())
    }
}

fn is_in(language: &Language, file: &str, languages: &Languages) -> bool {
    languages.claiming(file).iter().any(|one| one.id == language.id)
}

fn language_of(
    program: &Program,
    files: &BTreeMap<String, Vec<u8>>,
    author: Author,
    languages: &Languages,
) -> Result<Arc<Language>, Diagnostic> {
    let fault = |message: String, ids: String| {
        Diagnostic::new(&program.name, message, format!("pass --language with one of: {ids}"))
    };
    if let Some(id) = &program.language {
        let unknown = || fault(format!("the language {id:?} is unknown"), languages.ids());
        return languages.get(id).cloned().ok_or_else(unknown);
    }
    let claims = languages.detect(files, author);
    match claims.values().collect::<Vec<_>>()[..] {
        [only] => Ok(Arc::clone(only)),
        [] if program.files.keys().all(|name| name.ends_with(".zip")) => {
            Err(Diagnostic::new(&program.name, "this is a zip", "unpack it, and name the folder"))
        }
        [] => Err(fault("no known language has this extension".into(), languages.ids())),
        _ => {
            let ids = claims.into_keys().collect::<Vec<_>>().join(", ");
            Err(fault(format!("this could be in more than one language: {ids}"), ids))
        }
    }
}

fn too_large(program: &Program) -> Diagnostic {
    let message = format!("this is more than the limit of {LARGEST} or {MOST_FILES} files");
    Diagnostic::new(&program.name, message, "leave out everything but the source")
}

pub(crate) fn check_file_count(program: &Program) -> Result<(), Diagnostic> {
    if program.files.len() > MOST_FILES { Err(too_large(program)) } else { Ok(()) }
}

pub(crate) fn contents(
    program: &Program,
    files: &dyn Files,
) -> Result<BTreeMap<String, Vec<u8>>, Diagnostic> {
    check_file_count(program)?;
    let (mut all, mut room) = (BTreeMap::new(), LARGEST.0);
    for (name, &id) in &program.files {
        let mut contents = Vec::new();
        let read = files.read(id).and_then(|file| file.take(room + 1).read_to_end(&mut contents));
        let length = read.map_err(|error| Diagnostic::unreadable(&program.name, &error))?;
        room = room.checked_sub(length as u64).ok_or_else(|| too_large(program))?;
        all.insert(name.clone(), contents);
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_moves_only_to_an_installed_variant_of_its_language() {
        let folder = tempfile::tempdir().unwrap();
        for (id, base, program) in [("c-here", "c", "sh"), ("go-missing", "go", "/nowhere")] {
            let text = format!(
                r#"name = "{id}"
                extensions = []
                variant_of = "{base}"
                toolchain = {{ program = "{program}", package = "none" }}
                run.command = ["true"]
                self_test = {{ file = "a", source = "" }}"#
            );
            std::fs::write(folder.path().join(format!("{id}.toml")), text).unwrap();
        }
        let languages = Languages::load(Some(folder.path()), None).unwrap();
        let sources =
            |one: &Arc<Language>| Sources::of_self_test(one, one.self_test.as_ref().unwrap());
        let variant = |id| sources(languages.get(id).unwrap()).in_variant(&languages);
        assert_eq!(variant("c").unwrap().language.id, "c-here");
        assert!(variant("go").is_none() && variant("rust").is_none());
    }
}
