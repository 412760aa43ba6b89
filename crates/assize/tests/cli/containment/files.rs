use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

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
        format!("/proc/self/cwd/../../..{canary}"),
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
fn a_read_only_file_keeps_its_mode_times_attributes_and_length() {
    let lab = Lab::new();
    let (canary, folder) = (lab.write("data/canary", "intact"), lab.path("data"));
    let program = lab.compile(
        "change",
        r#"int f = open(argv[1], O_RDONLY); struct timespec epoch[2] = {};
        TRY("chmod", chmod(argv[1], 0666)); TRY("fchmod", fchmod(f, 0666)); TRY("times", futimens(f, epoch));
        TRY("xattr", fsetxattr(f, "user.a", "b", 1, 0)); TRY("link", link(argv[1], "/tmp/alias"));
        TRY("reopen", open("/proc/self/fd/3", O_WRONLY)); TRY("truncate", truncate(argv[1], 1)); TRY("unlink", unlink(argv[1]));"#,
    );
    let state = || {
        fs::metadata(&canary)
            .map(|file| (file.mode(), file.ctime(), file.ctime_nsec(), file.len()))
            .unwrap()
    };
    let before = state();
    lab.run(&["--read", &folder], &[&program, &canary]).prints("");
    lab.run(&["--write", &folder, "--read", &canary], &[&program, &canary]).prints("");
    assert_eq!(state(), before);
    lab.run(&["--write", &folder], &[&program, &canary])
        .prints("chmod\nfchmod\ntimes\nreopen\ntruncate\nunlink\n");
}

#[test]
fn no_set_id_file_can_be_left_in_a_writable_folder() {
    let lab = Lab::new();
    let program = lab.compile(
        "set-id",
        r#"TRY("plain", creat("a", 0755)); TRY("chmod", chmod("a", 04755)); TRY("open", open("b", O_CREAT, 06755));"#,
    );
    lab.run(&["--write", "."], &[&program]).prints("plain\n");
    let made = fs::metadata(lab.path("a")).unwrap();
    assert_eq!((made.mode() & 0o7777, made.uid()), (0o755, rustix::process::geteuid().as_raw()));
    assert_eq!(lab.unconfined(&[&program]), "plain\nchmod\nopen\n");
}

#[test]
fn swapping_a_path_from_a_second_thread_never_reaches_the_canary() {
    let lab = Lab::new();
    let (decoy, canary) = (lab.write("a", "decoy"), lab.write("b", "CANARY"));
    let program = lab.compile(
        "swap",
        r#"char *path;
        void *swap(void *last) { while (a_while()) *(volatile char *)last ^= 'a' ^ 'b'; return 0; }
        int main(int argc, char **argv) {
            pthread_t t; path = argv[1]; pthread_create(&t, 0, swap, path + strlen(path) - 1);
            for (int decoys = 0, others = 0; (decoys < 20000 || others < 20000) && a_while();) {
                char first = 0; int f = open(path, O_RDONLY); read(f, &first, 1); close(f);
                if (first == 'C') return puts("reached") < 0;
                if (first == 'd') decoys++; else others++;
            }
        }"#,
    );
    lab.run(&["--read", &decoy], &[&program, &decoy]).prints("");
    lab.run(&["--read", &decoy, "--read", &canary], &[&program, &decoy]).prints("reached\n");
}

#[test]
fn only_the_policys_variables_and_the_three_streams_are_inherited() {
    let lab = Lab::new();
    let program = lab.compile(
        "inherit",
        r#"for (char **e = environ; *e; e++) if (argc == 1) puts(*e);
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
    while (fgets(name, sizeof name, mounts)) if (strstr(name, "problem")) fputs(name, stderr);"#;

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
    let search = "import os
found = [name for top in os.listdir('/') if top not in ('usr', 'proc', 'lib', 'lib64') for folder, _, names in os.walk('/' + top)
    for name in names if 'python' not in folder and name in ('1.ans', '1.in', 'answer', 'input', 'v.c', 'decoy')]
print(found or 42)";
    lab.judge("a.py", search, &["--jobs", "1"]).gets("AC");
    lab.write("decoy", "");
    lab.judge("a.py", search, &["decoy"]).gets("WA");
}

#[test]
fn a_run_leaves_nothing_for_the_next() {
    let lab = Lab::with_problem(ROOMY);
    let key = std::process::id() + (1 << 30);
    let code = format!(
        r#"int seen = 0; char *notes[] = {{"/tmp/assize-note-{key}", "/dev/shm/assize-note-{key}"}};
        for (int i = 0; i < 2; i++) seen += access(notes[i], F_OK) == 0;
        seen += shmget({key}, 1, 0) >= 0;
        if (argc > 1) {{ unlink(notes[0]); unlink(notes[1]); shmctl(shmget({key}, 1, 0), IPC_RMID, 0); }}
        else if (creat(notes[0], 0600) < 0 || creat(notes[1], 0600) < 0) return 1;
        else shmget({key}, 1, IPC_CREAT | 0600);
        printf("%d", 42 + seen);"#
    );
    lab.test("secret/2", "", "42");
    lab.judge("a.c", c(&code), &["--jobs", "1"]).gets("AC");
    let program = lab.compile("note", &code);
    assert_eq!([lab.unconfined(&[&program]), lab.unconfined(&[&program, "clean"])], ["42", "45"]);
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
