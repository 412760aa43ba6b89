// Never flushes, so both sides wait.
#include <stdio.h>

int main(void) {
    char reply[8] = "";
    for (int low = 1, high = 1000; reply[0] != 'f';) {
        int rope = (low + high) / 2;
        printf("%d\n", rope);
        if (scanf("%7s", reply) != 1) return 1;
        if (reply[0] == 'd') low = rope + 1;
        else high = rope - 1;
    }
}
