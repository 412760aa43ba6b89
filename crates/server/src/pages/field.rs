//! Forms' fields, each with its label, its hint, what was typed into it, and why that was refused.

use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;

use super::Page;
use super::posted::Values;
use super::widgets::sentence;

/// One of a page's forms. It is shown as the hidden fields that each must have.
#[derive(Template, Clone, Copy)]
#[template(path = "field.html", block = "form")]
pub(crate) struct Form<'a> {
    page: &'a Page,
    name: &'a str,
    /// What its fields show in place of their own values.
    typed: Option<&'a Values>,
}

#[derive(Template)]
#[template(path = "field.html", block = "field")]
pub(crate) struct Field<'a> {
    form: Form<'a>,
    name: String,
    label: String,
    /// An input's type, `select`, `textarea`, or `checks` for several boxes.
    kind: &'a str,
    values: Vec<String>,
    /// Values with their labels.
    options: &'a [(String, String)],
    hint: String,
    /// More attributes, as they are written.
    extra: &'static str,
    is_bare: bool,
}

impl HtmlSafe for Form<'_> {}
impl HtmlSafe for Field<'_> {}

/// What a `select` offers.
pub(crate) type Options = Vec<(String, String)>;

pub(crate) fn options(all: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Options {
    all.into_iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

/// The same, after one that stands for none of them.
pub(crate) fn options_or(
    none: &str,
    all: impl IntoIterator<Item = (impl ToString, impl ToString)>,
) -> Options {
    [options([("", none)]), options(all)].concat()
}

impl Page {
    pub fn form<'a>(&'a self, name: &'a str) -> Form<'a> {
        Form { page: self, name, typed: (self.posted.text("form") == name).then_some(&self.posted) }
    }

    /// A form that is sent as the query.
    pub fn filter(&self) -> Form<'_> {
        Form { page: self, name: "filter", typed: Some(&self.query) }
    }
}

impl<'a> Form<'a> {
    pub fn field(&self, kind: &'a str, name: impl Display, label: impl Display) -> Field<'a> {
        Field {
            form: *self,
            name: name.to_string(),
            label: label.to_string(),
            kind,
            values: Vec::new(),
            options: &[],
            hint: String::new(),
            extra: "",
            is_bare: false,
        }
    }

    pub fn select(
        &self,
        name: impl Display,
        label: impl Display,
        options: &'a [(String, String)],
    ) -> Field<'a> {
        Field { options, ..self.field("select", name, label) }
    }

    pub fn checks(
        &self,
        name: &str,
        label: &str,
        options: &'a [(String, String)],
        chosen: &[String],
    ) -> Field<'a> {
        Field { options, values: chosen.to_vec(), ..self.field("checks", name, label) }
    }

    /// To the minute. The browser turns it into its reader's zone, and says so in place of "UTC".
    pub fn moment(&self, name: &str, label: &str, value: &Option<Timestamp>) -> Field<'a> {
        let value = value.map(|time| time.strftime("%Y-%m-%dT%H:%M"));
        self.field("datetime-local", name, label).maybe(&value).hint("In UTC.")
    }

    /// What was typed, or else `value`.
    pub fn typed_or(&self, name: &str, value: impl Display) -> String {
        self.typed.map_or_else(|| value.to_string(), |typed| typed.text(name).to_owned())
    }
}

impl Field<'_> {
    /// For a checkbox, this is `true` or `false`.
    pub fn value(self, value: impl Display) -> Self {
        Self { values: vec![value.to_string()], ..self }
    }

    pub fn maybe(self, value: &Option<impl Display>) -> Self {
        Self { values: value.iter().map(ToString::to_string).collect(), ..self }
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: hint.to_string(), ..self }
    }

    pub fn with(self, extra: &'static str) -> Self {
        Self { extra, ..self }
    }

    /// Its label is only read aloud, as in a table whose heading says the same.
    pub fn bare(self) -> Self {
        Self { is_bare: true, ..self }
    }

    fn id(&self) -> String {
        format!("{}-{}", self.form.name, self.name)
    }

    fn shown(&self) -> Vec<&str> {
        match self.form.typed {
            _ if self.kind == "password" => Vec::new(),
            Some(typed) => typed.all(&self.name).collect(),
            None => self.values.iter().map(String::as_str).collect(),
        }
    }

    fn text(&self) -> &str {
        self.shown().first().unwrap_or(&"")
    }

    /// How many minutes a moment's text is ahead of UTC.
    fn offset(&self) -> String {
        self.form.typed_or(&format!("{}-offset", self.name), 0)
    }

    fn is_chosen(&self, value: &str) -> bool {
        self.shown().contains(&value)
    }

    fn error(&self) -> Option<String> {
        let fault = self.form.page.fault.as_ref().filter(|_| self.form.typed.is_some())?;
        (fault.field.as_ref() == Some(&self.name)).then(|| sentence(fault.reason()))
    }
}
