//! What a form has sent.

use std::fmt::Debug;
use std::str::FromStr;

use assize_model::Bytes;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use futures_util::{Stream, StreamExt, stream};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

/// All that a guest has to send is a name and a password.
const GUEST_BODY: Bytes = Bytes(16 << 10);
/// The field whose files go to disk, if staff send it.
const PACKAGE: &str = "package";
const MOST_PARTS: usize = 2000;
const LONGEST_LINE: usize = 200;

/// Names and their values, in their order.
#[derive(Debug, Default)]
pub(crate) struct Values(Vec<(String, String)>);

/// A form's fields. Where none was sent, it is empty.
#[derive(Debug, Default)]
pub(crate) struct Posted {
    values: Values,
    /// Files with their names, whichever field they came in.
    pub files: Vec<(String, Vec<u8>)>,
    pub packages: Vec<(String, NamedTempFile)>,
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Values {
    fn from_iter<T: IntoIterator<Item = (K, V)>>(pairs: T) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Values {
    pub fn parse(encoded: &[u8]) -> Self {
        form_urlencoded::parse(encoded).collect()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(other, _)| other == name).map(|(_, value)| &**value)
    }

    /// As it was sent, or empty if it was not.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// Trimmed, unless nothing is left.
    pub fn find(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|text| !text.is_empty() && !text.contains('\0'))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// One line of text, such as a name.
    pub fn line(&self, name: &str) -> Result<Option<String>> {
        match self.find(name) {
            Some(text)
                if text.chars().count() > LONGEST_LINE || text.contains(char::is_control) =>
            {
                Err(Fault::invalid(
                    name,
                    format_args!("it has to be one line, of up to {LONGEST_LINE} characters"),
                ))
            }
            text => Ok(text.map(str::to_owned)),
        }
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.line(name)?.ok_or(Fault::invalid(name, "fill this in"))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &str| {
            text.parse().map_err(|_| Fault::invalid(name, "this is not a number that fits here"))
        };
        self.find(name).map(parse).transpose()
    }

    /// One of `all`, which a `select` has offered by their `Debug` names.
    pub fn choice<T: Debug, const N: usize>(&self, name: &str, all: [(T, &str); N]) -> Result<T> {
        let found = all.into_iter().find(|(one, _)| format!("{one:?}") == self.text(name));
        found.map(|(one, _)| one).ok_or(Fault::invalid(name, "choose one"))
    }

    /// From a [field for a moment](super::field::Form::moment). The browser sends the time on its reader's clock, and
    /// how many minutes that is ahead of UTC then.
    pub fn moment(&self, name: &str) -> Result<Option<Timestamp>> {
        let minutes = self.number::<i16>(&format!("{name}-offset"))?.unwrap_or(0);
        let moment = |text: &str| {
            let time =
                text.parse::<DateTime>().ok().filter(|time| (2000..3000).contains(&time.year()))?;
            Offset::from_seconds(i32::from(minutes) * 60).ok()?.to_timestamp(time).ok()
        };
        let wrong = || Fault::invalid(name, "give a date and a time, as in 2030-05-17 10:00");
        self.find(name).map(|text| moment(text).ok_or_else(wrong)).transpose()
    }

    /// A query with these values, but for one.
    pub fn with(&self, name: &str, value: impl ToString) -> String {
        let others = self.0.iter().filter(|(other, value)| other != name && !value.is_empty());
        form_urlencoded::Serializer::for_suffix("?".to_owned(), 1)
            .extend_pairs(others)
            .append_pair(name, &value.to_string())
            .finish()
    }
}

impl std::ops::Deref for Posted {
    type Target = Values;

    fn deref(&self) -> &Values {
        &self.values
    }
}

fn malformed(error: multer::Error) -> Fault {
    match error {
        multer::Error::FieldSizeExceeded { limit, .. } => too_large(Bytes(limit)),
        _ => Fault::new(StatusCode::BAD_REQUEST, "the form did not arrive whole: send it again"),
    }
}

fn too_large(most: Bytes) -> Fault {
    Fault::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("the form is larger than the limit of {most}"),
    )
}

impl Posted {
    /// The button that was pressed, or else the form's name.
    pub fn action(&self) -> &str {
        self.find("do").unwrap_or(self.text("form"))
    }

    pub fn unknown_action(&self) -> Fault {
        Fault::new(StatusCode::BAD_REQUEST, "this page has no such button")
    }

    pub async fn read(
        app: &Server,
        caller: Option<&Caller>,
        takes_packages: bool,
        request: Request,
    ) -> Result<Self> {
        let most = caller.map_or(GUEST_BODY, |_| app.settings.body);
        let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let Some(boundary) = kind.and_then(|kind| multer::parse_boundary(kind).ok()) else {
            return Ok(Self {
                values: Values::parse(&app.body(request, most).await?),
                ..Self::default()
            });
        };
        let body = match takes_packages {
            true => {
                let whole = app.large_body(request.into_body(), app.settings.package).await?;
                Body::from_stream(paced(ReaderStream::with_capacity(
                    tokio::fs::File::from_std(whole.reopen()?),
                    256 << 10,
                )))
            }
            false => Body::from(app.body(request, most).await?),
        };
        let sizes =
            multer::SizeLimit::new().per_field(most.0).for_field(PACKAGE, app.settings.package.0);
        let mut parts = multer::Multipart::with_constraints(
            body.into_data_stream(),
            boundary,
            multer::Constraints::new().size_limit(sizes),
        );
        let (mut posted, mut size) = (Self::default(), 0);
        for _ in 0..MOST_PARTS {
            let Some(mut part) = parts.next_field().await.map_err(malformed)? else {
                return Ok(posted);
            };
            let (name, file) =
                (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
            if let Some(file) =
                file.clone().filter(|file| takes_packages && name == PACKAGE && !file.is_empty())
            {
                let draft = app.store.blobs.draft()?;
                let mut sink = tokio::fs::File::from_std(draft.reopen()?);
                while let Some(chunk) = part.chunk().await.map_err(malformed)? {
                    sink.write_all(&chunk).await?;
                }
                sink.flush().await?;
                posted.packages.push((file, draft));
                continue;
            }
            let contents = part.bytes().await.map_err(malformed)?;
            size += contents.len() as u64;
            match file {
                _ if size > most.0 => return Err(too_large(most)),
                Some(file) => {
                    posted.files.extend((!file.is_empty()).then(|| (file, contents.into())))
                }
                None => {
                    posted.values.0.push((name, String::from_utf8_lossy(&contents).into_owned()))
                }
            }
        }
        Err(Fault::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a form may have at most {MOST_PARTS} fields and files"),
        ))
    }
}

/// The parser takes into memory all that a stream has ready, so this has only one chunk ready at a time. An empty one
/// comes last, as the parser gives up if it meets the end together with the first boundary.
fn paced<T: Default, E>(
    chunks: impl Stream<Item = Result<T, E>>,
) -> impl Stream<Item = Result<T, E>> {
    chunks.chain(stream::iter([Ok(T::default())])).then(|chunk| async {
        tokio::task::yield_now().await;
        chunk
    })
}
