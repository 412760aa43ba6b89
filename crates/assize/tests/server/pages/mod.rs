//! The pages, and contests that are run through them.

mod running;
