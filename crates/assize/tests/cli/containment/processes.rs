use std::process::{Command, Stdio};
use std::thread;

use crate::host::{has_namespaces, is_filtered};
use crate::lab::{Lab, eventually};

#[test]
fn a_run_is_never_root_and_has_no_capability() {
    let script =
        "id -u; id -G; exec grep -E '^(CapEff|CapPrm|NoNewPrivs|Seccomp):' /proc/self/status";
    let ran = Lab::new().run(&[], &["sh", "-c", script]);
    let lines: Vec<_> = ran.ends("exited", 0).stdout.lines().collect();
    assert!(lines[..2].iter().flat_map(|ids| ids.split(' ')).all(|id| id != "0"), "{lines:?}");
    let none = "\t0000000000000000";
    assert_eq!(
        lines[2..],
        [&*format!("CapPrm:{none}"), &format!("CapEff:{none}"), "NoNewPrivs:\t1", "Seccomp:\t2"]
    );
}

#[test]
fn other_programs_start_only_where_processes_are_allowed() {
    let lab = Lab::new();
    for (code, call) in [
        (r#"system("echo shell");"#, "clone"),
        (r#"execl("/bin/echo", "echo", "shell", NULL);"#, "execve"),
    ] {
        let program = lab.compile("start", code);
        let ran = lab.run(&["--processes", "1"], &[&program]);
        assert_eq!(
            (&ran.ends("forbidden", 137).json["system_call"], &*ran.stdout),
            (&call.into(), "")
        );
        lab.run(&[], &[&program]).prints("shell\n");
    }
}

#[test]
fn forks_and_threads_are_held_at_the_limit() {
    let lab = Lab::new();
    let forks = r#"int n = 1, p; while (n < 40 && (p = fork()) >= 0) { if (!p) _exit(sleep(60)); n++; } printf("%d", n);"#;
    let threads = r#"void *nap(void *x) { sleep(60); return x; }
        int main() { int n = 1; pthread_t t; while (n < 40 && !pthread_create(&t, 0, nap, 0)) n++; printf("%d", n); }"#;
    for code in [forks, threads] {
        let program = lab.compile("many", code);
        lab.run(&["--processes", "8"], &[&program]).prints("8");
        lab.run(&["--processes", "50"], &[&program]).prints("40");
    }
}

#[test]
fn a_fork_bomb_ends_at_its_deadline_and_its_neighbour_keeps_its_verdict() {
    let lab = Lab::with_problem("limits: {time_limit: 0.5}");
    // At most 64 processes, even with no limit.
    let bomb = lab.compile(
        "bomb",
        "a_while(); for (int forks = 0; a_while();) if (forks < 6 && fork() >= 0) forks++;",
    );
    thread::scope(|scope| {
        let ran = scope
            .spawn(|| lab.run(&["--processes", "32", "--time", "999", "--wall", "3"], &[&bomb]));
        eventually(|| lab.processes().len() > 16 || ran.is_finished());
        lab.judge_c(r#"while (clock() < CLOCKS_PER_SEC / 4) {} puts("42");"#).gets("AC");
        let ran = ran.join().unwrap();
        // Left alone, it would take a minute.
        assert!(ran.ends("wall_limit", 124).json["wall_seconds"].as_f64().unwrap() < 10.0);
    });
    assert_eq!(lab.processes(), []);
}

#[test]
fn a_daemon_does_not_outlive_the_run() {
    let lab = Lab::new();
    let daemon = lab.compile(
        "daemon",
        r#"int p[2]; pipe(p); if (!fork()) { setsid(); if (!fork()) { write(p[1], "x", 1); sleep(60); } _exit(0); }
        TRY("started", read(p[0], p, 1));"#,
    );
    lab.run(&[], &[&daemon]).prints("started\n");
    assert_eq!(lab.processes(), []);
}

#[test]
fn neither_the_supervisor_nor_another_process_can_be_touched() {
    let lab = Lab::new();
    let program = lab.compile(
        "meddle",
        r#"int pid = atoi(argv[1]); char path[64]; struct rlimit few = {9, 9}; cpu_set_t cpus; sched_getaffinity(0, sizeof cpus, &cpus);
        sprintf(path, "/proc/%d/environ", pid); TRY("read", open(path, O_RDONLY));
        TRY("limit", prlimit(pid, RLIMIT_NOFILE, &few, 0)); TRY("priority", setpriority(PRIO_PROCESS, pid, 19));
        TRY("affinity", sched_setaffinity(pid, sizeof cpus, &cpus));
        if (pid > 1) TRY("signal", kill(pid, SIGCONT));"#,
    );
    let mut canary = Command::new("sleep").arg("60").stdout(Stdio::null()).spawn().unwrap();
    let pid = canary.id().to_string();
    let (inside, outside) = (lab.run(&[], &[&program, &pid]), lab.unconfined(&[&program, &pid]));
    canary.kill().and_then(|()| canary.wait()).unwrap();
    inside.prints("");
    assert_eq!(outside, "read\nlimit\npriority\naffinity\nsignal\n");

    let script = r#"exec "$0" $PPID"#;
    if !has_namespaces() {
        // Its parent is its launcher.
        lab.run(&["--read", &program], &["sh", "-c", script, &program]).prints("");
    } else {
        // PID 1 is aimed at only once the sandbox has shown that it is the run's own.
        lab.run(&[], &["sh", "-c", "echo $$ $PPID /proc/[0-9]*"]).prints("2 0 /proc/2\n");
        lab.run(&[], &[&program, "1"]).prints("");
        lab.run(&[], &["sh", "-c", "[ $$ = 2 ] && kill -KILL 1 2>&-; sleep 0.1; echo alive"])
            .prints("alive\n");
    }
    let own_group = lab.compile("group", "if (getpgrp() == getpid()) kill(0, SIGTERM);");
    lab.run(&[], &[&own_group]).ends("signaled", 143);
}

#[test]
fn another_run_cannot_be_touched_and_a_runs_own_children_can() {
    let lab = Lab::new();
    let (sleeper, program) = (lab.compile("sleeper", "sleep(60);"), lab.compile(
        "signal",
        r#"int pid = argc > 1 ? atoi(argv[1]) : fork(); if (!pid) _exit(sleep(60));
        TRY("kill", kill(pid, SIGCONT)); TRY("tkill", syscall(SYS_tkill, pid, SIGCONT));
        TRY("tgkill", syscall(SYS_tgkill, pid, pid, SIGCONT)); TRY("queue", sigqueue(pid, SIGCONT, (union sigval){0}));
        if (argc > 1) { TRY("group", kill(-pid, SIGCONT)); TRY("owner", fcntl(1, F_SETOWN, pid)); TRY("join", setpgid(0, pid)); }"#,
    ));
    let mut neighbour = lab.command(&["run", &sleeper]).spawn().unwrap();
    let find = || lab.processes().into_iter().find(|(_, line)| line.starts_with(&sleeper));
    eventually(|| find().is_some());
    let ran = lab.run(&[], &[&program, &find().unwrap().0.to_string()]);
    neighbour.kill().and_then(|()| neighbour.wait()).unwrap();
    ran.prints("");
    lab.run(&[], &[&program]).prints("kill\ntkill\ntgkill\nqueue\n");
}

#[test]
fn tasks_that_start_all_at_once_are_held_at_the_limit_too() {
    let lab = Lab::new();
    // At most 64 processes, even with no limit. Each reports once it has stopped forking.
    let code = r#"int p[2], n = 0, first = getpid(); char c; pipe(p); for (int i = 0; i < 6; i++) fork();
        write(p[1], "x", 1); close(p[1]); if (getpid() != first) _exit(sleep(60));
        while (read(p[0], &c, 1) > 0) n++; printf("%d", n);"#;
    let program = lab.compile("burst", code);
    let count: u32 =
        lab.run(&["--processes", "20"], &[&program]).ends("exited", 0).stdout.parse().unwrap();
    assert!((10..=20).contains(&count), "{count}");
    lab.run(&["--processes", "99"], &[&program]).prints("64");
}

#[test]
fn ignoring_signals_or_stopping_does_not_put_off_the_deadline() {
    let lab = Lab::new();
    let deaf = lab
        .compile("deaf", "for (int s = 1; s < 65; s++) signal(s, SIG_IGN); while (a_while()) {}");
    lab.run(&["--time", "0.2", "--wall", "50"], &[&deaf]).ends("time_limit", 124);
    let stopped = lab.compile(
        "stopped",
        "timer_t t; timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGKILL}, &t);
        timer_settime(t, 0, &(struct itimerspec){.it_value = {60}}, 0); raise(SIGSTOP);",
    );
    lab.run(&["--wall", "0.3"], &[&stopped]).ends("wall_limit", 124);
}

#[test]
fn a_stopped_child_stays_stopped_until_it_is_continued() {
    let lab = Lab::new();
    let code = r#"int status, pid = fork(); if (!pid) { raise(SIGSTOP); _exit(write(1, "2", 1)); }
        waitpid(pid, &status, WUNTRACED); usleep(100000); write(1, "1", WIFSTOPPED(status)); kill(pid, SIGCONT); wait(0);"#;
    lab.run(&[], &[&lab.compile("stop", code)]).prints("12");
}

#[test]
fn timeout_ends_its_command_and_not_the_run() {
    Lab::new().run(&[], &["sh", "-c", "timeout 0.1 sleep 60; echo $?"]).prints("124\n");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_register_that_cannot_be_written_back_is_the_programs_own_fault() {
    let lab = Lab::new();
    let program = lab.compile(
        "segment",
        r#"asm volatile("mov %0, %%es" :: "r"(0x28)); access("/", F_OK); chmod("/nowhere", 0);"#,
    );
    let ran = lab.run(&[], &[&program]);
    assert!(ran.json["status"] == "exited" || ran.json["signal"] == 9, "{ran:?}");
}

#[test]
fn a_forbidden_call_ends_the_run_and_is_named() {
    let lab = Lab::new();
    // Each is harmless if it is made: its arguments are invalid, or it affects only the caller.
    for (name, call) in [
        ("unshare", "unshare(CLONE_NEWUSER)"),
        ("clone", "syscall(SYS_clone, CLONE_NEWUSER | CLONE_FS, 0, 0, 0, 0)"),
        ("ptrace", "ptrace(PTRACE_PEEKDATA, getpid(), 0, 0)"),
        ("process_vm_readv", "syscall(SYS_process_vm_readv, getpid(), 0, 0, 0, 0, 0)"),
        ("mount", "syscall(SYS_mount, 0, 0, 0, 0, 0)"),
        ("add_key", "syscall(SYS_add_key, 0, 0, 0, 0, 0)"),
    ] {
        let program = lab.compile("call", &format!(r#"printf({call} < 0 ? "refused" : "made");"#));
        let ran = lab.run(&[], &[&program]);
        if is_filtered() && ran.stdout == "refused" {
            assert_eq!(lab.unconfined(&[&program]), "refused");
            continue;
        }
        assert_eq!(
            (&ran.ends("forbidden", 137).json["system_call"], &*ran.stdout),
            (&name.into(), "")
        );
        assert!(ran.stderr.contains(name));
        assert_ne!(lab.unconfined(&[&program]), "");
    }
}

#[test]
fn calls_that_runtimes_probe_for_seem_not_to_exist() {
    let lab = Lab::new();
    let code = r#"long calls[] = {SYS_io_uring_setup, SYS_clone3, 1999};
        for (int i = 0; i < 3; i++) printf("%d", syscall(calls[i], 0, 0) < 0 && errno == ENOSYS);"#;
    let program = lab.compile("probe", code);
    lab.run(&[], &[&program]).prints("111");
    assert!(is_filtered() || lab.unconfined(&[&program]) != "111");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_other_system_call_entries_are_denied() {
    let lab = Lab::new();
    for getpid in
        [r#"int n = 20; asm volatile("int $0x80" : "+a"(n))"#, "syscall(0x40000000 | SYS_getpid)"]
    {
        let program = lab.compile("entry", &format!("{getpid}; printf(\"survived\");"));
        let ran = lab.run(&[], &[&program]);
        // On a kernel without the 32-bit entry, the instruction is only a crash.
        let entry_exists = lab.unconfined(&[&program]) == "survived";
        assert_eq!(ran.json["status"], if entry_exists { "forbidden" } else { "signaled" });
        assert_eq!(ran.stdout, "");
    }
}
