//! A PostgreSQL server of a test's own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Postgres(TempDir, &'static str);

impl Postgres {
    /// It has only a Unix socket.
    pub fn new() -> Self {
        Self::listening("")
    }

    /// It lets in whoever shares a network with this address.
    pub fn listening(address: &'static str) -> Self {
        let postgres = Self(tempfile::tempdir_in("/var/tmp").unwrap(), address);
        fs::set_permissions(&postgres.0, Permissions::from_mode(0o777)).unwrap();
        assert!(postgres.run(
            "initdb",
            &["--no-sync", "--auth=trust", "--username=assize", "--encoding=UTF8", "--no-locale"]
        ));
        let rules = "local all all trust\nhost all all samenet trust";
        fs::write(postgres.0.path().join("data/pg_hba.conf"), rules).unwrap();
        postgres.start();
        postgres
    }

    /// It will not run as root.
    fn run(&self, program: &str, args: &[&str]) -> bool {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let program = versions
            .map(|version| version.path().join("bin").join(program))
            .max()
            .unwrap_or(program.into());
        let mut command = Command::new("setpriv");
        if rustix::process::geteuid().is_root() {
            command.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
        }
        command
            .arg(program)
            .args(args)
            .current_dir(&self.0)
            .env("PGDATA", self.0.path().join("data"));
        command.stdout(Stdio::null()).status().unwrap().success()
    }

    pub fn start(&self) {
        let options = format!("-k {} -c listen_addresses='{}'", self.0.path().display(), self.1);
        assert!(self.run("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]));
    }

    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--silent", "--mode=immediate"]);
    }

    /// What `psql` prints for a query.
    pub fn value(&self, query: &str) -> String {
        let output = Command::new("psql").args([&self.url(), "-Atc", query]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// All of it, as SQL. The lines that lock `psql` down are left out, as an older one refuses them.
    pub fn dump(&self) -> String {
        let output = Command::new("pg_dump").args(["--no-owner", &self.url()]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let is_lock =
            |line: &str| line.starts_with("\\restrict") || line.starts_with("\\unrestrict");
        let sql = String::from_utf8(output.stdout).unwrap();
        sql.split_inclusive('\n').filter(|line| !is_lock(line)).collect()
    }

    pub fn load(&self, file: &str) {
        let args = [&self.url(), "--single-transaction", "--set=ON_ERROR_STOP=1", "--file", file];
        let output = Command::new("psql").args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn url(&self) -> String {
        format!("postgres://assize@localhost/postgres?host={}", self.0.path().display())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
