//! The system-call filter: [`calls`] lists them, [`table`] makes a [`rule`] for each, and [`bpf`]
//! compiles those.

mod assembler;
pub(crate) mod bpf;
pub(crate) mod calls;
mod network;
mod rule;
mod table;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use libc::sock_filter;
use rustix::rand::{GetRandomFlags, getrandom};
use syscalls::Sysno;

use self::rule::Rule;
pub(crate) use self::rule::{Action, Reason};
use self::table::Table;
use crate::channel::Call;
use crate::error::{Result, Step};
use crate::policy::Network;
use crate::{Accounting, Backend, Enforcement, Error, Violation};

const NEW_NAMESPACES: i32 = libc::CLONE_NEWNS
    | libc::CLONE_NEWCGROUP
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET;

/// All that a filter depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub backend: Backend,
    /// No cgroup meters the run's memory.
    pub sampled: bool,
    pub kernel_confines_signals: bool,
    /// Held calls go to a tracer, and not to a listener.
    pub traced: bool,
    /// What the run tries is written down.
    pub watched: bool,
    pub child_programs: bool,
    pub symbolic_links: bool,
    pub network: Network,
    pub extra_calls: BTreeSet<String>,
}

impl Variant {
    /// Whether some calls are made with a checked copy of an argument, in the tracer's pages.
    pub fn guards_pages(&self) -> bool {
        self.backend == Backend::Ptrace || self.network == Network::Listed
    }

    /// Whether the run's processes are known by their process group, and so have to stay in it.
    pub fn is_one_group(&self) -> bool {
        self.backend.shares_host() || self.traced
    }

    fn path_action(&self) -> Action {
        let held = self.backend == Backend::Ptrace || self.watched;
        if held { Action::Hold(Reason::Path) } else { Action::Allow }
    }
}

pub(crate) struct Filter {
    pub variant: Variant,
    pub program: Vec<sock_filter>,
    /// The launcher's own `execve` is let through by this number in a spare argument. The program never
    /// sees it, as executing clears the registers.
    pub exec_token: u64,
    table: Table,
}

impl Filter {
    fn new(variant: Variant, exec_token: u64) -> Self {
        let table = Table::new(&variant, exec_token);
        let verdicts = bpf::Verdicts { traced: variant.traced, watched: variant.watched };
        Self { program: bpf::compile(&table.0, verdicts), variant, exec_token, table }
    }

    /// What the kernel's copy of the filter has decided about a call that it holds.
    pub fn decide(&self, call: &Call) -> Action {
        match u32::try_from(call.number) {
            Ok(number) if !call.foreign && number < bpf::FIRST_FOREIGN_NUMBER => {
                self.table.0.get(&number).unwrap_or(&Rule::UNKNOWN).decide(&call.args)
            }
            Err(_) if !call.foreign && call.number == -1 => Rule::UNKNOWN.otherwise,
            _ => Action::Hold(Reason::Forbidden),
        }
    }
}

/// A launcher's compiled filters.
#[derive(Default)]
pub(crate) struct Filters(HashMap<Variant, Rc<Filter>>);

impl Filters {
    pub fn get(&mut self, variant: Variant) -> Result<Rc<Filter>> {
        if let Some(filter) = self.0.get(&variant) {
            return Ok(Rc::clone(filter));
        }
        let mut token = [0; 8];
        getrandom(&mut token, GetRandomFlags::empty()).step("get random bytes")?;
        let filter = Rc::new(Filter::new(variant.clone(), u64::from_ne_bytes(token)));
        self.0.insert(variant, Rc::clone(&filter));
        Ok(filter)
    }
}

/// Refuses an extra call that would break one of the sandbox's promises here.
pub(crate) fn check_extra_call(name: &str, here: Enforcement) -> Result<()> {
    let refuse = |why: &str, remedy: &str| {
        Err(Error::setup(format!("cannot allow the system call {name}: {why}")).with_remedy(remedy))
    };
    if calls::lists(calls::OPTIONAL_IN_NAMESPACES, name) {
        if here.backend == Backend::Namespace && here.accounting != Accounting::Sampling {
            return Ok(());
        }
        let remedy = "use the namespace backend with a cgroup, or do without the call";
        return refuse("without namespaces and a cgroup, it gets around the limits", remedy);
    }
    if calls::lists(calls::OPTIONAL, name) {
        return Ok(());
    }
    let remedy = "docs/policies.md lists the calls that a policy can add";
    match name.parse::<Sysno>() {
        Ok(_) if calls::lists(calls::ALLOWED, name) => refuse("every run has it already", remedy),
        Ok(_) => refuse("the sandbox could not keep its promises", remedy),
        Err(()) => refuse("there is no such call on this architecture", remedy),
    }
}

pub(crate) fn violation(call: &Call) -> Violation {
    let purpose = match call.name() {
        "" => Some("through another architecture's entry"),
        "clone" if call.args[0] as i32 & NEW_NAMESPACES != 0 => Some("making a namespace"),
        "clone" | "fork" | "vfork" => Some("starting another process"),
        "execve" | "execveat" => Some("starting another program"),
        _ => None,
    };
    let system_call = match call.name() {
        "" => call.number.to_string(),
        name => name.to_owned(),
    };
    Violation { system_call, purpose: purpose.map(str::to_owned) }
}

#[cfg(test)]
mod tests;
