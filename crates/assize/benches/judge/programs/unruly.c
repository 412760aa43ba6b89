// Does what its input says. Each misdeed is small and ends by itself, with or without a sandbox.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void *nap(void *unused) {
    sleep(3);
    return unused;
}

static char heap[64 << 20];

int main(void) {
    char deed[16];
    if (scanf("%15s", deed) != 1) return 1;
#define IS(name) (strcmp(deed, name) == 0)
    if (IS("wrong")) return puts("no") < 0;
    if (IS("crash")) abort();
    if (IS("hoard")) memset(heap, 1, sizeof heap), nap(heap);
    if (IS("spin")) while (clock() < CLOCKS_PER_SEC) {}
    if (IS("sleep")) nap(NULL);
    if (IS("flood")) for (int i = 0; i < 32; i++) fwrite(heap, 1, 1 << 16, stdout);
    if (IS("threads")) for (int i = 0; i < 4; i++) pthread_create(&(pthread_t){0}, NULL, nap, NULL);
    if (IS("litter")) {
        for (int i = 0; i < 20 && mkdir("in", 0700) == 0 && chdir("in") == 0; i++) {
            if (write(creat("file", 0), heap, 1 << 14) < 0) return 1;
        }
    }
    if (IS("orphans")) {
        for (int i = 0; i < 16; i++) {
            if (fork() == 0) return close(1), close(2), nap(NULL) != NULL;
        }
    }
    return puts("yes") < 0;
}
