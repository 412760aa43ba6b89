//! Small contests, played out and then looked at by each audience.

mod ceremony;
mod game;
mod points;
mod secrecy;
mod standings;
