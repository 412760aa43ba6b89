// Opens and closes a file 10,000 times.
#include <fcntl.h>
#include <unistd.h>

int main(void) {
    for (int i = 0; i < 10000; i++) {
        if (close(open("/dev/null", O_RDONLY))) return 1;
    }
    return 0;
}
