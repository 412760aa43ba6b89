//! Runs the compiled filters in a small interpreter, over every call number.

use libc::{EACCES, ENOSYS, EPERM, sock_filter};
use syscalls::Sysno;

use super::bpf::Action::{self, Allow, Fail, Notify};
use super::bpf::{FIRST_FOREIGN_NUMBER, NATIVE_ARCH, compile};
use super::rules::{ALLOWED, FORBIDDEN, MODE_SETTERS, REFUSED, Variant, table};

const TOKEN: u64 = 0x1122_3344_5566_7788;

fn filter(child_programs: bool, sampled: bool) -> Vec<sock_filter> {
    compile(&table(Variant { child_programs, sampled, exec_token: TOKEN }))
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
fn expect(filter: &[sock_filter], call: Sysno, args: &[u64], action: Action) {
    assert_eq!(evaluate(filter, NATIVE_ARCH, call.id() as u32, args), action.code(), "{call}");
}

#[test]
fn every_number_gets_the_action_of_its_list() {
    let rules = table(Variant { child_programs: true, sampled: false, exec_token: TOKEN });
    let filter = compile(&rules);
    for number in 0..2048 {
        let name = Sysno::new(number as usize).map_or("", |call| call.name());
        let listed = |names: &str| names.split_whitespace().any(|other| other == name);
        let action = match REFUSED.iter().find(|(_, names)| listed(names)) {
            Some(&(errno, _)) => Fail(errno),
            None if listed(ALLOWED) => Allow,
            None if listed(FORBIDDEN) => Notify,
            None if rules.contains_key(&number) => continue,
            None => Fail(ENOSYS),
        };
        assert_eq!(evaluate(&filter, NATIVE_ARCH, number, &[]), action.code(), "{number} {name}");
    }
}

#[test]
fn every_listed_name_is_a_real_call_and_is_listed_once() {
    let lists = REFUSED.iter().map(|list| list.1).chain(MODE_SETTERS.iter().map(|list| list.1));
    let mut seen = std::collections::HashSet::new();
    for name in lists.chain([ALLOWED, FORBIDDEN]).flat_map(str::split_whitespace) {
        let real = name.parse::<syscalls::x86_64::Sysno>().is_ok()
            || name.parse::<syscalls::aarch64::Sysno>().is_ok();
        assert!(real && seen.insert(name), "{name}");
    }
}

#[test]
fn no_call_of_another_architecture_is_made() {
    const I386: u32 = 0x4000_0003;
    let filter = filter(true, false);
    for number in 0..2048 {
        assert_eq!(evaluate(&filter, I386, number, &[]), Notify.code());
        assert_eq!(
            evaluate(&filter, NATIVE_ARCH, FIRST_FOREIGN_NUMBER + number, &[]),
            Notify.code()
        );
    }
}

#[test]
fn a_lone_program_is_executed_only_with_the_whole_token() {
    let filter = filter(false, false);
    expect(&filter, Sysno::execve, &[0, 0, 0, TOKEN], Allow);
    for wrong in [0, TOKEN & 0xFFFF_FFFF, TOKEN & !0xFFFF_FFFF] {
        expect(&filter, Sysno::execve, &[0, 0, 0, wrong], Notify);
    }
}

#[test]
fn threads_are_always_allowed_and_namespaces_never() {
    let thread = (libc::CLONE_THREAD | libc::CLONE_FILES | libc::CLONE_VM) as u64;
    for (child_programs, fork) in [(false, Notify), (true, Allow)] {
        let filter = filter(child_programs, false);
        expect(&filter, Sysno::clone, &[thread], Allow);
        expect(&filter, Sysno::clone, &[libc::SIGCHLD as u64], fork);
        expect(&filter, Sysno::clone, &[libc::CLONE_PARENT as u64], Notify);
        expect(&filter, Sysno::clone, &[libc::CLONE_NEWUSER as u64], Notify);
        expect(&filter, Sysno::clone, &[thread | libc::CLONE_NEWNET as u64], Notify);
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
    expect(&filter(false, true), Sysno::mmap, &mmap(libc::MAP_SHARED), Notify);
    expect(&filter(false, true), Sysno::mmap, &mmap(libc::MAP_PRIVATE), Allow);
    expect(&filter(false, false), Sysno::mmap, &mmap(libc::MAP_SHARED), Allow);
}
