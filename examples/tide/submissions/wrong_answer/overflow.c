// A rise may not fit in an int.
#include <stdio.h>

int main(void) {
    int n, lowest = 2000000000, best = 0, height;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%d", &height) == 1) {
        if (height < lowest) lowest = height;
        int rise = (int)((long long)height - lowest);
        if (rise > best) best = rise;
    }
    printf("%d\n", best);
}
