input()
weights = [int(word) for word in input().split()]
print(weights.index(max(weights)) + 1)
