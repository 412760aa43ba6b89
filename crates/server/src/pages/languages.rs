//! Each language's version and flags, in a contest or anywhere.

use askama::Template;
use assize_protocol::api::Language;
use axum::response::Response;

use super::Page;
use super::field::{Options, options};
use crate::fault::Result;

#[derive(Template)]
#[template(path = "languages.html")]
struct Languages {
    all: Vec<Language>,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    page.show("Languages", &Languages { all: offered(page).await? })
}

/// Those that workers have and the page's contest allows, by name.
pub(super) async fn offered(page: &Page) -> Result<Vec<Language>> {
    let allowed =
        page.attendance.as_ref().map_or(&[][..], |attendance| &attendance.contest().languages);
    let mut all = Vec::from_iter(page.app.offered_languages().await?.into_values());
    all.retain(|language| allowed.is_empty() || allowed.contains(&language.id));
    all.sort_by_key(|language| language.name.to_lowercase());
    Ok(all)
}

/// For a form that allows some. One that is allowed and that no worker has just now must not be lost by saving.
pub(super) async fn choices(page: &Page, allowed: &[String]) -> Result<Options> {
    let offered = page.app.offered_languages().await?;
    let absent = allowed.iter().filter(|id| !offered.contains_key(*id)).map(|id| (id, id));
    Ok(options(offered.values().map(|language| (&language.id, &language.name)).chain(absent)))
}
