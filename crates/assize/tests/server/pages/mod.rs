//! The pages, and contests that are run through them.

mod escaping;
mod guards;
mod problems;
mod rosters;
mod running;
mod scoring;
mod settings;

use crate::session::find_all;

/// Every page's address, with its `{parts}`. They come from the server's own table, so no new page goes untested.
pub fn routes() -> Vec<String> {
    let all =
        find_all::<1>(include_str!("../../../../server/src/pages/mod.rs"), r#""(/[^"]*)" =>"#);
    assert!(all.len() > 30);
    all.into_flattened()
}
