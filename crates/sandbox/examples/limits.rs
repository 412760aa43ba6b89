//! Runs four shell scripts under one policy, and prints how each has ended.

use std::time::Duration;

use assize_sandbox::{Command, Error, Output, Policy, Sandbox};

const SCRIPTS: [&str; 4] = [
    "echo $((6 * 7))",
    "i=0; while [ $i -lt 10000000 ]; do i=$((i + 1)); done",
    "x=x; while [ ${#x} -lt 100000000 ]; do x=$x$x; done",
    "/bin/true",
];

fn main() -> Result<(), Error> {
    // In a launcher, this never returns.
    assize_sandbox::init();

    let sandbox = Sandbox::builder().build()?;
    println!("The backend is {}.", sandbox.enforcement().backend);

    // The system's programs can be read, but a run may start no other unless `child_programs` says so.
    let policy = Policy::system().cpu_time(Duration::from_millis(500)).memory_bytes(32 << 20);
    for script in SCRIPTS {
        let command = Command::new("/bin/sh").args(["-c", script]).stdout(Output::capture(1024));
        let finished = sandbox.spawn(&policy, command)?.wait()?;
        let (report, printed) = (finished.report, String::from_utf8_lossy(finished.stdout.head()));
        println!("\n$ {script}\n{printed}{:?}, after {:.0?}", report.status, report.cpu_time);
    }
    Ok(())
}
