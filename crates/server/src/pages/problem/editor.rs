//! The form in which a solution is typed or uploaded.

use askama::Template;
use assize_model::{Execution, Framework, Upload, Viewer};
use assize_protocol::api;

use super::trial::{self, Trial};
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::{Page, languages};
use crate::submissions::{self, Target};

const USUAL_LANGUAGE: &str = "cpp";

#[derive(Template)]
#[template(path = "problem/editor.html")]
pub(crate) struct Editor<'a> {
    page: &'a Page,
    target: &'a Target,
    languages: Options,
    /// By the language's id.
    starters: Vec<(String, String)>,
    trial: Option<Trial>,
}

impl<'a> Editor<'a> {
    pub async fn new(page: &'a Page, target: &'a Target, trial: Option<Trial>) -> Result<Self> {
        let mut all = languages::offered(page).await?;
        all.retain(|language| target.allows(&language.id));
        let starter = |language: &api::Language| {
            Some((language.id.clone(), starter(page, target, &language.id)?.text))
        };
        let starters: Vec<_> = all.iter().filter_map(starter).collect();
        all.retain(|language| match target.problem.definition.execution {
            Execution::Function(_) => starters.iter().any(|(id, _)| *id == language.id),
            Execution::SubmitAnswer | Execution::Suite(_) => false,
            Execution::Batch | Execution::Interactive => true,
        });
        let languages = options(all.into_iter().map(|language| (language.id, language.name)));
        Ok(Self { page, target, languages, starters, trial })
    }

    fn language(&self) -> &str {
        let ids = || self.languages.iter().map(|(id, _)| &**id);
        ids().find(|&id| id == USUAL_LANGUAGE).or(ids().next()).unwrap_or_default()
    }

    fn code(&self) -> &str {
        self.starters.iter().find(|(id, _)| id == self.language()).map_or("", |(_, text)| text)
    }

    /// What the file is likely to be called, where the submitter has to say.
    fn file_name(&self) -> Option<String> {
        let definition = &self.target.problem.definition;
        match &definition.execution {
            Execution::Suite(suite) => Some(match &suite.framework {
                Framework::Pytest { modules, .. } if !modules.is_empty() => {
                    format!("{}.py", modules[0])
                }
                _ => suite.layout.first().cloned().unwrap_or_default(),
            }),
            Execution::SubmitAnswer => Some(String::new()),
            _ => None,
        }
    }

    fn has_samples(&self) -> bool {
        let definition = &self.target.problem.definition;
        self.target.offers_samples
            && definition.execution != Execution::SubmitAnswer
            && !Viewer::PARTICIPANT.tests(definition).is_empty()
    }
}

fn starter(page: &Page, target: &Target, language: &str) -> Option<assize_judge::Starter> {
    assize_judge::starter(&target.problem.definition, page.app.languages.get(language)?).ok()
}

/// The files that were chosen, or else what was typed.
pub(crate) fn upload(page: &Page, target: &Target) -> Result<Upload> {
    let posted = &page.posted;
    let language = posted.find("language").and_then(|id| page.app.languages.get(id));
    let files = match &posted.files[..] {
        [] if !posted.has("code") => {
            return Err(Fault::invalid("code", "type your solution here, or choose its files"));
        }
        [] => {
            let name = match language {
                Some(language) => {
                    let usual = || {
                        format!(
                            "main.{}",
                            language.extensions.first().map_or("txt", String::as_str)
                        )
                    };
                    starter(page, target, &language.id).map_or_else(usual, |starter| starter.file)
                }
                None => posted.required("name")?,
            };
            vec![(name, posted.text("code").replace("\r\n", "\n").into_bytes())]
        }
        [(name, zip)] if name.to_lowercase().ends_with(".zip") => submissions::unzip(zip)?,
        files => files.to_vec(),
    };
    // Files that are plainly in another language are taken for what they are.
    let extensions =
        || files.iter().filter_map(|(name, _)| Some(name.rsplit_once('.')?.1.to_lowercase()));
    let fits = |language: &assize_judge::Language| {
        extensions().any(|end| language.extensions.contains(&end))
    };
    let language = language
        .filter(|language| fits(language) || !page.app.languages.all().any(|other| fits(other)));
    let language = language.map(|language| language.id.clone());
    submissions::upload(files, language, posted.line("entry")?).map_err(|fault| locate(page, fault))
}

/// A form that is sent twice counts once. One that is gone back to and changed counts again.
pub(crate) fn client_key(page: &Page, upload: &Upload) -> String {
    page.fingerprint((page.posted.text("nonce"), page.path(), upload))
}

/// Puts a refusal beside the field that it is about, and in this form's words.
pub(crate) fn locate(page: &Page, fault: Fault) -> Fault {
    let Some(field) = fault.field.as_deref() else { return fault };
    let reason = fault
        .reason()
        .replace("set `entry` to", "under Main file or class, give")
        .replace("set `language` to an id from /api/v1/languages", "choose the language");
    Fault::invalid(
        if field == "files" && page.posted.files.is_empty() { "code" } else { field },
        reason,
    )
}
