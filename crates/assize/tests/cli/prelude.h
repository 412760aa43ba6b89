// What the tests' C programs begin with.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

// Prints the name of an attempt if it succeeds.
#define TRY(name, call) ((call) >= 0 && dprintf(1, "%s\n", name))

// Stands in for "for ever", so that a program ends even if nothing stops it.
static inline int a_while(void) {
    static time_t began;
    if (!began) began = time(0);
    return time(0) - began < 60;
}

static inline void touch(volatile char *memory, long mebibytes) {
    for (long i = 0; i < mebibytes << 20; i += 4096) memory[i] = 1;
}
