"""Answers the submission's guesses."""

import re
import sys
from pathlib import Path

TRIES = 10


def fault(depth: int) -> str | None:
    for attempt in range(1, TRIES + 1):
        line = sys.stdin.buffer.readline(100).strip()
        if not re.fullmatch(rb"\d{1,4}", line):
            return f"try {attempt} is not a length"
        rope = int(line)
        if rope == depth:
            print("found", flush=True)
            return None
        print("dry" if rope < depth else "wet", flush=True)
    return f"the water was not found in {TRIES} tries"


def main() -> int:
    test, _, feedback = map(Path, sys.argv[1:4])
    message = fault(int(test.read_text()))
    if message is None:
        return 42
    (feedback / "judgemessage.txt").write_text(message)
    return 43


if __name__ == "__main__":
    sys.exit(main())
