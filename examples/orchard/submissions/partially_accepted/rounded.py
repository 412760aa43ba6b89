n = int(input())
print(int(n * (n + 1) * (2 * n + 1) / 6))
