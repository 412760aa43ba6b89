//! `assize serve`.

mod demo;
mod options;

use std::net::SocketAddr;
use std::{env, thread};

use assize_server::{Server, accounts};
use assize_store::Store;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};

pub use self::options::Args;
use super::service::{self, Place};
use crate::failure::{ALL_IS_WELL, BAD_INPUT, Failure, Result};
use crate::host::Host;
use crate::terminal::{self, BOLD};

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    args.logging.start();
    let (runtime, settings) = (service::runtime()?, args.settings(descriptors() / 4 * 3)?);
    let (_context, scheme) =
        (runtime.enter(), if settings.tls.is_some() { "https" } else { "http" });
    let (listener, judge0) = (bind(args.listen)?, args.judge0.judge0_listen.map(bind).transpose()?);
    let passing = (args.demo && args.place.is_default()).then(demo::folder).transpose()?;
    let place = passing.as_ref().map_or(args.place.clone(), |folder| Place::at(folder.path()));
    let (store, folder) = runtime.block_on(place.open(host))?;
    if let Some(password) = runtime.block_on(set_up(&store))? {
        terminal::out(format_args!(
            "The administrator is {BOLD}admin{BOLD:#}, with the password {BOLD}{password}{BOLD:#}. It is not shown again."
        ));
    }

    let server = Server::new(store, host.languages_for(None)?, settings);
    let stop = service::stop_on_signal(args.worker.grace.0, {
        let server = server.clone();
        move || server.stop()
    })?;
    let worker = (!args.no_worker).then(|| {
        // Servers that share a database and a host differ in their folders.
        let name = format!("{}:{}", service::host_name(), folder.display());
        let secrets = [Some(folder.clone()), args.tls_key.clone(), args.place.sqlite_file()]
            .into_iter()
            .flatten()
            .collect();
        let worker =
            args.worker.start(host, name, server.job_source(), &folder.join("cache"), secrets)?;
        worker.join(&stop).map(|()| worker).map_err(Failure::from)
    });
    let worker = worker.transpose().map_err(|fault| Failure {
        remedy: Some(
            fault.remedy.map_or(String::new(), |remedy| remedy + "; or ")
                + "pass --no-worker, and judge elsewhere",
        ),
        ..fault
    })?;

    if args.demo {
        runtime.block_on(server.start_demo(demo::exhibits()?))?;
        let fate = if passing.is_some() { " Nothing is kept when it stops." } else { "" };
        terminal::out(format_args!(
            "This is a demonstration: sign up to compete or to study, or log in as admin to run the contest and the course.{fate}"
        ));
    }
    for (what, listener) in [("Judge0's API is", judge0.as_ref()), ("Assize is", Some(&listener))] {
        listener.and_then(|listener| listener.local_addr().ok()).iter().for_each(|address| {
            terminal::out(format_args!("{what} serving at {scheme}://{address}"))
        });
    }
    thread::scope(|scope| {
        let working = worker
            .as_ref()
            .map(|worker| scope.spawn(|| worker.run(&stop).inspect_err(|_| server.stop())));
        runtime.block_on(server.serve(listener, judge0));
        working.and_then(|working| working.join().ok()).transpose()
    })?;
    runtime.block_on(server.close());
    tracing::info!("stopped");
    Ok(ALL_IS_WELL)
}

/// Returns the administrator's password, if it has just been made up.
async fn set_up(store: &Store) -> Result<Option<String>> {
    let read = |name| (name, env::var(name).ok().filter(|value| !value.is_empty()));
    let (_, password) = read("ASSIZE_ADMIN_PASSWORD");
    let tokens = ["ASSIZE_ADMIN_TOKEN", "ASSIZE_WORKER_TOKEN"].map(read);
    let tokens = tokens.each_ref().map(|(name, token)| (*name, token.as_deref()));
    Ok(accounts::set_up(store, password.as_deref(), tokens).await?)
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() };
    let listener = socket.and_then(|socket| {
        socket
            .set_reuseaddr(true)
            .and_then(|()| socket.bind(address))
            .and_then(|()| socket.listen(4096))
    });
    listener.map_err(|error| Failure {
        status: BAD_INPUT,
        message: format!("cannot listen on {address}: {error}"),
        remedy: Some("name another address or port".to_owned()),
    })
}

/// Takes as many as the system allows, and says how many that is.
fn descriptors() -> usize {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: maximum.map(|most| most.min(1 << 16)), maximum },
    );
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |count| count as usize)
}
