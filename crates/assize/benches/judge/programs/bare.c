// bare PROGRAM COUNT GAP_MS: prints the mean seconds to fork, exec and wait, after each idle gap.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    int count = atoi(argv[2]), gap = atoi(argv[3]), status;
    double total = 0;
    for (int i = 0; i < count; i++) {
        if (gap) usleep(gap * 1000);
        double began = now();
        if (fork() == 0) {
            execl(argv[1], argv[1], NULL);
            _exit(127);
        }
        if (wait(&status) < 0 || status != 0) return 1;
        total += now() - began;
    }
    printf("%.9f\n", total / count);
}
