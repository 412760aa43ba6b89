"""What the tests did with the reference solution, which is all that they may do with any other."""

from __future__ import annotations

import os
import sys
from types import FrameType

# These act for whoever calls them.
AGENTS = (os.path.dirname(__file__), os.path.join(os.path.dirname(os.__file__), "pathlib"))


def acting_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(AGENTS):
        frame = frame.f_back
    return frame


class Habits:
    def __init__(self, words: list[str] | None, files: dict[str, str]) -> None:
        """Without `words` they are being learnt. `files` has the suite's names by their paths."""
        self.are_being_learnt = words is None
        self.words = set(words or ())
        self.files = files

    def include(self, word: str) -> bool:
        if self.are_being_learnt:
            self.words.add(word)
        return word in self.words

    def allow(self, use: str, by_line: bool = False) -> bool:
        """Whether the function that is running did the same, or else this very line of it."""
        frame: FrameType | None = acting_frame()
        user = acting_frame().f_code
        # pytest looks for marks and fixtures on whatever a test's module holds.
        if "/_pytest/" in user.co_filename and not user.co_filename.endswith("monkeypatch.py"):
            return False
        while frame and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        place = ""
        if frame:
            part = frame.f_lineno if by_line else frame.f_code.co_name
            place = f"{self.files[frame.f_code.co_filename]}:{part}"
        return self.include(f"{place} {user.co_name} {use}")
