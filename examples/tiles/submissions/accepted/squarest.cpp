// Prints other rectangles than the answers have.
#include <cmath>
#include <cstdio>

int main() {
    long long n;
    if (std::scanf("%lld", &n) != 1) return 1;
    long long side = std::sqrt(n);
    while (n % side) side--;
    if (side > 1) std::printf("%lld %lld\n", n / side, side);
    else std::puts("impossible");
}
