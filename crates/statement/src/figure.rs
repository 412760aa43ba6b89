//! Finding a figure, and bringing it into a form that browsers show.

use crate::draft::{Draft, Place};
use crate::pdf;

/// What a name without an extension may stand for, with what browsers show as it is first.
const EXTENSIONS: &[&str] = &["svg", "png", "jpg", "jpeg", "pdf", "PNG", "JPG", "gif", "webp"];
const SVG: &str = "image/svg+xml";

#[derive(Debug, Clone)]
pub(crate) struct Figure {
    pub key: String,
    /// In points, of which a bitmap's pixel is taken to be one.
    pub width: Option<f32>,
}

impl Draft<'_> {
    /// The figure that the text calls `name`. If there is none, the organiser has been told.
    pub fn figure(&mut self, name: &str, place: &Place) -> Option<Figure> {
        if let Some(known) = self.figures.get(name) {
            return known.clone();
        }
        let figure = self.load_figure(name).unwrap_or_else(|reason| {
            self.note(place, &format!("the figure {name} {reason}"));
            None
        });
        self.figures.insert(name.to_owned(), figure.clone());
        figure
    }

    fn load_figure(&mut self, name: &str) -> Result<Option<Figure>, String> {
        if name.contains("://") || name.starts_with("//") {
            return Err("is on another host; copy it to the statement's folder".to_owned());
        }
        let stem = name.strip_suffix(".eps").unwrap_or(name);
        let completed = EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}"));
        let mut names: Vec<_> = completed.chain([format!("{stem}.eps")]).collect();
        let is_complete = EXTENSIONS.iter().any(|known| name.rsplit('.').next() == Some(known));
        names.insert(if is_complete { 0 } else { names.len() }, name.to_owned());
        let elsewhere = self
            .figure_folders
            .iter()
            .flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}")));
        let names: Vec<_> = names.iter().cloned().chain(elsewhere).collect();

        let (path, contents) = self.read(&names)?;
        if is_pdf(&contents) {
            let (svg, width) = pdf::first_page(contents, self.deadline)?;
            let name = format!("{}.svg", path.trim_end_matches(".pdf"));
            let key = self.statement.store(&path, &name, SVG, svg.into_bytes());
            return Ok(key.map(|key| Figure { key, width: Some(width) }));
        }
        let width = imagesize::blob_size(&contents).ok().map(|size| size.width as f32);
        let mime = match bitmap_type(&contents) {
            Some(mime) => mime,
            None if is_svg(&contents) => SVG,
            None => {
                return Err("is of a kind that cannot be shown; use PNG, JPEG, SVG or PDF".into());
            }
        };
        Ok(self.statement.store(&path, &path, mime, contents).map(|key| Figure { key, width }))
    }
}

/// By its contents, as a name can be wrong.
pub(crate) fn bitmap_type(contents: &[u8]) -> Option<&'static str> {
    Some(match contents {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => "image/bmp",
        _ => return None,
    })
}

pub(crate) fn is_pdf(contents: &[u8]) -> bool {
    contents.trim_ascii_start().starts_with(b"%PDF-")
}

fn is_svg(contents: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&contents[..contents.len().min(4096)]);
    start.trim_start_matches('\u{feff}').trim_start().starts_with('<') && start.contains("<svg")
}
