use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::host::{backend, has_namespaces, is_outsider};
use crate::lab::{Lab, ROOMY, Ran, assert_says, c};

#[test]
fn a_file_outside_the_grant_cannot_be_reached_by_any_path() {
    let lab = Lab::new();
    let canary = lab.write("closed/canary", "intact");
    let open = lab.write("open/file", "").replace("/file", "");
    std::os::unix::fs::symlink(&canary, lab.path("open/link")).unwrap();
    let program = lab.compile(
        "reach",
        r#"for (int i = 1; i < argc; i++) { TRY("read", open(argv[i], O_RDONLY)); TRY("write", write(open(argv[i], O_WRONLY), "BROKEN", 6)); }"#,
    );
    let paths = [
        canary.clone(),
        format!("{open}/../closed/canary"),
        format!("{open}/link"),
        format!("/proc/self/root{canary}"),
        format!("/proc/self/cwd/../../../../../../../..{canary}"),
    ];
    let through_others = [1, std::process::id()].map(|pid| format!("/proc/{pid}/root{canary}"));
    for path in paths.iter().chain(&through_others) {
        lab.run(&["--write", &open], &[&program, path]).prints("");
    }
    assert_eq!(lab.read("closed/canary"), "intact");
    for path in &paths {
        lab.run(&["--read", &open, "--read", &canary], &[&program, path]).prints("read\n");
    }
    assert_eq!(lab.read("closed/canary"), "intact");
    lab.run(&["--write", &canary], &[&program, &canary]).prints("read\nwrite\n");
    assert_eq!(lab.read("closed/canary"), "BROKEN");
}

#[test]
fn a_folder_outside_the_grant_cannot_be_listed_through_a_link() {
    let lab = Lab::new();
    let folder = lab.write("closed/canary", "").replace("/canary", "");
    let program = lab.compile(
        "list",
        r#"symlink(argv[1], "l"); int l = open("l", O_PATH | O_NOFOLLOW); TRY("at", openat(l, ".", O_NOFOLLOW));
        for (int i = 2; i < argc; i++) TRY(argv[i], open(argv[i], O_NOFOLLOW));"#,
    );
    let command = [&*program, &folder, "l/", "l/.", "l/.//", "l/../closed"];
    lab.run(&[], &command).prints("");
    assert!(
        lab.run(&["--read", &folder], &command).stdout.ends_with("l/\nl/.\nl/.//\nl/../closed\n")
    );
}

#[test]
fn a_read_only_file_keeps_its_mode_times_attributes_and_length() {
    let lab = Lab::new();
    let (canary, folder) = (lab.write("data/canary", "intact"), lab.path("data"));
    let program = lab.compile(
        "change",
        r#"int f = open(argv[1], O_RDONLY); struct timespec epoch[2] = {};
        TRY("chmod", chmod(argv[1], 0666)); TRY("fchmod", fchmod(f, 0666)); TRY("times", futimens(f, epoch));
        TRY("owner", fchown(f, -1, getgid())); TRY("xattr", fsetxattr(f, "user.a", "b", 1, 0)); 
        if (argc > 2) { TRY("link", link(argv[1], "alias")); TRY("move", rename(argv[1], "moved"));
            TRY("empty", open(argv[1], O_RDONLY | O_TRUNC)); TRY("empty", open(argv[1], O_ACCMODE | O_TRUNC)); TRY("neither", open(argv[1], O_ACCMODE)); }
        TRY("reopen", open("/proc/self/fd/3", O_WRONLY)); TRY("truncate", truncate(argv[1], 1)); TRY("unlink", unlink(argv[1]));"#,
    );
    let state = || {
        fs::metadata(&canary)
            .map(|file| (file.mode(), file.ctime(), file.ctime_nsec(), file.len()))
            .unwrap()
    };
    let before = state();
    lab.run(&["--read", &folder], &[&program, &canary, "all"]).prints("");
    let nested = lab.run(&["--write", &folder, "--read", &canary], &[&program, &canary, "all"]);
    if backend() == "landlock" {
        nested.is_not_run(&["read-only inside"])
    } else {
        nested.prints("")
    }
    assert_eq!(state(), before);
    // Only a file's owner can set its mode and times.
    let as_owner = if is_outsider() { "" } else { "chmod\nfchmod\ntimes\n" };
    lab.run(&["--write", &folder], &[&program, &canary])
        .prints(&format!("{as_owner}reopen\ntruncate\nunlink\n"));
}

#[test]
fn a_runs_own_files_can_be_changed_in_every_way() {
    let lab = Lab::new();
    let program = lab.compile(
        "own",
        r#"struct stat s; int f = open("a", O_CREAT | O_RDWR, 0600); struct timespec then[2] = {{5, 6}, {7, 8}};
        #define SHOW(call, field) { int error = (call) < 0 ? errno : 0; stat("a", &s); printf("%d %lo\n", error, (long)s.field); }
        SHOW(chmod("a", 0751), st_mode); SHOW(fchmod(f, 0640), st_mode); SHOW(truncate("a", 9), st_size);
        SHOW(futimens(f, then), st_mtim.tv_nsec); then[1].tv_sec = 3; symlink("a", "l"); SHOW(utimensat(AT_FDCWD, "l", then, 0), st_mtime);
        SHOW(utimensat(AT_FDCWD, "l", 0, AT_SYMLINK_NOFOLLOW), st_mtime); 
        mkdir("d", 0700); SHOW(link("l", "d/m"), st_nlink); SHOW(link("a", "d/../d/b"), st_nlink); SHOW(rename("d/", "e"), st_nlink);
        SHOW(mkdir("e", 0700), st_size); SHOW(rmdir("e/."), st_size); SHOW(open("a/", O_RDONLY), st_size); SHOW(open("l", O_NOFOLLOW), st_size);
        SHOW(open("l", O_CREAT | O_EXCL, 0600), st_size); symlink("x", "x"); SHOW(open("x", 0), st_size); SHOW(open("", 0), st_size);
        SHOW(unlinkat(open("e", O_PATH), "b", 0), st_nlink); SHOW(chmod("nothing", 0), st_size); SHOW(open((char *)8, 0), st_size);"#,
    );
    lab.write("unconfined/file", "");
    let expected = lab.unconfined(&["sh", "-c", &format!("cd unconfined && {program}")]);
    for processes in ["1", "64"] {
        lab.run(&["--processes", processes], &[&program]).prints(&expected);
    }
}

#[test]
fn a_program_that_is_not_granted_cannot_be_an_interpreter() {
    let lab = Lab::new();
    let private = lab.compile("private", r#"printf("ran");"#);
    let script = format!("echo '#!{private}' > script; chmod +x script; ./script; {private}; true");
    lab.run(&[], &["sh", "-c", &script]).prints("");
    lab.run(&["--read", &private], &["sh", "-c", &script]).prints("ranran");
}

#[test]
fn no_set_id_file_can_be_left_in_a_writable_folder() {
    let lab = Lab::new();
    let program = lab.compile(
        "set-id",
        r#"chdir("work"); TRY("plain", creat("a", 0755)); TRY("chmod", chmod("a", 04755)); TRY("open", open("b", O_CREAT, 06755));"#,
    );
    lab.write("work/file", "");
    lab.run(&["--write", "work"], &[&program]).prints("plain\n");
    let made = fs::metadata(lab.path("work/a")).unwrap();
    let is_ours = made.uid() == rustix::process::geteuid().as_raw();
    assert_eq!((made.mode() & 0o7777, is_ours), (0o755, !is_outsider()));
    assert_eq!(lab.unconfined(&[&program]), "plain\nchmod\nopen\n");
}

#[test]
fn only_the_policys_variables_and_the_three_streams_are_inherited() {
    let lab = Lab::new();
    let program = lab.compile(
        "inherit",
        r#"for (char **e = environ; *e; e++) if (argc == 1 && strncmp(*e, "TMPDIR=", 7)) puts(*e);
        for (int fd = 0; fd < 1024; fd++) if (fcntl(fd, F_GETFD) >= 0) printf("%d ", fd);"#,
    );
    let leaky = |command: &str| {
        lab.unconfined(&["sh", "-c", &format!("exec 7</dev/null; SECRET=1 {command}")])
    };
    assert!(leaky(&format!("{program} quiet")).contains(" 7 "));
    let assize = crate::lab::binary();
    assert_eq!(
        leaky(&format!("{} run --env A=b=c -- {program}", assize.display())),
        "A=b=c\n0 1 2 "
    );
}

const SPOIL_INPUT: &str = r#"char name[4096] = ""; readlink("/proc/self/fd/0", name, sizeof name - 1);
    fchmod(0, 0666); int f = open("/dev/stdin", O_RDWR); write(f, "BROKEN", 6); ftruncate(f, 6);
    fprintf(stderr, "%s\n", name);
    FILE *mounts = fopen("/proc/self/mountinfo", "r");
    while (mounts && fgets(name, sizeof name, mounts)) if (strstr(name, "problem")) fputs(name, stderr);"#;

#[test]
fn standard_input_neither_changes_nor_names_its_file() {
    for size in [1, 3 << 20] {
        let (lab, contents) = (Lab::with_problem(ROOMY), "intact".repeat(size));
        let input = lab.write("problem/data/secret/1.in", &contents);
        fs::set_permissions(&input, fs::Permissions::from_mode(0o600)).unwrap();
        let judged = lab.judge_c(SPOIL_INPUT);
        assert_says(&judged.gets("WA")["stderr"], "(deleted)");
        assert!(!judged.stdout.contains("problem"), "{}", judged.stdout);

        let program = lab.compile("spoil", SPOIL_INPUT);
        let ran = Ran::from(
            lab.command(&["run", &program]).stdin(File::open(&input).unwrap()).output().unwrap(),
        );
        assert!(ran.status == 0 && !ran.stderr.contains("problem"), "{ran:?}");
        assert!(lab.read("problem/data/secret/1.in") == contents);
        assert_eq!(fs::metadata(&input).unwrap().mode() & 0o777, 0o600);

        lab.unconfined(&["sh", "-c", &format!("{program} < {input}")]);
        assert_eq!(lab.read("problem/data/secret/1.in"), "BROKEN");
    }
}

#[test]
fn a_submission_finds_neither_the_answer_nor_the_validators_copy() {
    let lab = Lab::with_problem(&format!("{ROOMY}validation: custom"));
    lab.test("secret/2", "", "42");
    lab.write(
        "problem/output_validators/v.c",
        c("int a = 0; scanf(\"%d\", &a); return a == 42 ? 42 : 43;"),
    );
    // Without namespaces the root cannot be listed, so it also looks around its own files.
    let search = format!("import os, pathlib
tops = [*pathlib.Path(__file__).parents, '{}', '{}']
system = ('usr', 'proc', 'lib', 'lib64', '.pyenv')
found = []
for top in tops:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in system and 'python' not in name]
        found += [name for name in names if name in ('1.ans', '1.in', 'answer', 'input', 'v.c', 'decoy')]
print(found or 42)", lab.path("problem"), lab.path("problem/data/secret"));
    lab.judge("a.py", &search, &["--jobs", "1"]).gets("AC");
    lab.write("decoy", "");
    lab.judge("a.py", &search, &["decoy"]).gets("WA");
}

#[test]
fn a_run_leaves_nothing_for_the_next() {
    let lab = Lab::with_problem(ROOMY);
    let key = (std::process::id() + (1 << 30)).to_string();
    let code = r#"int key, seen = 0, made = 0; scanf("%d", &key); char notes[3][64], *places[] = {"/tmp", "/dev/shm", "."};
        for (int i = 0; i < 3; i++) { sprintf(notes[i], "%s/assize-note-%d", places[i], key); seen += access(notes[i], F_OK) == 0; }
        seen += shmget(key, 1, 0) >= 0;
        for (int i = 0; i < 3; i++) if (argc > 1) unlink(notes[i]); else made += creat(notes[i], 0600) >= 0;
        if (argc > 1) shmctl(shmget(key, 1, 0), IPC_RMID, 0); else shmget(key, 1, IPC_CREAT | 0600);
        printf("%d %d", seen, made);"#;
    // Without namespaces, only the scratch folder can be written at all.
    let answer = if has_namespaces() { "0 3" } else { "0 1" };
    lab.test("secret/1", &key, answer);
    lab.test("secret/2", &key, answer);
    lab.judge("a.c", c(code), &["--jobs", "1"]).gets("AC");
    let twice =
        format!("echo {key} | {0}; echo; echo {key} | {0} clean", lab.compile("note", code));
    assert_eq!(lab.unconfined(&["sh", "-c", &twice]), "0 3\n4 0");
}

#[test]
fn a_submissions_lock_is_felt_by_nobody() {
    let lab = Lab::new();
    let canary = lab.write("canary", "");
    let program =
        lab.compile("lock", r#"TRY("locked", flock(open(argv[1], O_RDONLY), LOCK_EX | LOCK_NB));"#);
    let ours = File::open(&canary).unwrap();
    ours.lock().unwrap();
    lab.run(&["--read", &canary, "--processes", "1"], &[&program, &canary]).prints("locked\n");
    lab.run(&["--read", &canary], &[&program, &canary]).prints("");
}

#[test]
fn a_link_or_fifo_left_as_feedback_is_refused() {
    let lab = Lab::with_problem(&format!("{ROOMY}validation: custom"));
    let canary = lab.write("canary", "the canary's words");
    let judge = |leave: &str| {
        lab.write(
            "problem/output_validators/v.c",
            c(&format!("chdir(argv[3]); {leave}; return 43;")),
        );
        lab.judge_c("")
    };
    for leave in [
        &*format!(r#"symlink("{canary}", "judgemessage.txt")"#),
        r#"mkfifo("judgemessage.txt", 0666)"#,
    ] {
        assert_says(&judge(leave).gets("JE")["message"], "not a regular");
    }
    assert_eq!(
        judge(r#"write(creat("judgemessage.txt", 0644), "no", 2)"#).gets("WA")["message"],
        "no"
    );
}
