//! Giving source files the names that their compiler insists on.

use super::Sources;

impl Sources {
    /// Renames a file if the compiler's output demands that, and says whether it did.
    pub(crate) fn rename_as_told(&mut self, output: &str) -> bool {
        let pattern = self.language.build.as_ref().and_then(|step| step.rename.as_ref());
        let demand = pattern.and_then(|pattern| pattern.0.captures(output));
        let names = demand.and_then(|demand| Some((demand.name("from")?, demand.name("to")?)));
        let Some((from, to)) = names.map(|(from, to)| (from.as_str(), to.as_str())) else {
            return false;
        };
        // The source can put any words into the compiler's output, so take only a plain name.
        let plain = !to.contains('/') && !to.starts_with('.') && to.len() < 256;
        let folder = from.rfind('/').map_or("", |slash| &from[..=slash]);
        plain && self.rename(from, format!("{folder}{to}"))
    }

    pub(crate) fn rename(&mut self, from: &str, to: String) -> bool {
        let taken =
            self.files.keys().any(|name| *name == to || name.starts_with(&format!("{to}/")));
        let taken = taken || self.harness.files.contains_key(&to) || !self.files.contains_key(from);
        let Some(name) = self.compiled.iter_mut().find(|name| *name == from && !taken) else {
            return false;
        };
        let contents = self.files.remove(from).unwrap_or_default();
        self.files.insert(to.clone(), contents);
        if self.entry.as_deref() == Some(from) {
            self.entry = Some(to.clone());
        }
        *name = to;
        true
    }

    /// Compilers go by extensions, which `--language` or an upper-case name may have left wrong.
    pub(super) fn give_extension(&mut self) {
        let extensions = self.language.extensions.clone();
        for name in self.compiled.clone() {
            let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
            if let (Some(usual), false) =
                (extensions.first(), extensions.iter().any(|e| e == extension))
            {
                self.rename(&name, format!("{stem}.{usual}"));
            }
        }
    }

    /// Some compilers make a module's name from its file's, which then has to be an identifier.
    pub(super) fn give_plain_names(&mut self) {
        if !self.language.build.as_ref().is_some_and(|step| step.plain_names) {
            return;
        }
        for name in self.compiled.clone() {
            let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
            let Some((stem, extension)) = file.rsplit_once('.') else { continue };
            let mut plain = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
            if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
                plain.insert_str(0, "source");
            }
            if plain != stem {
                // A number is added if the name is taken.
                let numbers = (2..=self.files.len()).map(|number| number.to_string());
                (std::iter::once(String::new()).chain(numbers)).any(|number| {
                    self.rename(&name, format!("{folder}{plain}{number}.{extension}"))
                });
            }
        }
    }
}
