//! An assignment's submissions as one zip, with a folder for each student, as `assize grade` reads it.

use std::io::Seek;

use assize_formats::ZipSink;
use axum::body::Body;
use axum::response::Response;
use tokio::task::block_in_place;
use tokio_util::io::ReaderStream;

use crate::fault::Result;
use crate::pages::Page;
use crate::pages::page::download;

/// Each student's submission that counts, or else their last that may yet. With `?every`, each that they have made.
pub async fn all(page: &Page) -> Result<Response> {
    let (app, visit, assignment) = (&page.app, page.visit()?, page.assignment()?);
    let (ledger, mut zip) =
        (page.ledger(None).await?, ZipSink::new(app.store.blobs.draft()?.into_file()));
    for student in app.students(visit).await? {
        let dossier = ledger.dossier(assignment.id, student.account);
        let mut scored = dossier.attempts.iter().map(|attempt| assignment.score(dossier, attempt));
        let unjudged = scored.rfind(|one| !one.attempt.is_struck && !one.is_too_late);
        let chosen = assignment.grade(dossier).counted.or(unjudged).map(|one| one.attempt);
        for (attempt, number) in dossier.attempts.iter().zip(1..) {
            let folder = match page.query.has("every") {
                true => format!("{}/{number}", student.login),
                false if Some(attempt) == chosen => student.login.clone(),
                false => continue,
            };
            for (path, contents) in app.store.upload(attempt.id).await?.unwrap_or_default().files {
                block_in_place(|| {
                    zip.add(&format!("{}/{folder}/{path}", assignment.key), &contents)
                })?;
            }
        }
    }
    let mut file = zip.finish()?;
    file.rewind()?;
    let body = Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)));
    Ok(download(&format!("{}-{}.zip", visit.course.slug, assignment.key), "application/zip", body))
}
