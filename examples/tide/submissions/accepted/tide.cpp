#include <algorithm>
#include <iostream>

int main() {
    int n;
    std::cin >> n;
    long long lowest = 1LL << 40, best = 0;
    for (long long height; n-- && std::cin >> height;) {
        lowest = std::min(lowest, height);
        best = std::max(best, height - lowest);
    }
    std::cout << best << '\n';
}
