//! A launcher by itself, for programs that cannot call [`assize_sandbox::init`] first in `main`.

use std::process::ExitCode;

fn main() -> ExitCode {
    assize_sandbox::init();
    eprintln!("This program is started by assize-sandbox: name it in `Builder::launcher`.");
    ExitCode::from(2)
}
