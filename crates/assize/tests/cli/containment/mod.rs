//! What a program cannot do. Each attempt is also shown to work, under a policy that allows it or
//! else without the sandbox, so that no test passes by accident.

pub mod allow_list;
mod files;
mod network;
mod processes;
mod races;
