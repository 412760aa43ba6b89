//! What only a caller of the library can see. Containment and limits are tested through `assize run`.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use assize_sandbox::{Command, ErrorKind, Finished, Input, Output, Policy, Sandbox, Status};

fn sandbox() -> Sandbox {
    Sandbox::builder().launcher(env!("CARGO_BIN_EXE_assize-launcher")).build().unwrap()
}

fn policy() -> Policy {
    Policy::system().child_programs(true)
}

fn shell(script: &str) -> Command {
    Command::new("/bin/sh").args(["-c", script]).stdout(Output::capture(100))
}

fn run(sandbox: &Sandbox, policy: &Policy, command: Command) -> Finished {
    sandbox.spawn(policy, command).unwrap().wait().unwrap()
}

#[test]
fn a_program_that_did_not_call_init_is_told_so() {
    assert!(Sandbox::builder().build().unwrap_err().remedy().unwrap().contains("init()"));
}

#[test]
fn a_handle_ends_its_own_run_and_no_later_one() {
    let sandbox = sandbox();
    let first = sandbox.spawn(&policy(), shell("sleep 20")).unwrap();
    let handle = first.handle();
    handle.kill();
    assert_eq!(first.wait().unwrap().report.status, Status::Killed);

    let (second, began) = (sandbox.spawn(&policy(), shell("sleep 0.1")).unwrap(), Instant::now());
    handle.kill();
    let report = second.wait().unwrap().report;
    assert!(report.success() && (began..Instant::now()).contains(&report.ended_at));
}

#[test]
fn a_lap_has_limits_and_figures_of_its_own() {
    let ((mut ours, theirs), hour) = (UnixStream::pair().unwrap(), Duration::from_secs(3600));
    let script = "echo ready >&0; read go; i=0; while [ $((i += 1)) -lt 30000000 ]; do :; done";
    let running = sandbox()
        .spawn(&policy().cpu_time(hour), shell(script).stdin(Input::socket(theirs)))
        .unwrap();
    ours.read_exact(&mut [0; 6]).unwrap();
    running.handle().lap(Duration::from_millis(50), hour);
    ours.write_all(b"go\n").unwrap();
    let report = running.wait().unwrap().report;
    assert_eq!((&report.status, report.laps.len()), (&Status::TimeLimit, 2));
    assert!(report.laps[1].cpu_time >= Duration::from_millis(50));
    assert_eq!(report.laps[0].cpu_time + report.laps[1].cpu_time, report.cpu_time);
}

#[test]
fn dropping_a_run_ends_it() {
    let (mut reader, writer) = io::pipe().unwrap();
    let command = shell("echo a; sleep 20; echo b").stdout(Output::pipe(writer));
    let running = sandbox().spawn(&policy(), command).unwrap();
    reader.read_exact(&mut [0; 2]).unwrap();
    drop(running);
    assert_eq!(io::read_to_string(reader).unwrap(), "");
}

#[test]
fn a_starved_run_is_killed_only_after_it_has_used_its_input() {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(b"1\n2\n").unwrap();
    let command =
        shell("while read n; do sleep 0.1; echo $n; done; echo end").stdin(Input::pipe(reader));
    let running = sandbox().spawn(&policy(), command).unwrap();
    running.handle().kill_when_starved();
    let finished = running.wait().unwrap();
    assert_eq!((finished.report.status, finished.stdout.head()), (Status::Killed, &b"1\n2\n"[..]));
}

#[test]
fn scratch_yields_regular_files_and_follows_no_link() {
    let script =
        "mkdir d; echo hi > d/file; ln -s d/file link; ln -s d folder; ln -s /etc etc; mkfifo fifo";
    let scratch = run(&sandbox(), &policy(), shell(script).keep_scratch()).scratch.unwrap();
    assert_eq!(scratch.files().unwrap(), [Path::new("d/file")]);
    assert_eq!(io::read_to_string(scratch.open("d/file").unwrap()).unwrap(), "hi\n");
    for path in ["link", "folder/file", "etc/passwd", "fifo", "d", "d/../d/file", "/etc/passwd"] {
        assert!(scratch.open(path).is_err(), "{path}");
    }
}

#[test]
fn one_slot_gives_each_run_its_own_grants_and_their_current_contents() {
    let (sandbox, folder) = (sandbox(), tempfile::tempdir().unwrap());
    let file = folder.path().join("file");
    let read = |policy| {
        run(&sandbox, &policy, shell(&format!("cat {}", file.display()))).stdout.head().to_vec()
    };
    for contents in ["old", "new"] {
        fs::write(folder.path().join("next"), contents).unwrap();
        fs::rename(folder.path().join("next"), &file).unwrap();
        assert_eq!(read(policy().read(&file)), contents.as_bytes());
        assert_eq!(read(policy()), b"");
    }
}

#[test]
fn a_slot_is_as_good_as_new_after_a_limit_or_an_error() {
    let (sandbox, tight) = (sandbox(), policy().memory_bytes(16 << 20));
    let hoard = shell("head -c 40000000 /dev/zero > file");
    assert_eq!(run(&sandbox, &tight, hoard).report.status, Status::MemoryLimit);
    let report = run(&sandbox, &tight, shell("")).report;
    assert!(report.success() && report.memory_bytes < 4 << 20, "{report:?}");

    let missing = sandbox.spawn(&Policy::empty(), shell("")).unwrap().wait();
    assert_eq!(missing.unwrap_err().kind(), ErrorKind::NotFound);
    assert!(run(&sandbox, &tight, shell("")).report.success());
}

#[test]
fn runs_that_are_alive_together_share_no_namespace() {
    let sandbox = sandbox();
    let (reader, writer) = io::pipe().unwrap();
    let names = "readlink /proc/self/ns/net /proc/self/ns/pid /proc/self/ns/ipc /proc/self/ns/mnt";
    let mut first = sandbox
        .spawn(&policy(), shell(&format!("{names}; read x")).stdin(Input::pipe(reader)))
        .unwrap();
    first.read_exact(&mut [0]).unwrap();
    let second = run(&sandbox, &policy(), shell(names));
    drop(writer);
    let [first, second] = [first.wait().unwrap(), second]
        .map(|run| String::from_utf8_lossy(run.stdout.head()).into_owned());
    assert_eq!(first.lines().zip(second.lines()).filter(|(a, b)| a != b).count(), 4);
}

#[test]
fn a_run_finds_the_files_that_it_is_given_and_may_change_them() {
    let file = |text: &str| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).and_then(|()| io::Seek::rewind(&mut file)).unwrap();
        file
    };
    let command = shell("echo c >> a/b/one; echo d > a/two; cat a/b/one a/two three")
        .file("three", file("replaced"))
        .file("a/b/one", file("ab"))
        .file("three", file("e"));
    assert_eq!(run(&sandbox(), &policy(), command).stdout.head(), b"abc\nd\ne");

    for name in ["../up", "/root", ""] {
        assert!(sandbox().spawn(&policy(), shell("").file(name, file(""))).is_err(), "{name}");
    }
}

#[test]
fn a_grant_inside_tmp_is_no_part_of_the_scratch_folder() {
    let granted = tempfile::tempdir_in("/tmp").unwrap();
    fs::write(granted.path().join("canary"), "chirp").unwrap();
    fs::set_permissions(&granted, std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
    let inside = granted.path().strip_prefix("/tmp").unwrap().join("gift");
    let command = shell("echo > own").file(&inside, tempfile::tempfile().unwrap()).keep_scratch();
    let files =
        run(&sandbox(), &policy().write(granted.path()), command).scratch.unwrap().files().unwrap();
    assert_eq!(Vec::from_iter(files.iter().filter(|&file| *file != inside)), [Path::new("own")]);
    assert_eq!(fs::read_dir(&granted).unwrap().count(), 1);
}
