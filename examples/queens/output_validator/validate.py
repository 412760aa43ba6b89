"""Awards a share of the points for each queen, if none attacks another."""

import sys
from pathlib import Path


def fault(size: int, words: list[bytes]) -> str | None:
    places = [str(place).encode() for place in range(1, size + 1)]
    if len(words) % 2 or any(word not in places for word in words):
        return "expected a row and a column for each queen"
    queens = [(int(row), int(column)) for row, column in zip(words[::2], words[1::2])]
    for down, across in (1, 0), (0, 1), (1, 1), (1, -1):
        if len({row * down + column * across for row, column in queens}) < len(queens):
            return "two queens attack each other"
    return None


def main() -> int:
    test, _, feedback = map(Path, sys.argv[1:4])
    size, words = int(test.read_text()), sys.stdin.buffer.read().split()
    message = fault(size, words)
    if message is None:
        (feedback / "score_multiplier.txt").write_text(str(len(words) / 2 / size))
        return 42
    (feedback / "judgemessage.txt").write_text(message)
    return 43


if __name__ == "__main__":
    sys.exit(main())
