//! A problem's statement, with its limits, its samples and its attachments.

use std::sync::Arc;

use askama::Template;
use assize_model::{Execution, Seconds};
use assize_statement::{Sample, Statement, Text, Turn};

use crate::fault::Result;
use crate::pages::{Page, widgets};
use crate::submissions::Target;

#[derive(Template)]
#[template(path = "problem/article.html")]
pub(crate) struct Article<'a> {
    page: &'a Page,
    pub target: &'a Target,
    /// Its place in the page's contest.
    pub placed: Option<&'a assize_contest::Problem>,
    /// The address of the page on which it is managed, for those who may go there.
    pub manage: Option<String>,
    statement: Arc<Statement>,
}

impl<'a> Article<'a> {
    pub async fn of(page: &'a Page, target: &'a Target) -> Result<Self> {
        let statement = page.app.statement(&target.version).await?;
        Ok(Self { page, target, placed: None, manage: None, statement })
    }

    /// In the language that was asked for, or else in the first.
    fn text(&self) -> Option<&Text> {
        let all = &self.statement.texts;
        all.iter().find(|text| text.language == self.page.query.text("language")).or(all.first())
    }

    fn pdf(&self) -> Option<&String> {
        self.text()?.pdf.as_ref()
    }

    fn files(&self) -> String {
        format!("{}/files/", self.page.path())
    }

    fn time_limit(&self) -> Seconds {
        Seconds(self.target.problem.time_limit)
    }
}
