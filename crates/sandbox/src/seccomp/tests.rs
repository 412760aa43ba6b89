//! Runs the compiled filters in a small interpreter, over every call number.

use libc::{BPF_JEQ, EACCES, ENOSYS, EPERM, sock_filter};
use syscalls::Sysno;

use super::Action::{self, Allow, Fail, Hold};
use super::assembler::{Assembler, Target};
use super::bpf::{FIRST_FOREIGN_NUMBER, FOREIGN_MARK, NATIVE_ARCH, Verdicts};
use super::calls::{self, lists};
use super::{Filter, Reason, Variant};
use crate::Backend;
use crate::channel::{Call, PAGES};
use crate::policy::Network;

const TOKEN: u64 = 0x1122_3344_5566_7788;
const FORBID: Action = Hold(Reason::Forbidden);

fn variant(backend: Backend, child_programs: bool) -> Variant {
    Variant {
        backend,
        sampled: false,
        kernel_confines_signals: backend == Backend::Namespace,
        traced: backend == Backend::Ptrace,
        watched: false,
        child_programs,
        symbolic_links: true,
        network: Network::Closed,
        extra_calls: Default::default(),
    }
}

fn filter(child_programs: bool, sampled: bool) -> Filter {
    Filter::new(Variant { sampled, ..variant(Backend::Namespace, child_programs) }, TOKEN)
}

fn every_filter() -> impl Iterator<Item = Filter> {
    let networks = [Network::Closed, Network::Listed, Network::Open];
    let kinds =
        Backend::ALL.iter().flat_map(move |&backend| networks.map(|network| (backend, network)));
    kinds.flat_map(|(backend, network)| {
        (0..8).map(move |bits| {
            let base = variant(backend, bits & 1 != 0);
            Filter::new(
                Variant { network, sampled: bits & 2 != 0, watched: bits & 4 != 0, ..base },
                TOKEN,
            )
        })
    })
}

fn verdict(filter: &Filter, action: Action) -> u32 {
    Verdicts { traced: filter.variant.traced, watched: filter.variant.watched }.of(action)
}

/// What the supervisor takes the filter to say, after checking that the kernel's copy says so too.
#[track_caller]
fn decide(filter: &Filter, number: i32, given: &[u64]) -> Action {
    let args = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
    let action = filter.decide(&Call { thread: 1, number, foreign: false, args, id: 0 });
    let code = evaluate(&filter.program, NATIVE_ARCH, number as u32, &args);
    assert_eq!(code, verdict(filter, action), "{number} {args:?} {:?}", filter.variant);
    action
}

fn evaluate(filter: &[sock_filter], arch: u32, number: u32, args: &[u64]) -> u32 {
    let mut words = vec![number, arch, 0, 0];
    words.extend(args.iter().flat_map(|&arg| [arg as u32, (arg >> 32) as u32]));
    words.resize(16, 0);
    let (mut accumulator, mut next) = (0, 0);
    loop {
        let sock_filter { code, jt, jf, k } = filter[next];
        let branch = |taken| usize::from(if taken { jt } else { jf });
        next += 1;
        match code {
            0x20 => accumulator = words[k as usize / 4],
            0x54 => accumulator &= k,
            0x05 => next += k as usize,
            0x15 => next += branch(accumulator == k),
            0x35 => next += branch(accumulator >= k),
            0x06 => return k,
            _ => panic!("unexpected instruction {code:#x}"),
        }
    }
}

#[track_caller]
fn expect(filter: &Filter, call: Sysno, args: &[u64], action: Action) {
    assert_eq!(decide(filter, call.id(), args), action, "{call} {args:x?}");
}

#[test]
fn every_number_gets_the_action_of_its_list() {
    let filter = filter(true, false);
    for number in -1..2048 {
        let name = Sysno::new(number as usize).map_or("", |call| call.name());
        let action = match calls::REFUSED.iter().find(|(_, names)| lists(names, name)) {
            Some(&(errno, _)) => Fail(errno),
            None if [calls::ALLOWED, calls::PATHS, calls::SIGNALS]
                .iter()
                .any(|names| lists(names, name)) =>
            {
                Allow
            }
            None if lists(calls::FORBIDDEN, name) => FORBID,
            None if filter.table.0.contains_key(&(number as u32)) => continue,
            None => Fail(ENOSYS),
        };
        assert_eq!(decide(&filter, number, &[]), action, "{number} {name}");
    }
}

#[test]
fn a_jump_finds_a_target_at_any_distance() {
    for distance in 240..270 {
        let mut code = Assembler::default();
        code.jump(BPF_JEQ, 1, Target::Verdict(10), Target::Verdict(20));
        let far = code.load(0, u32::MAX);
        (0..distance).for_each(|_| _ = code.load(4, u32::MAX));
        code.jump(BPF_JEQ, 0, Target::Verdict(10), far);
        code.load(0, u32::MAX);
        let program = code.finish();
        assert_eq!([0, 1, 2].map(|number| evaluate(&program, 2, number, &[])), [10, 10, 20]);
    }
}

#[test]
fn the_kernel_and_the_supervisor_agree_on_every_call_of_every_filter() {
    let values = [0, 1, 2, 0x41, 0x31, 0x1_0400, PAGES.start, u64::MAX];
    for filter in every_filter() {
        for number in 0..600 {
            for turn in 0..values.len() * 3 {
                let args: Vec<_> = (0..6).map(|at| values[(turn + at * (turn / 8)) % 8]).collect();
                let name = Sysno::new(number as usize).map_or("", |call| call.name());
                let action = decide(&filter, number, &args);
                assert!(action == FORBID || turn > 0 || !lists(calls::FORBIDDEN, name), "{name}");
            }
        }
    }
}

#[test]
fn every_listed_name_is_a_real_call_and_is_listed_once() {
    use calls::{ALLOWED, ATTRIBUTES, FORBIDDEN, NEW_GROUPS, PATHS, SIGNALS, XATTRS_BY_PATH};
    let is_real = |name: &str| {
        name.parse::<syscalls::x86_64::Sysno>().is_ok()
            || name.parse::<syscalls::aarch64::Sysno>().is_ok()
    };
    let plain = [ALLOWED, ATTRIBUTES, FORBIDDEN, NEW_GROUPS, PATHS, SIGNALS, XATTRS_BY_PATH];
    let mut seen = std::collections::HashSet::new();
    for name in
        calls::REFUSED.iter().map(|list| list.1).chain(plain).flat_map(str::split_whitespace)
    {
        assert!(is_real(name) && seen.insert(name), "{name}");
    }
    for name in
        [calls::OPTIONAL, calls::OPTIONAL_IN_NAMESPACES].into_iter().flat_map(str::split_whitespace)
    {
        assert!(is_real(name) && !lists(FORBIDDEN, name), "{name}");
    }
}

#[test]
fn no_call_of_another_architecture_is_made() {
    const I386: u32 = 0x4000_0003;
    for &backend in Backend::ALL {
        let filter = Filter::new(variant(backend, true), TOKEN);
        for number in 0..2048 {
            let held = verdict(&filter, FORBID) | FOREIGN_MARK;
            assert_eq!(evaluate(&filter.program, I386, number, &[]), held);
            assert_eq!(decide(&filter, (FIRST_FOREIGN_NUMBER + number) as i32, &[]), FORBID);
        }
    }
}

#[test]
fn whatever_could_change_the_tracers_pages_is_held() {
    let filter = Filter::new(variant(Backend::Ptrace, true), TOKEN);
    let (held, tag) = (Hold(Reason::Mapping), 0x5A << 56);
    let fixed = (libc::MAP_FIXED | libc::MAP_PRIVATE) as u64;
    for call in [Sysno::munmap, Sysno::mprotect, Sysno::madvise, Sysno::mremap, Sysno::mmap] {
        let flags = if call == Sysno::mmap { fixed } else { 0 };
        for (address, length) in [
            (PAGES.start, 1),
            (PAGES.end - 4096, 4096),
            (PAGES.start | tag, 4096),
            (PAGES.start - 4096, 8192),
            (4096, PAGES.start),
        ] {
            expect(&filter, call, &[address, length, 0, flags], held);
        }
        expect(&filter, call, &[1 << 20, 1 << 20, 0, flags], Allow);
    }
    expect(
        &filter,
        Sysno::mremap,
        &[4096, 4096, 4096, libc::MREMAP_FIXED as u64, PAGES.start],
        held,
    );
}

#[test]
fn without_namespaces_a_run_stays_in_its_group_and_cannot_empty_what_it_reads() {
    let filter = Filter::new(variant(Backend::Landlock, true), TOKEN);
    expect(&filter, Sysno::setsid, &[], Fail(EPERM));
    expect(&filter, Sysno::kill, &[1, 9], Hold(Reason::Signal));
    expect(&filter, Sysno::clone, &[libc::CLONE_UNTRACED as u64], FORBID);
    for (access, action) in [(0, Fail(EACCES)), (1, Allow), (2, Allow), (3, Fail(EACCES))] {
        expect(&filter, Sysno::openat, &[0, 0, libc::O_TRUNC as u64 | access], action);
    }
}

#[test]
fn a_lone_program_is_executed_only_with_the_whole_token() {
    let filter = filter(false, false);
    expect(&filter, Sysno::execve, &[0, 0, 0, TOKEN], Allow);
    for wrong in [0, TOKEN & 0xFFFF_FFFF, TOKEN & !0xFFFF_FFFF] {
        expect(&filter, Sysno::execve, &[0, 0, 0, wrong], FORBID);
    }
}

#[test]
fn threads_are_always_allowed_and_namespaces_never() {
    let thread = (libc::CLONE_THREAD | libc::CLONE_FILES | libc::CLONE_VM) as u64;
    for (child_programs, fork) in [(false, FORBID), (true, Allow)] {
        let filter = filter(child_programs, false);
        expect(&filter, Sysno::clone, &[thread], Allow);
        expect(&filter, Sysno::clone, &[libc::SIGCHLD as u64], fork);
        expect(&filter, Sysno::clone, &[libc::CLONE_PARENT as u64], FORBID);
        expect(&filter, Sysno::clone, &[libc::CLONE_NEWUSER as u64], FORBID);
        expect(&filter, Sysno::clone, &[thread | libc::CLONE_NEWNET as u64], FORBID);
    }
}

#[test]
fn set_id_bits_are_refused_wherever_a_mode_counts() {
    let filter = filter(true, false);
    expect(&filter, Sysno::fchmod, &[3, 0o755], Allow);
    expect(&filter, Sysno::fchmod, &[3, 0o4755], Fail(EPERM));
    expect(&filter, Sysno::openat, &[0, 0, libc::O_DIRECTORY as u64, 0o4755], Allow);
    expect(&filter, Sysno::openat, &[0, 0, libc::O_CREAT as u64, 0o644], Allow);
    expect(&filter, Sysno::openat, &[0, 0, libc::O_CREAT as u64, 0o2755], Fail(EPERM));
    expect(&filter, Sysno::openat, &[0, 0, libc::O_TMPFILE as u64, 0o4755], Fail(EPERM));
}

#[test]
fn socket_pairs_cannot_be_datagram_sockets() {
    let filter = filter(false, false);
    let pair = |kind: i32| [libc::AF_UNIX as u64, (kind | libc::SOCK_CLOEXEC) as u64];
    expect(&filter, Sysno::socketpair, &pair(libc::SOCK_STREAM), Allow);
    expect(&filter, Sysno::socketpair, &pair(libc::SOCK_DGRAM), Fail(EACCES));
}

#[test]
fn shared_mappings_are_reported_only_where_memory_is_sampled() {
    let mmap = |flags: i32| [0, 4096, 3, (flags | libc::MAP_ANONYMOUS) as u64];
    expect(&filter(false, true), Sysno::mmap, &mmap(libc::MAP_SHARED), Hold(Reason::Mapping));
    expect(&filter(false, true), Sysno::mmap, &mmap(libc::MAP_PRIVATE), Allow);
    expect(&filter(false, false), Sysno::mmap, &mmap(libc::MAP_SHARED), Allow);
}
