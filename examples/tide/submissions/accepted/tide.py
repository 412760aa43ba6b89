input()
lowest, best = 1 << 40, 0
for height in map(int, input().split()):
    lowest = min(lowest, height)
    best = max(best, height - lowest)
print(best)
