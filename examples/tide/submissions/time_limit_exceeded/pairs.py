# Tries every pair of readings.
n = int(input())
heights = list(map(int, input().split()))
print(max(heights[j] - heights[i] for j in range(n) for i in range(j + 1)))
