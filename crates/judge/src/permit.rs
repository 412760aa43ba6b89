//! From a policy as people write it to one that the sandbox enforces.

use std::collections::BTreeMap;
use std::net::{IpAddr, ToSocketAddrs};

use assize_model::{Diagnostic, Endpoint, Hosts, Permissions};
use assize_sandbox::Policy;

/// Permissions whose host names have been looked up.
#[derive(Debug)]
pub struct Permit {
    pub(crate) permissions: Permissions,
    addresses: BTreeMap<String, Vec<IpAddr>>,
}

impl Permit {
    /// Looks the names up now.
    pub fn new(permissions: Permissions) -> Result<Self, Diagnostic> {
        let mut addresses = BTreeMap::new();
        for endpoint in &permissions.connect {
            let Hosts::Name(name) = &endpoint.hosts else { continue };
            let found = (name.as_str(), 0).to_socket_addrs().map_err(|error| {
                Diagnostic::new(
                    endpoint,
                    format!("this host cannot be found: {error}"),
                    "check its name, or give its address",
                )
            })?;
            addresses.insert(name.clone(), found.map(|found| found.ip().to_canonical()).collect());
        }
        Ok(Self { permissions, addresses })
    }

    /// Adds the paths, connections, system calls and processes.
    pub fn apply(&self, policy: Policy) -> Policy {
        let Permissions { read, write, list, hide, connect, system_calls, .. } = &self.permissions;
        let policy = read.iter().fold(policy, Policy::read);
        let policy = write.iter().fold(policy, Policy::write);
        let policy = list.iter().fold(policy, Policy::list);
        let policy = hide.iter().fold(policy, Policy::hide);
        let policy = system_calls.iter().fold(policy, Policy::system_call);
        let policy =
            connect.iter().fold(policy, |policy, endpoint| self.allow_connecting(policy, endpoint));
        match self.permissions.child_programs() {
            Some(tasks) => policy.child_programs(true).tasks(tasks),
            None => policy,
        }
    }

    fn allow_connecting(&self, policy: Policy, endpoint: &Endpoint) -> Policy {
        let ports = || endpoint.ports.clone();
        match &endpoint.hosts {
            Hosts::Name(name) => self.addresses[name].iter().fold(policy, |policy, &host| {
                policy.connect(host..=host, ports()).host_name(name, host)
            }),
            hosts => hosts
                .addresses()
                .into_iter()
                .fold(policy, |policy, hosts| policy.connect(hosts, ports())),
        }
    }
}
