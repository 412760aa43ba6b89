//! Assize's own policy files, and the layers that can be switched off.

use crate::containment::allow_list::{Canary, DIAL};
use crate::host::{backend, has_cgroup, has_namespaces, is_outsider};
use crate::lab::Lab;

#[test]
fn a_policy_grants_paths_from_its_own_folder_and_flags_add_to_it() {
    let lab = Lab::new();
    for name in [
        "set/data/a",
        "set/data/secret/key",
        "set/data/secret/open/b",
        "set/out/c",
        "set/names/d",
        "e",
    ] {
        lab.write(name, name);
    }
    let policy = r#"read = ["data", "data/secret/open"]
        write = ["out"]
        list = ["names"]
        hide = ["data/secret"]
        env = { GREETING = "hello", NAME = "file" }"#;
    lab.write("set/policy.toml", policy);
    let script = "cd set; cat data/a data/secret/* data/secret/open/b names/d ../e 2>&-; echo names/* $GREETING $NAME | tee out/c";
    let ran = lab.run(
        &["--policy", "set/policy.toml", "--env", "NAME=flag", "--read", "e"],
        &["sh", "-c", script],
    );
    ran.prints("set/data/aset/data/secret/open/benames/d hello flag\n");
    assert_eq!(lab.read("set/out/c"), "names/d hello flag\n");
    let listed = lab.run(&["--policy", "set/policy.toml"], &["ls", "set/data"]);
    assert_eq!(listed.stdout, if backend() == "landlock" { "" } else { "a\nsecret\n" });
}

#[test]
fn a_policy_sets_limits_and_connections_and_a_flag_overrides_a_limit() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    let policy = format!(
        "[policy]\nwall = 0.2\nprocesses = 1\noutput_limit = '1K'\nconnect = ['127.0.0.1:{}']",
        canary.port()
    );
    lab.write("p.toml", policy);
    let run = |command: &[&str]| lab.run(&["--policy", "p.toml", "--wall", "50"], command);
    lab.run(&["--policy", "p.toml"], &["sleep", "60"]).ends("wall_limit", 124);
    run(&["sleep", "0.4"]).prints("");
    run(&["sh", "-c", "true | true"]).ends("forbidden", 137);
    run(&["head", "-c", "2000", "/dev/zero"]).ends("output_limit", 137);
    run(&[&lab.compile("dial", DIAL), "127.0.0.1", &canary.port()]).prints("127.0.0.1 ");
}

#[test]
fn a_policy_adds_only_system_calls_that_break_no_promise() {
    let lab = Lab::new();
    let code = r#"TRY("own", setpriority(PRIO_PROCESS, 0, 19)); TRY("shm", shmctl(shmget(0, 1, 0600), IPC_RMID, 0));
        if (getppid()) TRY("parent", setpriority(PRIO_PROCESS, getppid(), 19));"#;
    let program = lab.compile("calls", code);
    let with = |calls: &str| {
        lab.run(
            &["--policy", &lab.write("p.toml", format!("system_calls = [{calls}]"))],
            &[&program],
        )
    };
    with("").prints("");
    with("'setpriority'").prints("own\n");
    let shared_memory = with("'shmget', 'shmctl'");
    if has_namespaces() && has_cgroup() {
        shared_memory.prints("shm\n")
    } else {
        shared_memory.is_not_run(&["shmctl", "cgroup"])
    }
    for name in ["ptrace", "io_uring_setup", "openat2", "socket", "nonsense"] {
        with(&format!("'{name}'")).is_not_run(&[name]);
    }
}

#[test]
fn a_missing_or_faulty_policy_runs_nothing() {
    let lab = Lab::new();
    let run = |file| lab.run(&["--policy", file], &["echo", "ran"]);
    run("none.toml").is_not_run(&["none.toml", "no such file"]);
    run("tmp").is_not_run(&["tmp", "folder"]);
    lab.write("p.txt", "");
    run("p.txt").is_not_run(&["p.txt", ".cfg"]);
    for (text, words) in [
        ("\nraed = []", &["p.toml:2", "raed"][..]),
        ("read = '/usr'", &["p.toml:1"]),
        ("read = ['gone']", &["gone does not exist"]),
        ("connect = [\n'db']", &["p.toml:", "HOST:PORT"]),
        ("memory = 256", &["1 MiB"]),
        ("time = 0", &["above zero"]),
        ("unrestricted = ['files']", &["unrestricted"]),
        ("environment = 'numpy'", &["only a problem"]),
    ] {
        lab.write("p.toml", text);
        run("p.toml").is_not_run(words);
    }
    lab.write("p.toml", "\u{feff}# nothing more\r\n");
    run("p.toml").prints("ran\n");
}

#[test]
fn each_layer_switches_off_alone_and_says_so() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    let (file, dial) = (lab.write("file", "file "), lab.compile("dial", DIAL));
    let script =
        format!("cat {file} 2>&-; {dial} 127.0.0.1 {}; sleep 4; echo slept", canary.port());
    std::thread::scope(|scope| {
        for (layer, printed, promise) in [
            ("files", "file ", "files"),
            ("network", "127.0.0.1 ", "network"),
            ("time", "slept\n", "wall_time"),
        ] {
            let (lab, dial, script) = (&lab, &dial, &script);
            scope.spawn(move || {
                let ran = lab.run(
                    &["--unrestricted", layer, "--wall", "3", "--read", dial],
                    &["sh", "-c", script],
                );
                assert!(
                    ran.stdout == printed && ran.json["enforced"][promise] == "nothing",
                    "{ran:?}"
                );
                assert!(
                    ran.stderr.matches("warning:").count() == 1 && ran.stderr.contains(layer),
                    "{ran:?}"
                );
            });
        }
    });
}

#[test]
fn a_grant_that_the_runs_user_cannot_reach_is_refused_with_the_remedy() {
    let lab = Lab::new();
    let file = lab.write("private/file", "contents");
    lab.unconfined(&["chmod", "700", "private"]);
    let ran = lab.run(&["--read", &file], &["cat", &file]);
    if is_outsider() {
        ran.is_not_run(&["never root", "chmod o+x"])
    } else {
        ran.prints("contents")
    }
}
