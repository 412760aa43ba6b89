//! `assize run --learn` and `--explain`.

use std::os::unix::fs::symlink;

use crate::containment::allow_list::{Canary, DIAL};
use crate::lab::Lab;

#[test]
fn a_learnt_policy_lets_the_command_do_the_same_again_and_no_more() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    for name in
        ["data/used", "data/unused", "real/linked", "real/other", "names/one", "log", "out/old"]
    {
        lab.write(name, "x");
    }
    symlink("real", lab.path("alias")).unwrap();
    let (port, dial) = (canary.port(), lab.compile("dial", DIAL));
    let script = format!(
        "cat data/used alias/linked missing 2>&-; echo names/*; echo >> log; mkdir -p out/new; echo > out/new/file; \
         echo > $TMPDIR/file; {dial} 127.0.0.1 {port}"
    );
    let printed = "xxnames/one\n127.0.0.1 ";
    let ran = lab.run(&["--learn", "p.toml"], &["sh", "-c", &script]);
    assert!(ran.stdout == printed && ran.stderr.contains("unrestricted"), "{ran:?}");
    let expected = format!(
        "read = [ 'LAB/alias/linked', 'LAB/data/used', 'LAB/dial', ] list = [ 'LAB/names', ] \
         write = [ 'LAB/log', 'LAB/out', ] connect = [ '127.0.0.1:{port}', ] processes = 64"
    );
    let policy = lab.read("p.toml").replace(&lab.path(""), "LAB/").replace('"', "'");
    let ours = policy.lines().filter(|line| !line.contains("'/")).map(str::trim);
    assert_eq!(ours.collect::<Vec<_>>().join(" "), expected);

    lab.unconfined(&["rm", "-r", "out/new"]);
    lab.run(&["--policy", "p.toml"], &["sh", "-c", &script.replace("$TMPDIR", "${TMPDIR:-/tmp}")])
        .prints(printed);
    let more = "cat data/unused real/other names/one 2>&-; true";
    lab.run(&["--policy", "p.toml"], &["sh", "-c", more]).prints("");
}

#[test]
fn a_script_that_imports_its_neighbour_is_learnt_onto_standard_output() {
    let lab = Lab::new();
    lab.write("code/main.py", "import answer");
    lab.write("code/answer.py", "print(42)");
    lab.write("code/key.txt", "");
    // With its cache filled, Python only looks at the source.
    lab.unconfined(&["/usr/bin/python3", "code/main.py"]);
    let command = ["/usr/bin/python3", "code/main.py"];
    let ran = lab.run(&["--learn"], &command);
    assert!(ran.stderr.ends_with("42\n") && ran.stdout.ends_with("processes = 1\n"), "{ran:?}");
    assert!(!ran.stdout.contains("key.txt"), "{ran:?}");
    lab.run(&["--policy", &lab.write("p.toml", &ran.stdout)], &command).prints("42\n");

    let overwrite = lab.assize(&["run", "--learn", "code/main.py", "argument"]);
    assert!(overwrite.status == 2 && lab.read("code/main.py") == "import answer");
}

#[test]
fn what_a_learnt_policy_cannot_say_is_warned_of_and_a_failure_overwrites_nothing() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    let code = format!(
        "import socket; socket.create_connection(('localhost', {})); socket.socket().bind(('127.7.0.9', {0}))",
        canary.port()
    );
    let ran = lab.run(&["--learn", "p.toml"], &["/usr/bin/python3", "-c", &code]);
    assert!(ran.ends("exited", 0).stderr.contains("listens on a port"), "{ran:?}");
    let policy = lab.read("p.toml");
    assert!(policy.contains(&format!("\"localhost:{}\"", canary.port())), "{policy}");
    assert!(lab.run(&["--learn", "p.toml"], &["false"]).stderr.contains("is kept"));
    assert_eq!(lab.read("p.toml"), policy);
}

#[test]
fn each_denied_access_is_named_with_the_flag_that_allows_it() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    let (closed, granted, folder) =
        (lab.write("closed/file", "a"), lab.write("open/file", "b"), lab.path("open"));
    let code = format!(
        r#"TRY("read", open("{closed}", O_RDONLY)); open("{closed}-missing", O_RDONLY); open("{granted}", O_RDONLY);
        TRY("write", open("{granted}", O_WRONLY)); TRY("make", mkdir("{folder}/new", 0777)); socket(AF_UNIX, SOCK_STREAM, 0); {DIAL}"#
    );
    let (port, program) = (canary.port(), lab.compile("try", &code));
    let command = [&program, "127.0.0.1", &port];
    let ran = lab.run(&["--explain", "--read", &folder], &command);
    ran.prints("");
    assert!(!canary.has_heard());
    let lines: Vec<_> =
        ran.stderr.lines().filter_map(|line| line.strip_prefix("assize: denied: ")).collect();
    let expected = [
        format!("read {closed}  (--read {closed} allows it)"),
        format!("write {granted}  (--write {granted} allows it)"),
        format!("write {folder}/new  (--write {folder} allows it)"),
        "call socket (Unix)".to_owned(),
        format!("connect 127.0.0.1:{port}  (--connect 127.0.0.1:{port} allows it)"),
    ];
    assert_eq!(lines, expected);
    assert_eq!(ran.json["denied"][0], serde_json::json!({"access": "read", "target": closed}));

    let flags = lines
        .iter()
        .filter_map(|line| line.split_once("  ("))
        .flat_map(|(_, hint)| hint.split(' ').take(2));
    lab.run(&flags.collect::<Vec<_>>(), &command).prints("read\nwrite\nmake\n127.0.0.1 ");
    assert!(lab.run(&["--explain"], &["true"]).stderr.contains("no access was denied"));
}
