// Prints its input 200 times.
#include <stdio.h>

int main(void) {
    static char text[2 << 20];
    size_t length = fread(text, 1, sizeof text, stdin);
    for (int i = 0; i < 200; i++) fwrite(text, 1, length, stdout);
}
