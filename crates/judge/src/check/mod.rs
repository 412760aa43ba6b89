//! Deciding whether output is right. This always happens outside the submission's sandbox.

mod scanner;
pub(crate) mod tokens;
pub(crate) mod validator;

#[cfg(test)]
mod tests;
