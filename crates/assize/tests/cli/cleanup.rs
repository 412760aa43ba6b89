//! However Assize ends, its runs end with it.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::lab::{Lab, c, eventually};

fn start_judging(lab: &Lab) -> Child {
    lab.test("secret/2", "", "");
    lab.write("a.c", c("sleep(60);"));
    let mut command = lab.command(&["judge", "-t60", "-m64M", "--jobs", "2", "problem", "a.c"]);
    let assize = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| runs(lab).len() == 2);
    assize
}

fn runs(lab: &Lab) -> Vec<i32> {
    let runs = lab.processes().into_iter().filter(|(_, line)| line.ends_with("out/program\0"));
    runs.map(|(pid, _)| pid).collect()
}

fn parent_of(pid: i32) -> Pid {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:\t")).unwrap();
    Pid::from_raw(parent.parse().unwrap()).unwrap()
}

/// The folders of the cgroups that Assize has put its runs in, if it uses any.
fn cgroups(lab: &Lab) -> Vec<String> {
    let lists =
        runs(lab).into_iter().map(|pid| fs::read_to_string(format!("/proc/{pid}/cgroup")).unwrap());
    let folder = |line: &str| {
        Some(format!("/sys/fs/cgroup/{}", line.split_once(':')?.1.replacen(':', "", 1)))
    };
    lists
        .flat_map(|list| {
            list.lines()
                .filter(|line| line.contains("/assize-"))
                .filter_map(folder)
                .collect::<Vec<_>>()
        })
        .collect()
}

fn exists(path: &String) -> bool {
    fs::exists(path).unwrap()
}

#[test]
fn ctrl_c_leaves_no_process_cgroup_or_file() {
    for signal in [Signal::INT, Signal::TERM] {
        let lab = Lab::with_problem("");
        let mut assize = start_judging(&lab);
        let cgroups = cgroups(&lab);
        assert_ne!(lab.leftovers(), 0);
        kill_process(Pid::from_child(&assize), signal).unwrap();
        assert_eq!(assize.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually(|| {
            lab.processes().is_empty() && !cgroups.iter().any(exists) && lab.leftovers() == 0
        });
    }
}

#[test]
fn killing_assize_ends_its_runs_and_the_next_one_removes_its_files() {
    let lab = Lab::with_problem("");
    let mut assize = start_judging(&lab);
    let cgroups = cgroups(&lab);
    assize.kill().and_then(|()| assize.wait()).unwrap();
    eventually(|| lab.processes().is_empty() && !cgroups.iter().any(exists));
    assert_ne!(lab.leftovers(), 0);
    lab.judge_c("").gets("WA");
    eventually(|| lab.leftovers() == 0);
}

#[test]
fn killing_a_launcher_ends_its_run_and_is_our_fault() {
    let lab = Lab::with_problem("");
    let mut assize = start_judging(&lab);
    let cgroups = cgroups(&lab);
    // One failure cancels the other run, so its launcher may have gone already.
    let launchers: Vec<_> = runs(&lab).into_iter().map(parent_of).collect();
    assert!(
        launchers
            .into_iter()
            .filter(|&launcher| kill_process(launcher, Signal::KILL).is_ok())
            .count()
            > 0
    );
    assert_eq!(assize.wait().unwrap().code(), Some(3));
    eventually(|| lab.processes().is_empty());
    eventually(|| lab.run(&[], &["true"]).status == 0 && !cgroups.iter().any(exists));
}

#[test]
fn killing_everything_of_ours_at_once_ends_a_runs_children_too() {
    let lab = Lab::new();
    let family = lab.compile(
        "family",
        r#"creat("file", 0600); fork(); fork(); prctl(PR_SET_PDEATHSIG, 0); sleep(60);"#,
    );
    let mut assize = lab.command(&["run", &family]).stderr(Stdio::null()).spawn().unwrap();
    let members = || lab.processes().into_iter().filter(|(_, line)| line.starts_with(&family));
    eventually(|| members().count() == 4);
    let launcher = members()
        .map(|(pid, _)| parent_of(pid))
        .find(|parent| !members().any(|(pid, _)| pid == parent.as_raw_pid()));
    kill_process(Pid::from_child(&assize), Signal::STOP).unwrap();
    kill_process(launcher.unwrap(), Signal::KILL).unwrap();
    assize.kill().and_then(|()| assize.wait()).unwrap();
    eventually(|| lab.processes().is_empty());
    eventually(|| lab.run(&[], &["true"]).status == 0 && lab.leftovers() == 0);
}

#[test]
fn a_scratch_folder_goes_however_deep_and_locked_it_is() {
    let lab = Lab::new();
    let canary = lab.write("kept/canary", "intact");
    let code = r#"symlink(argv[1], "link"); mkdir("0", 0700); creat("0/file", 0); chmod("0", 0);
        for (int i = 0; i < 3000 && !mkdir("deeper", 0300) && !chdir("deeper"); i++) {} TRY("made", creat("file", 0));"#;
    let ran = lab.run(&[], &[&lab.compile("burrow", code), &lab.path("kept")]);
    assert!(ran.stdout == "made\n" || ran.json["status"] == "output_limit", "{ran:?}");
    assert_eq!((lab.leftovers(), &*fs::read_to_string(canary).unwrap()), (0, "intact"));
}
