#include <stdio.h>

int main(void) {
    int n;
    long long lowest = 1LL << 40, best = 0, height;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%lld", &height) == 1) {
        if (height < lowest) lowest = height;
        if (height - lowest > best) best = height - lowest;
    }
    printf("%lld\n", best);
}
