//! `assize run` as a command among commands.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::host::{has_cgroup, has_namespaces, is_outsider};
use crate::lab::{Lab, Ran, binary};

#[test]
fn the_exit_status_and_the_report_say_how_it_ended() {
    let lab = Lab::new();
    let ran = lab.run(&[], &["sh", "-c", "echo out; echo err >&2; exit 7"]);
    let report = &ran.ends("exited", 7).json;
    assert_eq!((&*ran.stdout, &*ran.stderr), ("out\n", "err\n"));
    assert!(
        report["exit_code"] == 7 && report["signal"].is_null() && report["backend"].is_string()
    );
    for figure in ["cpu_seconds", "wall_seconds", "memory_bytes"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{report}");
    }
    assert!(report["enforced"]["memory"].is_string());
    let is_sampled =
        |promise: &str| report["sampled"].as_array().unwrap().contains(&promise.into());
    assert_eq!([is_sampled("memory"), is_sampled("scratch")], [!has_cgroup(), !has_namespaces()]);
    assert_eq!(
        lab.run(&[], &["sh", "-c", "kill -SEGV $$"]).ends("signaled", 139).json["signal"],
        11
    );
}

#[test]
fn what_cannot_be_run_has_a_status_of_its_own() {
    let lab = Lab::new();
    let script = lab.write("script", "#!/nowhere/sh\n");
    assert_eq!(lab.run(&[], &["no-such-command"]).status, 127);
    assert_eq!(lab.run(&[], &[&script]).status, 126);
    fs::set_permissions(&script, Permissions::from_mode(0o755)).unwrap();
    assert_eq!(lab.run(&[], &[&script]).status, 127);
    for flags in [["--read", "missing"], ["--read", "/proc"], ["--cgroup", "missing"]] {
        let ran = Ran::from(
            lab.command(&[&["run"], &flags[..], &["true"]].concat())
                .env_remove("ASSIZE_ACCOUNTING")
                .output()
                .unwrap(),
        );
        assert!(ran.status == 125 && ran.stderr.contains(flags[1]), "{ran:?}");
    }
    assert_eq!(lab.run(&["--time", "soon"], &["true"]).status, 2);
}

#[test]
fn the_streams_pass_through_in_order() {
    let lab = Lab::new();
    let mut cat = lab
        .command(&["run", "cat", "/dev/stdin"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    cat.stdin.take().unwrap().write_all(b"\xff\0bytes").unwrap();
    assert_eq!(cat.wait_with_output().unwrap().stdout, b"\xff\0bytes");

    let assize = binary().display().to_string();
    let shell = |script: &str| lab.unconfined(&["sh", "-c", &script.replace("assize", &assize)]);
    assert_eq!(shell("assize run sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1"), "1\n2\n3\n");
    assert_eq!(shell("{ assize run yes; echo $? > status; } | head -n 1; cat status"), "y\n141\n");
}

#[test]
fn input_that_never_comes_ends_at_the_wall_limit() {
    let lab = Lab::new();
    let mut cat = lab
        .command(&["run", "--wall", "0.2", "cat"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let _open = cat.stdin.take();
    assert_eq!(cat.wait().unwrap().code(), Some(124));
}

#[test]
fn a_granted_path_keeps_its_name_and_relative_paths_work() {
    let lab = Lab::new();
    let private = lab.write("real/file", "contents");
    let mode = if is_outsider() { 0o644 } else { 0o600 };
    fs::set_permissions(&private, Permissions::from_mode(mode)).unwrap();
    symlink("real", lab.path("alias")).unwrap();
    lab.run(&["--read", "alias/file"], &["cat", "alias/file", &private]).prints("contentscontents");
    let listed = lab.run(&["--read", "alias/file"], &["ls"]).stdout;
    assert_eq!(listed, if has_namespaces() { "alias\nreal\n" } else { "" });
    lab.run(&[], &["sh", "-c", "[ $PWD = ${TMPDIR:-/tmp} ] && ls -A"]).prints("");
    lab.run(&["--write", "."], &["sh", "-c", "mkdir new && echo made > new/file"]).prints("");
    assert_eq!(lab.read("new/file"), "made\n");
}

#[test]
fn there_is_scratch_space_even_when_everything_is_granted() {
    let script =
        "test -e /etc/passwd && ! touch /tmp/file 2>&- && touch $TMPDIR/file && ls $TMPDIR";
    Lab::new().run(&["--read", "/"], &["sh", "-c", script]).prints("file\n");
}

#[test]
fn a_command_that_can_write_beside_the_report_cannot_forge_or_redirect_it() {
    let lab = Lab::new();
    let canary = lab.write("canary", "intact");
    lab.write("out/report", "");
    for attack in
        ["echo forged > out/report", &format!("ln -s {canary} out/report"), "mkfifo out/report"]
    {
        let script = format!("rm out/report && {attack}");
        assert_eq!(
            lab.assize(&["run", "--write", "out", "--report", "out/report", "sh", "-c", &script])
                .status,
            0
        );
        assert!(lab.read("out/report").contains("\"exited\"") && lab.read("canary") == "intact");
    }
}

#[test]
fn a_relative_grant_may_lie_outside_the_current_folder() {
    let lab = Lab::new();
    lab.write("here/unseen", "");
    lab.write("there/file", "contents");
    let mut cat =
        lab.command(&["run", "--read", "../there", "sh", "-c", "ls 2>&-; cat ../there/file"]);
    assert_eq!(cat.current_dir(lab.path("here")).output().unwrap().stdout, b"contents");
}

#[test]
fn the_systems_java_works_without_further_grants() {
    let lab = Lab::new();
    lab.write("A.java", "class A { public static void main(String[] a) { System.out.print(java.util.UUID.randomUUID().version()); } }");
    lab.run(&["--read", "A.java"], &["java", "A.java"]).prints("4");
}

#[test]
fn a_link_in_a_granted_folder_gains_nothing_by_being_the_command() {
    let lab = Lab::new();
    let program = lab.compile("private", r#"printf("ran");"#);
    lab.write("work/file", "");
    symlink(program, lab.path("work/link")).unwrap();
    assert!([126, 127].contains(&lab.run(&["--read", "work"], &["work/link"]).status));
    lab.run(&[], &["work/link"]).prints("ran");
}

#[test]
fn compilers_and_threaded_runtimes_work() {
    let lab = Lab::new();
    let go = r#"package main
        import ("fmt"; "os"; "sync")
        func main() { var all sync.WaitGroup
            for i := 0; i < 20; i++ { all.Add(1); go func(name string) { defer all.Done()
                for n := 0; n < 20; n++ { os.WriteFile(name, nil, 0600); os.Rename(name, name + "x") } }(fmt.Sprint("f", i)) }
            all.Wait(); names, _ := os.ReadDir("."); fmt.Println(len(names)) }"#;
    let node = "const fs = require('fs').promises;
        Promise.all([...Array(50).keys()].map(n => fs.writeFile(`n${n}`, '').then(() => fs.rename(`n${n}`, `m${n}`)))).then(all => console.log(all.length))";
    for (name, source) in [("main.go", go), ("a.js", node), ("a.c", "int main() { return 7; }")] {
        lab.write(&format!("code/{name}"), source);
    }
    let (code, path) = (lab.path("code"), format!("PATH={}", std::env::var("PATH").unwrap()));
    let script = format!("gcc {code}/a.c && ./a.out; echo $?; rm a.out; node {code}/a.js");
    lab.run(&["--read", &code, "--env", &path], &["/bin/sh", "-c", &script]).prints("7\n50\n");

    let root = lab.unconfined(&["go", "env", "GOROOT"]);
    let script = format!(
        "export GOCACHE=$PWD/cache; {}/bin/go build -o program {code}/main.go && mkdir empty && cd empty && ../program",
        root.trim()
    );
    lab.run(
        &["--read", &code, "--read", root.trim(), "--processes", "256"],
        &["sh", "-c", &script],
    )
    .prints("20\n");
}

#[test]
fn no_signal_makes_a_shell_fail_to_fork() {
    let script = "for i in $(seq 150); do true | true | true | true || exit; done";
    Lab::new().run(&[], &["sh", "-c", script]).prints("");
}
