# Two decimals are not enough.
from math import dist

posts = [tuple(map(int, input().split())) for _ in range(int(input()))]
print(f"{sum(map(dist, posts, posts[1:] + posts[:1])):.2f}")
