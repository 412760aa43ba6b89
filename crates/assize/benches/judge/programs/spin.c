// Uses 100 ms of CPU time, by its own clock, from the start of main.
#include <time.h>

static long long used(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

int main(void) {
    long long end = used() + 100000000;
    while (used() < end) {}
}
