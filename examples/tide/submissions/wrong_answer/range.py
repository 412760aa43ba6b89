# The highest reading may come before the lowest.
input()
heights = list(map(int, input().split()))
print(max(heights) - min(heights))
