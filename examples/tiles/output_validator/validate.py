"""Accepts any rectangle of the right area."""

import re
import sys
from pathlib import Path


def fault(tiles: int, possible: bool, words: list[bytes]) -> str | None:
    if words == [b"impossible"]:
        return "there is a rectangle" if possible else None
    if len(words) != 2 or not all(re.fullmatch(rb"\d{1,13}", word) for word in words):
        return "expected two numbers, or the word impossible"
    width, height = map(int, words)
    if min(width, height) < 2:
        return "a side is shorter than 2"
    if width * height != tiles:
        return f"{width} by {height} takes {width * height} tiles, not {tiles}"
    return None


def main() -> int:
    test, answer, feedback = map(Path, sys.argv[1:4])
    possible = answer.read_text().strip() != "impossible"
    message = fault(int(test.read_text()), possible, sys.stdin.buffer.read().split())
    if message is None:
        return 42
    (feedback / "judgemessage.txt").write_text(message)
    return 43


if __name__ == "__main__":
    sys.exit(main())
