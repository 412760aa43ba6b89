# Counts the spaces instead.
print(input().count(" ") + 1)
