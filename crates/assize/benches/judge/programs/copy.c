// Prints its input.
#include <unistd.h>

int main(void) {
    static char buffer[1 << 16];
    ssize_t count;
    while ((count = read(0, buffer, sizeof buffer)) > 0)
        if (write(1, buffer, count) != count) return 1;
}
