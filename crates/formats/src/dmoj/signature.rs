//! DMOJ's signature graders: a `main` of the problem's, which calls the submission's functions.

use assize_model::Definition;

use super::Reader;
use super::config::Signature;
use crate::Result;

impl Reader<'_> {
    /// Every source gets the header, and any `main` of the submission's own is renamed.
    pub(super) fn add_signature(
        &mut self,
        signature: &Signature,
        definition: &mut Definition,
    ) -> Result<()> {
        let (entry, header) = (self.require(&signature.entry)?, self.require(&signature.header)?);
        let driver = self
            .tree
            .write(format!("#undef main\n#line 1\n{}", entry.text()?).as_bytes(), &entry)?;
        let languages: &[_] = if entry.name.ends_with(".c") { &["c", "cpp"] } else { &["cpp"] };
        for language in languages {
            let mut files = self.tree.file_set(&header)?;
            files.insert(format!("signature-grader.{language}"), driver);
            definition.included.insert(language.to_string(), files);
        }
        definition.languages = Some(definition.included.keys().cloned().collect());
        definition.flags =
            ["-include", &header.name, "-Dmain=submitted_main", "-DSIGNATURE_GRADER"]
                .map(str::to_owned)
                .into();
        Ok(())
    }
}
