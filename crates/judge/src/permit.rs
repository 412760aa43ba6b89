//! From a policy as people write it to one that the sandbox enforces.

use std::net::{IpAddr, ToSocketAddrs};

use assize_model::{Diagnostic, Endpoint, Hosts, Permissions};
use assize_sandbox::Policy;

/// Adds the paths, connections, system calls and processes. Host names are looked up now.
pub fn permit(policy: Policy, permissions: &Permissions) -> Result<Policy, Diagnostic> {
    let Permissions { read, write, list, hide, connect, system_calls, .. } = permissions;
    let policy = read.iter().fold(policy, Policy::read);
    let policy = write.iter().fold(policy, Policy::write);
    let policy = list.iter().fold(policy, Policy::list);
    let policy = hide.iter().fold(policy, Policy::hide);
    let policy = system_calls.iter().fold(policy, Policy::system_call);
    let policy = connect.iter().try_fold(policy, allow_connecting)?;
    Ok(match permissions.child_programs() {
        Some(tasks) => policy.child_programs(true).tasks(tasks),
        None => policy,
    })
}

fn allow_connecting(policy: Policy, endpoint: &Endpoint) -> Result<Policy, Diagnostic> {
    let ports = || endpoint.ports.clone();
    let Hosts::Name(name) = &endpoint.hosts else {
        return Ok(endpoint
            .hosts
            .addresses()
            .into_iter()
            .fold(policy, |policy, hosts| policy.connect(hosts, ports())));
    };
    let found = (name.as_str(), 0).to_socket_addrs().map_err(|error| {
        Diagnostic::new(
            endpoint,
            format!("this host cannot be found: {error}"),
            "check its name, or give its address",
        )
    })?;
    let addresses = found.map(|found| found.ip().to_canonical());
    let allow =
        |policy: Policy, host: IpAddr| policy.connect(host..=host, ports()).host_name(name, host);
    Ok(addresses.fold(policy, allow))
}
