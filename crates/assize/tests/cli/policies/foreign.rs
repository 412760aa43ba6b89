//! The policies of Phobos and Ares.

use crate::containment::allow_list::{Canary, DIAL};
use crate::host::is_outsider;
use crate::lab::{Lab, ROOMY, c};

#[test]
fn a_phobos_policy_is_enforced_and_what_is_not_is_named() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    for name in ["data/a", "data/private/b", "other"] {
        lab.write(name, name);
    }
    let (root, port, dial) = (lab.path(""), canary.port(), lab.compile("dial", DIAL));
    let policy = format!(
        "stray\n[readonly]\n{root}data  # tests\n{dial}\n/no/such/path\n/proc\n[hide]\n{root}data/private\n[write]\n{root}log\n\
         [network]\ndeny *\nallow 127.0.0.0/104:{port}\nallow *.example.org\n[limits]\ntimeout=1\n[timeout]\n50\n"
    );
    lab.write("p.cfg", policy);
    if is_outsider() {
        // The file that Assize would make would be root's.
        lab.write("log", "");
    }
    let script = format!(
        "cat data/a data/private/b other 2>&-; {dial} 127.0.0.1 {port}; sleep 1.2; echo done >> log"
    );
    let ran = lab.run(&["--policy", "p.cfg"], &["sh", "-c", &script]);
    ran.prints("data/a127.0.0.1 ");
    assert_eq!(lab.read("log"), "done\n");
    for words in ["p.cfg:1: \"stray\"", "p.cfg:6: /proc", "p.cfg:8:", "p.cfg:14: *.example.org"] {
        assert!(ran.stderr.contains(words), "{words}: {}", ran.stderr);
    }
    assert_eq!(ran.stderr.matches("warning:").count(), 4);

    lab.write("p.cfg", "[limits]\r\ntimeout = 1\r\n");
    let ran = lab.run(&["--policy", "p.cfg"], &["sleep", "60"]);
    assert!(ran.ends("wall_limit", 124).stderr.contains("both dialects"));
}

#[test]
fn the_new_phobos_dialect_is_refused_by_name() {
    let lab = Lab::new();
    for (text, words) in [
        ("[read]\n/usr\n[execute]\n/usr", ["p.cfg:3", "new dialect"]),
        ("[limits]\nmem_mb=512", ["p.cfg:2", "new dialect"]),
        ("[limits]\ntimeout=2.500", ["p.cfg:2", "new dialect"]),
        ("[readonyl]", ["p.cfg:1", "no section"]),
        ("[network]\nallow db:http", ["p.cfg:2", "http"]),
        ("", ["p.cfg", "no section"]),
    ] {
        lab.write("p.cfg", text);
        lab.run(&["--policy", "p.cfg"], &["echo", "ran"]).is_not_run(&words);
    }
}

fn ares(files: &[(&str, [bool; 2])], port: &str, send: bool, timeouts: &str) -> String {
    let entry = |(path, [read, write]): &(&str, [bool; 2])| {
        format!(
            "{{onThisPathAndAllPathsBelow: '{path}', readAllFiles: {read}, overwriteAllFiles: {write}, \
             createAllFiles: {write}, executeAllFiles: false, deleteAllFiles: {write}}}"
        )
    };
    let files = files.iter().map(entry).collect::<Vec<_>>().join(", ");
    format!(
        "thisPolicyFileCompliesToThePolicyVersion: 1
regardingTheSupervisedCode:
  theFollowingProgrammingLanguageConfigurationIsUsed: JAVA_USING_GRADLE_ARCHUNIT_AND_ASPECTJ
  theFollowingClassesAreTestClasses: []
  theFollowingResourceAccessesArePermitted:
    regardingFileSystemInteractions: [{files}]
    regardingNetworkConnections:
      - {{onTheHost: localhost, onThePort: {port}, openConnections: true, sendData: {send}, receiveData: true}}
    regardingCommandExecutions: [ls]
    regardingThreadCreations: []
    regardingPackageImports: [{{importTheFollowingPackage: java.util}}]
    regardingTimeouts: [{timeouts}]
"
    )
}

#[test]
fn an_ares_policy_is_enforced_and_what_is_not_is_named() {
    let (lab, canary) = (Lab::new(), Canary::at("127.0.0.1"));
    for name in ["data/a", "out/b", "closed/c"] {
        lab.write(name, name);
    }
    let (port, dial) = (canary.port(), lab.compile("dial", DIAL));
    let files = [
        ("data", [true, false]),
        ("${PROJECT_ROOT}/out", [true, true]),
        ("closed", [false, false]),
    ];
    let script =
        format!("cat data/a closed/c 2>&-; rm -f data/a out/b 2>&-; {dial} localhost {port}");
    let run = |policy: String, script: &str| {
        lab.run(
            &["--policy", &lab.write("test/p.yaml", policy), "--read", &dial],
            &["sh", "-c", script],
        )
    };
    let ran = run(ares(&files, &port, true, ""), &script);
    ran.prints("data/alocalhost ");
    assert!(lab.read("data/a") == "data/a" && !std::fs::exists(lab.path("out/b")).unwrap());
    assert!(
        ran.stderr.contains("executeAllFiles") && ran.stderr.contains("regardingPackageImports"),
        "{ran:?}"
    );

    let ran = run(ares(&[], &port, false, ""), &script);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("is not allowed"), "{ran:?}");
    run(ares(&[], &port, true, "{timeout: 99000}, {timeout: 300}"), "sleep 60")
        .ends("wall_limit", 124);

    let good = ares(&files, &port, true, "");
    for (from, to, word) in [
        ("Version: 1", "Version: 2", "version 2"),
        ("sendData", "sendDate", "sendDate"),
        ("    regardingThreadCreations: []\n", "", "regardingThreadCreations"),
        ("'data'", "'../data'", "../data"),
        ("thisPolicy", "aPolicy", "no Ares 2 policy"),
    ] {
        run(good.replace(from, to), "echo ran").is_not_run(&["p.yaml", word]);
    }
}

#[test]
fn a_problem_can_bring_its_policy_in_either_format() {
    let (lab, canary) = (Lab::with_problem(ROOMY), Canary::at("127.0.0.1"));
    let port = canary.port();
    lab.write("problem/data/secret/1.yaml", format!("args: [localhost, '{port}']"));
    lab.test("secret/1", "", "localhost");
    lab.write("Base.cfg", "[network]\nallow localhost");
    lab.write("problem/policies/p.cfg", format!("[network]\nallow localhost:{port}"));
    lab.write("problem/policies/p.yaml", ares(&[("fixtures", [true, false])], &port, true, ""));
    for file in ["p.cfg", "p.yaml"] {
        lab.write("problem/assize.toml", format!("[policy]\nfile = 'policies/{file}'"));
        lab.judge("a.c", c(DIAL), &[]).is_refused(&["localhost"]);
        let ran = lab.judge("a.c", c(DIAL), &["--policy", "Base.cfg"]);
        ran.gets("AC");
        assert_eq!(ran.stderr.contains("fixtures grants nothing"), file == "p.yaml");
    }
    for name in ["gone.cfg", "../Base.cfg", &lab.path("Base.cfg")] {
        lab.write("problem/assize.toml", format!("[policy]\nfile = '{name}'"));
        lab.judge_c("").is_refused(&["assize.toml", name]);
    }
}
