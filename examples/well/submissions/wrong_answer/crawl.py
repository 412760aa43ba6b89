# Runs out of tries, and then crashes at the end of its input.
for rope in range(1, 1001):
    print(rope, flush=True)
    if input() == "found":
        break
