// A million one-byte writes. With an argument, it first installs a filter that allows every call.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {1, &allow};
    if (argc > 1 && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                     prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))) {
        return 1;
    }
    int null = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 1000000; i++) {
        if (write(null, argv[0], 1) != 1) return 1;
    }
    return 0;
}
