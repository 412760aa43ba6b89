//! A problem's request, within the operator's ceiling.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;
use std::thread;

use crate::lab::{Lab, ROOMY, Ran, assert_says, c};

fn judge(lab: &Lab, request: &str, ceiling: &str, file: &str, source: &str) -> Ran {
    lab.write("problem/assize.toml", format!("[policy]\n{request}"));
    lab.write("ceiling.toml", ceiling);
    lab.judge(file, source, &["--policy", "ceiling.toml"])
}

/// Answers each connection with 42, once it has sent a byte, until `work` is done.
fn with_server(work: impl FnOnce(&str)) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut byte = [0];
            if client.read_exact(&mut byte).is_err() {
                return;
            }
            client.write_all(b"42").unwrap();
        }
    });
    work(&address.port().to_string());
    TcpStream::connect(address).unwrap();
}

#[test]
fn every_runtime_reaches_a_host_that_both_the_problem_and_the_operator_name() {
    let lab = Lab::with_problem(ROOMY);
    let python = "import socket; s = socket.create_connection(('localhost', PORT), 9); s.send(b'x'); print(s.recv(2).decode())";
    let node = "const s = require('net').connect(PORT, 'localhost'); s.setNoDelay(); s.write('x'); s.pipe(process.stdout)";
    let java = r#"class A { public static void main(String[] a) throws Exception { var s = new java.net.Socket("localhost", PORT);
        s.getOutputStream().write(1); s.getInputStream().transferTo(System.out); } }"#;
    with_server(|port| {
        let request = format!("connect = ['localhost:{port}']");
        for (file, source) in [("a.py", python), ("a.js", node), ("A.java", java)] {
            judge(&lab, &request, "connect = ['localhost:*']", file, &source.replace("PORT", port))
                .gets("AC");
        }
        let python = python.replace("PORT", port);
        judge(&lab, "", "connect = ['localhost:*']", "a.py", &python).gets("RTE");
        judge(&lab, &request, "connect = ['localhost:1']", "a.py", &python)
            .is_refused(&[port, "--policy"]);
    });
}

#[test]
fn a_request_above_the_ceiling_is_refused_before_anything_runs() {
    let lab = Lab::with_problem(ROOMY);
    let (open, closed) = (lab.path("open"), lab.write("closed/file", ""));
    lab.write("open/private/file", "");
    symlink(&closed, lab.path("open/link")).unwrap();
    let ceiling = "read = ['open']\nhide = ['open/private']\nprocesses = 4\ntime = 10\nwall = 30\nmemory = '256M'\nenv.A = 'b'";
    for (request, word) in [
        (format!("read = ['{closed}']"), "to read"),
        (format!("read = ['{open}/link']"), "to read"),
        (format!("read = ['{open}/../closed']"), "to read"),
        (format!("read = ['{open}/private']"), "to read"),
        (format!("write = ['{open}']"), "to write"),
        ("connect = ['127.0.0.1:1']".into(), "127.0.0.1:1"),
        ("system_calls = ['mincore']".into(), "mincore"),
        ("processes = 5".into(), "5 processes"),
        ("time = 11".into(), "11 s"),
        ("wall = 31".into(), "31 s"),
        ("memory = '257M'".into(), "257 MiB"),
        ("env.A = 'c'".into(), "value of A"),
    ] {
        judge(&lab, &request, ceiling, "a.c", "does not build")
            .is_refused(&[word, "operator's policy"]);
    }
    lab.write("problem/problem.yaml", "limits: {time_limit: 10, memory: 256, validation_time: 61}");
    judge(&lab, "", ceiling, "a.c", "does not build").is_refused(&["61 s"]);
    lab.write("problem/problem.yaml", ROOMY);
    let within = format!("read = ['{open}']\nprocesses = 4\nwall = 30\nenv.B = '2'");
    let code = format!(
        r#"if (open("{open}/private/file", 0) < 0 && *getenv("A") == 'b') printf("4%s", getenv("B"));"#
    );
    judge(&lab, &within, ceiling, "a.c", &c(&code)).gets("AC");
}

#[test]
fn the_ceiling_may_come_from_the_configuration_and_grants_nothing_by_itself() {
    let lab = Lab::with_problem(ROOMY);
    let words = lab.write("shared/words", "42");
    lab.write("config/assize/config.toml", "policy = 'most.toml'");
    let source = format!("console.log(require('fs').readFileSync('{words}', 'utf8'))");
    lab.judge("a.js", &source, &[]).is_refused(&["most.toml"]);
    lab.write("config/assize/most.toml", format!("read = ['{}']", lab.path("shared")));
    lab.judge("a.js", &source, &[]).gets("RTE");
    lab.write("problem/assize.toml", format!("policy.read = ['{words}']"));
    lab.judge("a.js", &source, &[]).gets("AC");
}

#[test]
fn a_request_is_granted_by_where_it_led_when_it_was_checked() {
    let lab = Lab::with_problem(ROOMY);
    let (canary, shared) =
        (lab.write("canary", "42"), lab.write("shared/file", "").replace("/file", ""));
    // From the launcher's current folder, which is the root, this is the canary.
    lab.write(&format!("{canary}-folder")[1..], "");
    symlink("/usr/include", lab.path(&canary[1..])).unwrap();
    let code =
        c(&format!(r#"char b[2]; write(1, b, read(open("{canary}", 0), b, 2) > 0 ? 2 : 0);"#));
    judge(&lab, &format!("read = ['/proc/self/cwd{canary}']"), "", "a.c", &code).gets("WA");
    judge(&lab, &format!("read = ['{canary}']"), "read = ['canary']", "a.c", &code).gets("AC");

    symlink("shared", lab.path("alias")).unwrap();
    let plant = c(&format!(
        r#"if (symlink("/", "{shared}/link") < 0) write(creat("{shared}/made", 0644), "x", puts("42") > 0);"#
    ));
    let with = |path: &str| {
        judge(&lab, &format!("write = ['{path}']"), "write = ['shared']", "a.c", &plant)
    };
    with(&lab.path("alias")).is_refused(&["through a link", &shared]);
    with(&shared).gets("AC");
    assert_eq!(lab.read("shared/made"), "x");
}

#[test]
fn no_policy_opens_the_answers_to_a_submission() {
    let lab = Lab::with_problem(ROOMY);
    for path in ["", "problem/data", "problem/data/secret/1.ans"] {
        let request = format!("read = ['{}']", lab.path(path));
        judge(&lab, &request, "read = ['/']", "a.c", &c("")).is_refused(&["submission"]);
    }
}

#[test]
fn a_problem_may_let_its_submissions_start_a_few_programs() {
    let lab = Lab::with_problem(ROOMY);
    let java = r#"class A { public static void main(String[] a) throws Exception {
        new ProcessBuilder("/bin/echo", "42").inheritIO().start().waitFor(); } }"#;
    let forks = c(
        "int n = 1, p; while (n < 60 && (p = fork()) >= 0) { if (!p) _exit(sleep(60)); n++; } printf(\"%d\", n);",
    );
    judge(&lab, "", "", "a.c", &forks).gets("SV");
    judge(&lab, "processes = 42", "", "a.c", &forks).gets("AC");
    judge(&lab, "processes = 2", "", "A.java", java).gets("AC");
    judge(&lab, "processes = 65", "", "a.c", &forks).is_refused(&["65 processes"]);
}

#[test]
fn a_plain_folder_gets_its_limits_from_its_policy() {
    let lab = Lab::new();
    lab.write("problem/1.in", "");
    lab.write("problem/1.ans", "42");
    let ran = judge(&lab, "time = 5\nwall = 0.3\nmemory = '32M'", "", "a.c", &c("sleep(60);"));
    assert_says(&ran.gets("TLE")["message"], "wall time limit");
    assert!(
        ran.json["time_limit_seconds"] == 5.0 && ran.json["memory_limit_bytes"] == 32 << 20,
        "{ran:?}"
    );
}
