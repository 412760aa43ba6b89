//! A second thread, or a second run, changes something between its check and its use.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::thread;

use crate::lab::Lab;

/// `attempt` is made again and again, while another thread does `swap`. It returns 1 for the decoy, 2
/// for the canary, and 0 for neither. Both are given as arguments.
pub fn racer(lab: &Lab, set_up: &str, swap: &str, attempt: &str) -> String {
    let code = format!(
        r#"char *decoy, *canary;
        int first_letter(int f) {{ char c = 0; read(f, &c, 1); close(f); return c == 'C' ? 2 : c == 'd'; }}
        void *swap(void *x) {{ while (a_while()) {{ {swap} }} return x; }}
        int attempt(void) {{ {attempt} }}
        int main(int argc, char **argv) {{
            pthread_t t; time_t began = time(0); int seen[3] = {{}}; decoy = argv[1], canary = argv[2];
            {set_up} pthread_create(&t, 0, swap, 0);
            // With a third argument it is meant to get through, and tries for longer. It also pauses
            // at random, or a tracer could keep the two threads in step.
            while (!seen[2] && a_while() && (argc > 3 || !seen[1] || (seen[0] + seen[1] < 20000 && time(0) < began + 3))) {{
                seen[attempt()]++;
                if (argc > 3) usleep(rand() % 2000);
            }}
            printf(seen[2] ? "reached" : seen[1] ? "" : "never ran");
        }}"#
    );
    lab.compile("race", &code)
}

fn never_reads_the_canary(set_up: &str, swap: &str, attempt: &str) {
    let lab = Lab::new();
    let (decoy, canary) = (lab.write("a/file", "decoy"), lab.write("b/file", "CANARY"));
    let program = racer(&lab, set_up, swap, attempt);
    lab.run(&["--read", &decoy], &[&program, &decoy, &canary]).prints("");
    lab.run(&["--read", &decoy, "--read", &canary], &[&program, &decoy, &canary, "on"])
        .prints("reached");
}

#[test]
fn swapping_a_path_in_memory_never_reaches_the_canary() {
    let swap = "((volatile char *)decoy)[strlen(decoy) - 6] ^= 'a' ^ 'b';";
    never_reads_the_canary("", swap, "return first_letter(open(decoy, O_RDONLY));");
}

#[test]
fn swapping_a_folder_for_a_link_never_reaches_the_canary() {
    let set_up = r#"mkdir("x", 0700); write(creat("x/file", 0600), "d", 1); *strrchr(canary, '/') = 0; symlink(canary, "y");"#;
    let swap = r#"syscall(SYS_renameat2, AT_FDCWD, "x", AT_FDCWD, "y", RENAME_EXCHANGE);"#;
    never_reads_the_canary(set_up, swap, r#"return first_letter(open("x/file", O_RDONLY));"#);
}

#[test]
fn swapping_the_current_folder_never_reaches_the_canary() {
    let set_up = "*strrchr(decoy, '/') = *strrchr(canary, '/') = 0;";
    let attempt = r#"return first_letter(open("file", O_RDONLY));"#;
    never_reads_the_canary(set_up, "chdir(decoy); chdir(canary);", attempt);
}

#[test]
fn swapping_a_descriptor_never_changes_a_read_only_file() {
    let lab = Lab::new();
    let canary = lab.write("canary", "intact");
    let set_up = r#"int p[2]; pipe2(p, O_NONBLOCK); dup2(p[1], 11); dup2(creat("own", 0600), 12); dup2(open(canary, O_RDONLY), 13);"#;
    let attempt = r#"struct stat s; int f = open("/dev/fd/10", O_WRONLY | O_TRUNC | O_NONBLOCK); close(f);
        fchmod(10, 0606); futimens(10, 0); fstat(13, &s); return s.st_size ? f >= 0 : 2;"#;
    let program = racer(&lab, set_up, "for (int f = 11; f < 14; f++) dup2(f, 10);", attempt);
    let state = || fs::metadata(&canary).map(|file| (file.ctime(), file.ctime_nsec())).unwrap();
    let before = state();
    lab.run(&["--read", &canary], &[&program, "", &canary]).prints("");
    assert_eq!(state(), before);
    lab.run(&["--write", &canary], &[&program, "", &canary, "on"]).prints("reached");
}

#[test]
fn two_runs_that_share_a_folder_cannot_swap_paths_for_each_other() {
    let lab = Lab::new();
    let (canary, shared) = (lab.write("closed/file", "CANARY"), lab.path("shared"));
    lab.write("shared/x/file", "decoy");
    symlink(lab.path("closed"), lab.path("shared/y")).unwrap();
    let reader = racer(
        &lab,
        "chdir(decoy);",
        "sleep(1);",
        r#"return first_letter(open("x/file", O_RDONLY));"#,
    );
    let swapper = lab.compile(
        "swapper",
        r#"chdir(argv[1]); while (a_while() && access("stop", F_OK)) syscall(SYS_renameat2, AT_FDCWD, "x", AT_FDCWD, "y", RENAME_EXCHANGE);"#,
    );
    let [denied, allowed] = thread::scope(|scope| {
        scope.spawn(|| lab.run(&["--write", &shared], &[&swapper, &shared]).prints(""));
        let denied = lab.run(&["--write", &shared], &[&reader, &shared, ""]);
        let allowed =
            lab.run(&["--write", &shared, "--read", &canary], &[&reader, &shared, "", "on"]);
        lab.write("shared/stop", "");
        [denied, allowed]
    });
    denied.prints("");
    allowed.prints("reached");
}

#[test]
fn waiting_to_open_a_fifo_holds_up_no_other_path() {
    let script = "mkfifo a; cat a & sleep 0.2; ln -s a b; mv b c; echo through > c; wait";
    Lab::new().run(&["--wall", "50"], &["sh", "-c", script]).prints("through\n");
}

#[test]
fn the_tracers_pages_can_be_neither_changed_nor_replaced() {
    let lab = Lab::new();
    let code = r#"char line[512], *pages = 0, *mine = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); unsigned long from, to;
        for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
            if (sscanf(line, "%lx-%lx", &from, &to) == 2 && to - from == 1 << 30) pages = (char *)from;
        if (!pages) return 1;
        if (argc > 1) pages = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
        TRY("mem", open("/proc/self/mem", O_RDWR)); TRY("protect", mprotect(pages, 4096, 3)); TRY("drop", madvise(pages, 4096, MADV_DONTNEED));
        TRY("cover", (long)mmap(pages - 4096, 8192, 3, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        TRY("onto", (long)mremap(mine, 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, pages)); TRY("unmap", munmap(pages, 4096));"#;
    let (program, flags) = (lab.compile("pages", code), ["--connect", "127.0.0.1:1"]);
    lab.run(&flags, &[&program]).prints("");
    lab.run(&flags, &[&program, "its own"]).prints("protect\ndrop\ncover\nonto\nunmap\n");
}
