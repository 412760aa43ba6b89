//! The ICPC's Contest API.

mod access;
pub mod caller;
mod feed;
mod reads;
mod schemas;
mod secrecy;
mod writes;
