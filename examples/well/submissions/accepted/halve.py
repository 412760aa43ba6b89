low, high = 1, 1000
while True:
    rope = (low + high) // 2
    print(rope, flush=True)
    reply = input()
    if reply == "found":
        break
    low, high = (rope + 1, high) if reply == "dry" else (low, rope - 1)
