task, value = input().split()
if task == "send":
    print("".join(chr(97 + int(digit)) for digit in value[:7]))
else:
    print("".join(str(ord(letter) - 97) for letter in value))
