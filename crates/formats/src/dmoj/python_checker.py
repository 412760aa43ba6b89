"""Runs a DMOJ checker, a module with a function `check`, as an ICPC output validator."""

from __future__ import annotations

import importlib.util
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType


@dataclass
class CheckerResult:
    passed: bool
    points: float
    feedback: str | None = None
    extended_feedback: str | None = None


def utf8text(text: str | bytes, errors: str = "strict") -> str:
    return text.decode(errors=errors) if isinstance(text, bytes) else text


def utf8bytes(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def standard(output: bytes, answer: bytes, **_: object) -> bool:
    def lines(text: bytes) -> list[list[bytes]]:
        return [line.split() for line in text.splitlines() if line.split()]

    return lines(output) == lines(answer)


def load(path: Path) -> ModuleType:
    """Imports the checker, with stand-ins for the parts of DMOJ that it may use."""
    modules: dict[str, dict[str, object]] = {
        "dmoj": {},
        "dmoj.checkers": {},
        "dmoj.checkers.standard": {"check": standard},
        "dmoj.result": {"CheckerResult": CheckerResult},
        "dmoj.utils": {},
        "dmoj.utils.unicode": {"utf8text": utf8text, "utf8bytes": utf8bytes},
    }
    for name, members in modules.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(members)
    spec = importlib.util.spec_from_file_location("checker", path)
    assert spec and spec.loader
    checker = sys.modules["checker"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(checker)
    return checker


def main() -> int:
    test, answer, feedback = map(Path, sys.argv[1:4])
    check = load(Path(__file__).with_name("checker.py")).check
    output, keywords = sys.stdin.buffer.read(), json.loads(sys.argv[4])
    try:
        result = check(output, answer.read_bytes(), judge_input=test.read_bytes(), **keywords)
    except UnicodeDecodeError:
        result = CheckerResult(False, 0, "the output is not UTF-8")
    if isinstance(result, CheckerResult):
        message = "\n".join(filter(None, [result.feedback, result.extended_feedback]))
        (feedback / "judgemessage.txt").write_text(message)
        (feedback / "score.txt").write_text(str(result.points))
        result = result.passed
    return 42 if result else 43


if __name__ == "__main__":
    sys.exit(main())
