# Crashes unless its first try is right.
print(500, flush=True)
assert input() == "found"
