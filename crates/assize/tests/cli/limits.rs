//! Each limit holds, however a program tries to get around it, and no sooner than it should.

use crate::host::{has_cgroup, has_namespaces};
use crate::lab::{Lab, MIB};

/// Each takes about 200 MiB, and keeps it for a moment.
const HOARDS: &[(&str, &str)] = &[
    ("heap", "touch(malloc(200 << 20), 200);"),
    ("scratch", r#"static char b[1 << 20]; int f = creat("file", 0600); for (int i = 0; i < 200; i++) write(f, b, sizeof b); unlink("file");"#),
    (
        "scratch files with no name",
        r#"static char b[1 << 20]; for (int i = 0; i < 200; i++) { int f = creat("file", 0600); unlink("file"); write(f, b, sizeof b); }"#,
    ),
    (
        "scratch files that one thread holds",
        r#"static char b[1 << 20]; void *fill(void *x) { syscall(SYS_close_range, ~0U, ~0U, 2);
            for (int i = 0; i < 200; i++) { int f = creat("file", 0600); unlink("file"); write(f, b, sizeof b); } sleep(1); return x; }
        pthread_t t; pthread_create(&t, 0, fill, 0); pthread_join(t, 0);"#,
    ),
    ( "scratch files in a closed folder",
        r#"static char b[1 << 20]; mkdir("d", 0300); int f = creat("d/file", 0); for (int i = 0; i < 200; i++) write(f, b, sizeof b); close(f);"#,
    ),
    ("shared mappings",
        "for (int i = 0; i < 200; i++) { char *p = mmap(0, 1 << 20, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0); touch(p, 1); munmap(p + 4096, (1 << 20) - 4096); }",
    ),
    ("children", "for (int i = 0; i < 10; i++) if (!fork()) { touch(malloc(20 << 20), 20); _exit(sleep(2)); } while (wait(0) > 0) {}"),
    (
        "socket buffers",
        "static char b[1 << 16]; for (int i = 0, p[2]; i < 450 && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, p); i++)
            for (int end = 0; end < 2; end++) for (int n = 0; n < 4; n++) write(p[end], b, sizeof b);",
    ),
];

#[test]
fn memory_is_limited_wherever_it_is_kept() {
    let lab = Lab::new();
    for (place, code) in HOARDS {
        println!("{place}");
        let program = lab.compile("hoard", &format!("{code} sleep(1);"));
        lab.run(&["--memory", "64M"], &[&program]).ends("memory_limit", 137);
        let ran = lab.run(&["--memory", "400M"], &[&program]);
        assert!(
            ran.ends("exited", 0).json["memory_bytes"].as_u64().unwrap() > 150 * MIB,
            "{ran:?}"
        );
    }
}

#[test]
fn memory_is_limited_after_the_main_thread_has_gone() {
    let lab = Lab::new();
    let code =
        "void *work(void *x) { usleep(50000); touch(malloc(200 << 20), 200); sleep(60); return x; }
        int main() { pthread_t t; pthread_create(&t, 0, work, 0); pthread_exit(0); }";
    let ran = lab.run(&["--memory", "64M"], &[&lab.compile("headless", code)]);
    assert_eq!(ran.ends("memory_limit", 137).json["signal"], 9);
}

#[test]
fn memfds_pipes_and_the_zero_device_hold_no_more_than_the_limit() {
    let lab = Lab::new();
    for fill in [
        r#"int f = memfd_create("m", 0); while (held < MOST && write(f, b, sizeof b) > 0) held += sizeof b;"#,
        "for (int p[2]; held < MOST && !pipe2(p, O_NONBLOCK); close(p[1])) {
            fcntl(p[1], F_SETPIPE_SZ, 1 << 20); for (int n; (n = write(p[1], b, sizeof b)) > 0;) held += n; }",
        r#"for (char *p; held < MOST && (p = mmap(0, 1 << 20, 3, MAP_SHARED, open("/dev/zero", O_RDWR), 0)) != MAP_FAILED; held += 1 << 20)
            { touch(p, 1); madvise(p, 1 << 20, MADV_DONTNEED); }"#,
    ] {
        let code = format!("static char b[4096]; long held = 0, MOST = 24 << 20; {fill} if (held >= MOST) {{ sleep(1); puts(\"full\"); }}");
        let program = lab.compile("fill", &code);
        let ran = lab.run(&["--memory", "8M"], &[&program]);
        // Without a cgroup, some of these are denied instead of being counted.
        assert!(ran.stdout.is_empty() && [0, 137].contains(&ran.status), "{ran:?}");
        assert_eq!(lab.unconfined(&[&program]), "full\n");
    }
}

#[test]
fn a_scratch_file_that_is_only_mapped_still_counts() {
    let lab = Lab::new();
    let code = r#"static char b[1 << 20];
        for (int i = 0; i < 100; i++) { int f = open("file", O_CREAT | O_RDWR, 0600); write(f, b, sizeof b);
            if (argc > 1) mmap(0, 4096, PROT_READ, MAP_PRIVATE, f, 0); unlink("file"); close(f); } sleep(1);"#;
    let program = lab.compile("mapped", code);
    lab.run(&["--memory", "64M"], &[&program, "keep"]).ends("memory_limit", 137);
    lab.run(&["--memory", "64M"], &[&program]).ends("exited", 0);
}

#[test]
fn memory_that_forks_share_counts_once() {
    let lab = Lab::new();
    let code = "touch(malloc(40 << 20), 40); for (int i = 0; i < 5; i++) if (!fork()) _exit(sleep(1)); while (wait(0) > 0) {}";
    lab.run(&["--memory", "64M"], &[&lab.compile("share", code)]).ends("exited", 0);
}

#[test]
fn reported_memory_is_what_was_touched() {
    let lab = Lab::new();
    let ran = lab.run(&[], &[&lab.compile("touch", "touch(malloc(500 << 20), 100);")]);
    let memory = ran.ends("exited", 0).json["memory_bytes"].as_u64().unwrap();
    // Huge pages round it up. The benchmark measures how true it is.
    assert!((98 * MIB..116 * MIB).contains(&memory), "{memory}");
}

#[test]
fn cpu_time_counts_every_thread_and_process() {
    let lab = Lab::new();
    let work = "void *work(void *x) { struct timespec t; do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); while (t.tv_nsec < 200000000); return x; }";
    for spread in [
        "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0);",
        "if (!fork()) { work(0); _exit(0); } wait(0);",
        "signal(SIGCHLD, SIG_IGN); if (!fork()) { work(0); _exit(0); } wait(0);",
    ] {
        let program = lab.compile(
            "spread",
            &format!("{work} int main() {{ for (int i = 0; i < 4; i++) {{ {spread} }} }}"),
        );
        lab.run(&["--time", "0.4", "--wall", "50"], &[&program]).ends("time_limit", 124);
        lab.run(&["--time", "2", "--wall", "50"], &[&program]).ends("exited", 0);
    }
}

#[test]
fn brief_children_that_nobody_waits_for_count_unless_they_can_only_be_sampled() {
    let lab = Lab::new();
    let code = "signal(SIGCHLD, SIG_IGN); for (int i = 0; i < 200; i++) { if (!fork()) { while (clock() < 4000) {} _exit(0); } wait(0); }";
    let ran = lab.run(&["--time", "0.4", "--wall", "50"], &[&lab.compile("brief", code)]);
    if has_namespaces() && !has_cgroup() {
        assert_eq!(ran.json["enforced"]["cpu_time"], "sampling");
    } else {
        ran.ends("time_limit", 124);
    }
}

#[test]
fn the_stack_can_be_limited_below_the_memory() {
    let lab = Lab::new();
    let program = lab.compile("deep", "char frame[20 << 20]; touch(frame, 20);");
    lab.run(&["--stack", "8M"], &[&program]).ends("signaled", 139);
    lab.run(&[], &[&program]).ends("exited", 0);
}

#[test]
fn output_stops_at_exactly_the_limit() {
    let lab = Lab::new();
    let script = ["sh", "-c", "printf 12345; printf 67890 >&2"];
    lab.run(&["--output-limit", "10"], &script).prints("12345");
    lab.run(&["--output-limit", "9"], &script).ends("output_limit", 137);
    let ran = lab.run(&["--output-limit", "1M"], &["head", "-c", "100000000", "/dev/zero"]);
    assert_eq!(ran.ends("output_limit", 137).stdout.len() as u64, MIB);
}

#[test]
fn scratch_space_and_file_sizes_are_limited() {
    let lab = Lab::new();
    let two_files = [
        "sh",
        "-c",
        "head -c 700000 /dev/zero > a && head -c 700000 /dev/zero > ${TMPDIR:-/dev/shm}/b",
    ];
    let ran = lab.run(&["--scratch", "1M"], &two_files);
    if has_namespaces() {
        assert!(ran.ends("exited", 1).stderr.contains("No space left"), "{ran:?}");
    } else {
        assert!(ran.ends("output_limit", 137).stderr.contains("scratch"), "{ran:?}");
    }
    lab.run(&["--scratch", "2M"], &two_files).ends("exited", 0);

    let one_file = ["dd", "if=/dev/zero", "of=big", "bs=1M", "count=3"];
    lab.run(&["--scratch", "1M", "--write", "."], &one_file).ends("output_limit", 137);
    assert_eq!(lab.read("big").len() as u64, MIB);
}
