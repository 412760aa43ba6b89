//! The files that a statement carries, and their keys.

use crate::{File, LARGEST_FILE, Statement, figure};

const LARGEST_TOTAL: usize = 128 << 20;
const MOST_FILES: usize = 1000;
const LONGEST_KEY: usize = 100;

impl Statement {
    /// Offers the file at `path` for download.
    pub fn attach(&mut self, path: &str, contents: Vec<u8>) {
        if let Some(key) = self.store_download(path, contents)
            && !self.attachments.contains(&key)
        {
            self.attachments.push(key);
        }
    }

    /// Whatever a download claims to be, a browser must not run it as a page of ours.
    pub(crate) fn store_download(&mut self, path: &str, contents: Vec<u8>) -> Option<String> {
        let mime = match figure::bitmap_type(&contents) {
            Some(mime) => mime,
            None if figure::is_pdf(&contents) => "application/pdf",
            None if str::from_utf8(&contents).is_ok() => "text/plain; charset=utf-8",
            None => "application/octet-stream",
        };
        self.store(path, path, mime, contents)
    }

    /// Keeps the file from `path` under a key that resembles `name`. Equal files share a key.
    pub(crate) fn store(
        &mut self,
        path: &str,
        name: &str,
        mime: &str,
        contents: Vec<u8>,
    ) -> Option<String> {
        let (file, plain) = (File { mime: mime.to_owned(), contents }, key_for(name));
        let numbered = (2..).map(|number| format!("{number}-{plain}"));
        let is_free = |key: &String| self.files.get(key).is_none_or(|other| *other == file);
        let key = [plain.clone()].into_iter().chain(numbered).find(is_free)?;
        if !self.files.contains_key(&key) {
            let total: usize = self.files.values().map(|file| file.contents.len()).sum();
            let size = file.contents.len();
            if size > LARGEST_FILE || total + size > LARGEST_TOTAL || self.files.len() >= MOST_FILES
            {
                let (each, all) = (LARGEST_FILE >> 20, LARGEST_TOTAL >> 20);
                let message = format!(
                    "this is left out, as a statement may have {MOST_FILES} files of {each} MiB \
                     each and {all} MiB in all; make them smaller"
                );
                self.note(path, None, &message);
                return None;
            }
            self.files.insert(key.clone(), file);
        }
        Some(key)
    }
}

fn key_for(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let safe = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
    let key: String = name.chars().map(safe).collect();
    // The end has the extension.
    match key[key.len().saturating_sub(LONGEST_KEY)..].trim_start_matches('.') {
        "" => "file".to_owned(),
        key => key.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_single_safe_steps_and_differ_where_contents_do() {
        let mut statement = Statement::default();
        for (path, contents) in
            [("a/x y?.py", "1"), ("b/x y?.py", "2"), ("c/x y?.py", "1"), ("..", "3")]
        {
            statement.attach(path, contents.into());
        }
        assert_eq!(statement.attachments, ["x_y_.py", "2-x_y_.py", "file"]);
    }

    #[test]
    fn an_attachment_is_never_a_page() {
        let mut statement = Statement::default();
        statement.attach("tool.html", "<script>alert(1)</script>".into());
        statement.attach("logo.svg", "<svg onload='alert(1)'/>".into());
        assert!(statement.files.values().all(|file| file.mime.starts_with("text/plain")));
    }

    #[test]
    fn a_file_that_is_too_large_is_reported() {
        let mut statement = Statement::default();
        statement.attach("huge.bin", vec![0xff; LARGEST_FILE + 1]);
        assert!(statement.files.is_empty());
        assert_eq!(statement.notes[0].file, "huge.bin");
    }
}
