//! The files that objects refer to.

use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::call::Call;
use crate::aside;
use crate::fault::{Fault, Result};
use crate::net::Path;

/// A submission's, as a zip, for its team and the jury.
pub(super) async fn sources(call: Call, Path((_, id)): Path<(String, i64)>) -> Result<Response> {
    let (caller, missing) = (call.caller()?, || Fault::missing("submission"));
    call.attendance.view().submission(id).ok_or_else(missing)?;
    call.app.submission(caller, id).await?;
    let upload = call.app.store.upload(id).await?.ok_or_else(missing)?;
    let files = upload.files.iter().map(|(path, contents)| (&**path, &contents[..]));
    Ok(file("application/zip", aside(|| assize_formats::zip_in_memory(files)).await?))
}

pub(super) async fn statement(
    call: Call,
    Path((_, id, language)): Path<(String, String, String)>,
) -> Result<Response> {
    let target = call.app.contest_target(&call.attendance, &call.problem(&id)?.label).await?;
    let statement = call.app.statement(&target.version).await?;
    let text = statement.texts.iter().find(|text| text.language == language);
    let pdf = text.and_then(|text| statement.files.get(text.pdf.as_ref()?));
    Ok(file("application/pdf", pdf.ok_or(Fault::missing("statement"))?.contents.clone()))
}

/// It is kept only briefly, as the jury may mend a statement.
fn file(mime: &'static str, contents: Vec<u8>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, mime),
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::CACHE_CONTROL, "private, max-age=60"),
        (header::VARY, "Authorization"),
    ];
    (headers, contents).into_response()
}
