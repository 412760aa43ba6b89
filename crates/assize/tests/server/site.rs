//! A server of a test's own, with its folder, its database and its workers.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;

use crate::client::{Answer, Client, send};
use crate::database::Postgres;

pub const ADMIN_TOKEN: &str = "a-token-for-tests-only";
pub const RIGHT: &str = "def solve(a, b): return a + b";
pub const WRONG: &str = "def solve(a, b): return a * b";
pub const SUM: &str = "[policy]
time = '10s'
[function]
signature = 'solve(a: int, b: int) -> int'
calls = [
    { arguments = [2, 2], returns = 4 },
    { arguments = [31337, 1], returns = 31338, name = 'secret', visibility = 'hidden' },
]";

/// It is killed when this is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }

    pub fn stop(mut self) {
        self.signal(Signal::TERM);
        assert_eq!(self.exit_code(), Some(0));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Site {
    pub server: Option<Process>,
    pub postgres: Option<Postgres>,
    pub host: String,
    pub env: Vec<(&'static str, String)>,
    /// What the server printed as it started.
    pub greeting: String,
    pub admin: Client,
    folder: TempDir,
}

impl Site {
    pub fn new() -> Self {
        static COUNT: AtomicU8 = AtomicU8::new(2);
        let ([.., high, low], count) =
            (std::process::id().to_be_bytes(), COUNT.fetch_add(1, Ordering::Relaxed));
        let host = format!("127.{}.{low}.{count}", high | 128);
        let admin = Client::new(&format!("http://{host}:18080"), [127, 0, 0, 1]).with(ADMIN_TOKEN);
        let env = vec![("ASSIZE_ADMIN_TOKEN", ADMIN_TOKEN.to_owned())];
        let site = Self {
            server: None,
            postgres: None,
            host,
            env,
            greeting: String::new(),
            admin,
            folder: tempfile::tempdir_in("/var/tmp").unwrap(),
        };
        // With few toolchains to find, a worker starts at once.
        fs::create_dir(site.path("bin")).unwrap();
        for tool in ["python3", "gcc", "sh", "bash"] {
            std::os::unix::fs::symlink(
                format!("/usr/bin/{tool}"),
                site.path(&format!("bin/{tool}")),
            )
            .unwrap();
        }
        site
    }

    pub fn on_postgres() -> Self {
        let (mut site, postgres) = (Self::new(), Postgres::new());
        site.env.push(("ASSIZE_DATABASE", postgres.url()));
        site.postgres = Some(postgres);
        site
    }

    /// Another server's place, on the same database and blobs.
    pub fn twin(&self) -> Self {
        let mut twin = Self::new();
        twin.env.clone_from(&self.env);
        fs::create_dir_all(self.path("data/blobs")).unwrap();
        fs::create_dir(twin.path("data")).unwrap();
        std::os::unix::fs::symlink(self.path("data/blobs"), twin.path("data/blobs")).unwrap();
        twin
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(Path::new(&self.path(name)).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(
            std::env::var("CARGO_BIN_EXE_assize").unwrap_or(env!("CARGO_BIN_EXE_assize").into()),
        );
        let folders = [
            ("PATH", "bin"),
            ("XDG_CACHE_HOME", "cache"),
            ("XDG_CONFIG_HOME", "config"),
            ("ASSIZE_DATA", "data"),
        ];
        command
            .args(args)
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .envs(folders.map(|(name, folder)| (name, self.path(folder))));
        command.env("ASSIZE_SERVER", &self.admin.url).env("NO_PROXY", "*").envs(self.env.clone());
        command
    }

    /// What a command prints, if it ends with this status.
    #[track_caller]
    pub fn assize(&self, args: &[&str], status: i32) -> String {
        let Output { status: ended, stdout, stderr } = self.command(args).output().unwrap();
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(ended.code(), Some(status), "{printed}");
        printed.trim_end().to_owned()
    }

    pub fn log_file(&self) -> File {
        File::options().create(true).append(true).open(self.path("log")).unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// Starts the server, after killing any that is running.
    pub fn start(&mut self, flags: &[&str]) -> &mut Self {
        self.server = None;
        let mut command = self
            .command(&[&["serve", "--listen", &format!("{}:18080", self.host)], flags].concat());
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(self.log_file()).spawn().unwrap());
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        self.greeting.clear();
        while !self.greeting.contains("Assize is serving") {
            self.greeting += &lines.next().unwrap_or_else(|| panic!("{}", self.log())).unwrap();
        }
        self.server = Some(server);
        self
    }

    /// The same, and then opens the problem `sum`.
    pub fn open(&mut self, flags: &[&str]) -> &mut Self {
        assert_eq!(
            self.start(flags).upload("sum?open=true&wait=60", &[("assize.toml", SUM)]).is(201)["state"],
            "ready"
        );
        self
    }

    /// Has the server end as an operator would, so that its worker leaves.
    pub fn stop(&mut self) -> &mut Self {
        self.server.take().unwrap().stop();
        self
    }

    pub fn upload(&self, path: &str, files: &[(&str, &str)]) -> Answer {
        send(self.admin.request("PUT", &format!("problems/{path}")).body(zip(files)))
    }

    pub fn stranger(&self) -> Client {
        Client { token: None, ..self.admin.clone() }
    }

    /// A new account, whose password is `its password`.
    pub fn user(&self, name: &str, role: &str) -> Client {
        self.admin
            .post("accounts", json!({ "name": name, "role": role, "password": "its password" }))
            .is(201);
        self.token(json!({ "name": "test", "account": name }))
    }

    pub fn token(&self, request: serde_json::Value) -> Client {
        self.admin.with(self.admin.post("tokens", request).is(201)["token"].as_str().unwrap())
    }

    pub fn worker_token(&self) -> String {
        self.token(json!({ "name": "workers", "worker": true })).token.unwrap()
    }

    pub fn worker(&self, token: &str, flags: &[&str]) -> Process {
        let mut command = self.command(&[&["worker"], flags].concat());
        Process(
            command
                .env("ASSIZE_TOKEN", token)
                .env_remove("ASSIZE_DATABASE")
                .stderr(self.log_file())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "{}",
                Vec::from_iter(log.lines().skip(log.lines().count().saturating_sub(20))).join("\n")
            );
        }
    }
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Waits for something that has to happen soon.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(100), "this never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
