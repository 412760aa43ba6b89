//! A folder of a test's own, and the binary pointed at it.

use std::fs::{self, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::host::is_outsider;

pub const MIB: u64 = 1 << 20;
/// Limits that no ordinary test program comes near, however busy the machine is.
pub const ROOMY: &str = "limits: {time_limit: 10, memory: 256}\n";

/// A whole C program, from its statements or its own `main`.
pub fn c(code: &str) -> String {
    let prelude = include_str!("prelude.h");
    if code.contains("main(") {
        format!("{prelude}{code}")
    } else {
        format!("{prelude}int main(int argc, char **argv) {{ {code} }}")
    }
}

/// Cargo's paths are read when the test runs, so that a copy can run as another user.
fn from_cargo(name: &str, when_built: &str) -> PathBuf {
    std::env::var_os(name).map_or(when_built.into(), PathBuf::from)
}

pub fn examples() -> PathBuf {
    from_cargo("CARGO_MANIFEST_DIR", env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

pub fn binary() -> PathBuf {
    from_cargo("CARGO_BIN_EXE_assize", env!("CARGO_BIN_EXE_assize"))
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// The report of `run`, or the document on standard output.
    pub json: Value,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let stdout = String::from_utf8(output.stdout).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            json: serde_json::from_str(&stdout).unwrap_or_default(),
            stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    /// Checks a judgement's verdict and exit status, and returns its last test that ran.
    #[track_caller]
    pub fn gets(&self, verdict: &str) -> &Value {
        let status =
            [("AC", 0), ("JE", 3)].iter().find(|pair| pair.0 == verdict).map_or(1, |pair| pair.1);
        assert!(
            self.json["verdict"] == verdict && self.status == status,
            "{}{}",
            self.stdout,
            self.stderr
        );
        let tests = self.json["tests"].as_array().unwrap();
        tests.iter().rfind(|test| !test["verdict"].is_null()).unwrap_or(&tests[0])
    }

    /// One field of each item in a list of a judgement's.
    pub fn column(&self, list: &str, field: &str) -> Value {
        self.json[list].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
    }

    /// Checks a judgement's verdict, score and maximum.
    #[track_caller]
    pub fn scores(&self, verdict: &str, score: f64, most: impl Into<Option<f64>>) -> &Self {
        self.gets(verdict);
        let got = (self.json["score"].as_f64(), self.json["max_score"].as_f64());
        assert_eq!(got, (Some(score), most.into()), "{}", self.stdout);
        self
    }

    /// Checks a report's status and the exit status.
    #[track_caller]
    pub fn ends(&self, status: &str, exit: i32) -> &Self {
        assert!(self.json["status"] == status && self.status == exit, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, stdout: &str) {
        assert_eq!(self.ends("exited", 0).stdout, stdout, "{self:#?}");
    }

    /// Checks that `run` gave one message with a remedy, and ran nothing.
    #[track_caller]
    pub fn is_not_run(&self, words: &[&str]) {
        self.says_no(125, words);
    }

    /// Checks for one message with a remedy, and exit status 2.
    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) {
        self.says_no(2, words);
    }

    #[track_caller]
    pub fn says_no(&self, status: i32, words: &[&str]) {
        assert_eq!((self.status, &*self.stdout), (status, ""), "{self:#?}");
        assert_eq!(self.stderr.matches("error:").count(), 1, "{}", self.stderr);
        for word in words.iter().chain(&["help:"]) {
            assert!(self.stderr.contains(word), "no {word:?} in: {}", self.stderr);
        }
    }
}

#[track_caller]
pub fn assert_says(text: &Value, words: &str) {
    assert!(text.as_str().unwrap().contains(words), "no {words:?} in: {text}");
}

pub struct Lab(TempDir);

impl Lab {
    pub fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        fs::create_dir(lab.path("tmp")).unwrap();
        lab.open_up(lab.path("tmp").as_ref());
        lab
    }

    /// Where runs are a user who owns nothing, only the sandbox should stand in their way.
    fn open_up(&self, path: &Path) {
        for path in path.ancestors().filter(|path| is_outsider() && path.starts_with(&self.0)) {
            let mode = if path.is_dir() { 0o777 } else { 0o666 };
            fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
        }
    }

    /// With a package named `problem`, whose one test has the input `20 22` and the answer `42`.
    pub fn with_problem(yaml: &str) -> Self {
        let lab = Self::new();
        lab.write("problem/problem.yaml", yaml);
        lab.test("secret/1", "20 22\n", "42\n");
        lab
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        self.open_up(path.as_ref());
        path
    }

    /// Writes files into `problem`. Contents that begin with `->` make a link.
    pub fn add(&self, files: &[(&str, &str)]) -> &Self {
        for (name, contents) in files {
            let path = self.write(&format!("problem/{name}"), contents);
            if let Some(target) = contents.strip_prefix("->") {
                fs::remove_file(&path).unwrap();
                std::os::unix::fs::symlink(target, path).unwrap();
            }
        }
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn test(&self, name: &str, input: &str, answer: &str) {
        self.write(&format!("problem/data/{name}.in"), input);
        self.write(&format!("problem/data/{name}.ans"), answer);
    }

    /// An entry whose contents begin with `->` is a link.
    pub fn zip(&self, name: &str, entries: &[(&str, &str)]) {
        let mut zip = zip::ZipWriter::new(fs::File::create(self.path(name)).unwrap());
        for &(name, contents) in entries {
            if let Some(target) = contents.strip_prefix("->") {
                zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap();
            } else {
                zip.start_file(name, SimpleFileOptions::default()).unwrap();
                zip.write_all(contents.as_bytes()).unwrap();
            }
        }
        zip.finish().unwrap();
    }

    /// Builds a static C program. A folder in `ASSIZE_TEST_PROGRAMS` keeps them for guests, where
    /// compiling is slow.
    pub fn compile(&self, name: &str, code: &str) -> String {
        let (source, program) = (self.write(&format!("{name}.c"), c(code)), self.path(name));
        let mut key = DefaultHasher::new();
        (c(code), std::env::consts::ARCH).hash(&mut key);
        let kept = std::env::var_os("ASSIZE_TEST_PROGRAMS")
            .map(|folder| Path::new(&folder).join(key.finish().to_string()));
        // Another thread's fork could hold a copy of ours open, and that could not be executed.
        let copy = |from: &Path, to: &Path| {
            Command::new("cp").args([from, to]).output().unwrap().status.success()
        };
        if kept.as_ref().is_some_and(|kept| copy(kept, program.as_ref())) {
            return program;
        }
        let gcc = Command::new("gcc")
            .args(["-O1", "-static", "-pthread", &source, "-o", &program])
            .output();
        let gcc = Ran::from(gcc.unwrap());
        assert_eq!(gcc.status, 0, "{}", gcc.stderr);
        kept.inspect(|kept| _ = copy(program.as_ref(), kept));
        program
    }

    /// Runs a program without the sandbox, to show that what it tries can work.
    pub fn unconfined(&self, command: &[&str]) -> String {
        Ran::from(
            Command::new(command[0]).args(&command[1..]).current_dir(&self.0).output().unwrap(),
        )
        .stdout
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(args).current_dir(&self.0).stdin(Stdio::null());
        command
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn assize(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// `assize run FLAGS -- COMMAND`, with its report.
    pub fn run(&self, flags: &[&str], command: &[&str]) -> Ran {
        let report = tempfile::NamedTempFile::new_in(&self.0).unwrap();
        let start = ["run", "--report", report.path().to_str().unwrap()];
        let ran = self.assize(&[&start, flags, &["--"], command].concat());
        Ran { json: serde_json::from_reader(report).unwrap_or_default(), ..ran }
    }

    /// Judges `source`, saved as `file`, against `problem`.
    pub fn judge(&self, file: &str, source: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        self.write(file, source);
        self.assize(&[&["judge", "--json", "problem", file], flags].concat())
    }

    pub fn judge_python(&self, code: &str) -> Ran {
        self.judge("a.py", code, &[])
    }

    pub fn judge_c(&self, code: &str) -> Ran {
        self.judge("a.c", c(code), &[])
    }

    /// The processes whose command lines mention this lab.
    pub fn processes(&self) -> Vec<(i32, String)> {
        let found = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
            let line =
                String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?).into_owned();
            Some((entry.file_name().to_str()?.parse().ok()?, line))
        });
        found.filter(|(_, line)| line.contains(self.0.path().to_str().unwrap())).collect()
    }

    /// How many workspaces and scratch folders of Assize's there are.
    pub fn leftovers(&self) -> usize {
        let entries = ["cache/assize", "tmp"].map(|folder| fs::read_dir(self.path(folder)));
        let entries = entries.into_iter().flatten().flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("assize-")).count()
    }
}

/// Waits for something that has to happen soon.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(50), "this never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
