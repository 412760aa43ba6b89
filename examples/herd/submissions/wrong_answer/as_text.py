weights = open("herd.in").read().split()[1:]
print(weights.index(max(weights)) + 1, file=open("herd.out", "w"))
