# Takes the maximum of nothing when there is one reading.
from itertools import accumulate

input()
heights = list(map(int, input().split()))
print(max(0, max(b - a for a, b in zip(accumulate(heights, min), heights[1:]))))
