// imitate HOST COMMAND [ARG…]: runs a command with some system calls failing as they do on that host.
//
//   pod         a Kubernetes pod under the "restricted" standard
//   no-tracing  the same, where ptrace is forbidden too
//   old-kernel  no namespaces, Landlock, seccomp listener, pidfd, openat2 or clone3
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sock_filter program[128];
static unsigned short length;

static void add(unsigned short code, unsigned value, unsigned char skip_unless) {
    program[length++] = (struct sock_filter){code, 0, skip_unless, value};
}

// With no bits, the call always fails. Otherwise it does if that argument has any of them.
static void fail_with_bits(unsigned call, unsigned argument, unsigned bits, unsigned error) {
    add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
    add(BPF_JMP | BPF_JEQ | BPF_K, call, bits ? 3 : 1);
    if (bits) {
        add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument, 0);
        add(BPF_JMP | BPF_JSET | BPF_K, bits, 1);
    }
    add(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error, 0);
}

static void fail(unsigned call, unsigned error) { fail_with_bits(call, 0, 0, error); }

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    fail(SYS_unshare, EPERM);
    fail(SYS_clone3, ENOSYS);
    if (!strcmp(argv[1], "old-kernel")) {
        unsigned missing[] = {SYS_pidfd_open,       SYS_pidfd_getfd, SYS_pidfd_send_signal,
                              SYS_process_vm_readv, SYS_openat2,     SYS_close_range,
                              SYS_faccessat2,       SYS_statx,       SYS_landlock_create_ruleset};
        for (size_t i = 0; i < sizeof missing / sizeof *missing; i++) fail(missing[i], ENOSYS);
        fail_with_bits(SYS_seccomp, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, ENOSYS);
        fail_with_bits(SYS_clone, 0, CLONE_PIDFD, ENOSYS);
    } else if (!strcmp(argv[1], "pod") || !strcmp(argv[1], "no-tracing")) {
        fail(SYS_process_vm_readv, EPERM);
        fail(SYS_pidfd_getfd, EPERM);
        if (strcmp(argv[1], "pod")) fail(SYS_ptrace, EPERM);
    } else {
        return 2;
    }
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);

    struct sock_fprog filter = {length, program};
    if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
        execvp(argv[2], argv + 2);
    }
    perror(argv[0]);
    return 2;
}
