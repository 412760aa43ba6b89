"""Carries the word from the first pass to the second, and then checks the number."""

import re
import sys
from pathlib import Path


def fault(task: list[str], output: str, feedback: Path) -> str | None:
    # The feedback folder lasts from pass to pass, and the submission never sees it.
    sent = feedback / "sent.txt"
    if task[0] == "receive":
        return None if output == sent.read_text() else f"{sent.read_text()} was sent"
    if not re.fullmatch("[a-z]{1,7}", output):
        return "expected a word of up to 7 letters"
    sent.write_text(task[1])
    (feedback / "nextpass.in").write_text(f"receive {output}\n")
    return None


def main() -> int:
    test, _, feedback = map(Path, sys.argv[1:4])
    output = sys.stdin.buffer.read().decode(errors="replace").strip()
    message = fault(test.read_text().split(), output, feedback)
    if message is None:
        return 42
    (feedback / "judgemessage.txt").write_text(message)
    return 43


if __name__ == "__main__":
    sys.exit(main())
