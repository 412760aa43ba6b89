//! Machines as network namespaces on one bridge, and a balancer before the servers.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::site::{Process, Site, eventually};

/// The test's own address. The database, the S3 server and the balancer are there.
pub const HUB: &str = "10.9.0.1";

fn run(line: &str) {
    assert!(Command::new("sh").args(["-ec", line]).status().unwrap().success(), "{line}");
}

/// It refuses to touch a network that has anything in it.
pub fn make_hub() {
    let devices = fs::read_to_string("/proc/self/net/dev").unwrap();
    let routes = fs::read_to_string("/proc/self/net/route").unwrap();
    assert!(
        routes.lines().count() <= 1,
        "run this by scripts/check-faults, and not on:\n{devices}"
    );
    run(&format!(
        "ip link set lo up; ip link add hub up type bridge; ip address add {HUB}/24 dev hub"
    ));
}

/// One machine, with one command of Assize's on it.
pub struct Machine {
    pub site: Site,
    pub address: String,
    args: Vec<String>,
    process: Option<Process>,
    /// Its namespace lasts until this reads the end of its input.
    keeper: Process,
    link: String,
}

impl Machine {
    pub fn new(number: u8, site: Site, args: &str) -> Self {
        let keeper = Command::new("unshare").args(["--net", "cat"]).stdin(Stdio::piped()).spawn();
        let (keeper, address) = (Process(keeper.unwrap()), format!("10.9.0.{number}"));
        let (id, link) = (keeper.0.id(), format!("link{number}"));
        eventually(|| fs::read_to_string(format!("/proc/{id}/comm")).unwrap() == "cat\n");
        run(&format!(
            "ip link add {link} up master hub type veth peer name own netns {id}
            nsenter --target {id} --net sh -ec 'ip address add {address}/24 dev own; ip link set own up'"
        ));
        let args = args.split(' ').map(str::to_owned).collect();
        let mut machine = Self { site, address, args, process: None, keeper, link };
        machine.start();
        machine
    }

    /// It has lost its cache and its folder, as a new pod would have.
    pub fn start(&mut self) {
        ["cache", "data"].iter().for_each(|name| _ = fs::remove_dir_all(self.site.path(name)));
        let (own, mut command) = (self.site.command(&[]), Command::new("/usr/bin/nsenter"));
        command.args(["--target", &self.keeper.0.id().to_string(), "--net"]);
        command.arg(own.get_program()).args(&self.args);
        command.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let started = command.stdout(Stdio::null()).stderr(self.site.log_file()).spawn();
        self.process = Some(Process(started.unwrap()));
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn has_ended(&mut self) -> bool {
        self.process.as_mut().is_some_and(|process| process.0.try_wait().unwrap().is_some())
    }

    /// Sends it to the command, and to all beneath that.
    pub fn signal(&self, signal: Signal) {
        let mut ids = Vec::from_iter(self.process.iter().map(|process| process.0.id() as i32));
        while let Some(id) = ids.pop() {
            _ = kill_process(Pid::from_raw(id).unwrap(), signal);
            for task in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
                let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                ids.extend(children.split_whitespace().map(|id| id.parse::<i32>().unwrap()));
            }
        }
    }

    /// While it is off the bridge, its packets vanish, and neither end is told.
    pub fn connect(&self, is_on: bool) {
        run(&format!(
            "ip link set {} {}",
            self.link,
            if is_on { "master hub" } else { "nomaster" }
        ));
    }
}

/// Passes each connection to the next server that takes it.
pub fn balance(address: &str, servers: Vec<SocketAddr>) {
    let listener = TcpListener::bind(address).unwrap();
    thread::spawn(move || {
        for (client, turn) in listener.incoming().flatten().zip(0..) {
            let mut order = servers.clone();
            order.rotate_left(turn % servers.len());
            thread::spawn(move || {
                let connect =
                    |address| TcpStream::connect_timeout(address, Duration::from_secs(1)).ok();
                let Some(server) = order.iter().find_map(connect) else { return };
                let pass = |mut from: &TcpStream, mut to: &TcpStream| {
                    _ = (
                        to.set_nodelay(true),
                        io::copy(&mut from, &mut to),
                        to.shutdown(Shutdown::Both),
                    );
                };
                thread::scope(|scope| {
                    scope.spawn(|| pass(&client, &server));
                    pass(&server, &client);
                });
            });
        }
    });
}
