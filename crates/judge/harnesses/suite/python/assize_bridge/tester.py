"""The tests' end, and the rules by which it gives the submission nothing to cheat with.

- Comparisons are made here. An object of the submission's equals no data, whatever it claims.
- A test uses only the attributes and operators that it used on the reference solution. So where
  that gave a number, `result - expected` is never the submission's to answer.
- The submission can use only what a test has handed it, and cannot look inside that.
"""

from __future__ import annotations

import builtins
import io
import os
import sys
import threading
import unittest
from types import FrameType
from typing import Any, Callable, NoReturn

from . import CannotCross
from .folder import Folder
from .peer import Peer
from .standin import COMPARISONS, OPERATORS, Attributes, Meta
from .surroundings import Surroundings

HERE = os.path.dirname(__file__)
TRUST = "which would let the submission decide this test: see trust_equality in docs/suites.md"


class Tester(Peer):
    def __init__(
        self,
        plan: dict[str, Any],
        files: list[str],
        give_up: Callable[[str | None, bool], NoReturn],
    ) -> None:
        super().__init__(1, Folder(files))
        self.files = {os.path.join(self.folder.root, name): name for name in files}
        self.give_up = give_up
        self.trusts_equality: bool = plan["trusts_equality"]
        self.is_learning = plan["habits"] is None
        self.words: set[str] = set() if self.is_learning else set(plan["habits"]["words"])
        self.output_limit: int = plan["output_limit"]
        self.output = 0
        self.last_trace: tuple[BaseException | None, str] = None, ""
        self.surroundings = Surroundings(self.folder)
        self.lock = threading.RLock()
        self.is_serving = False
        sys.addaudithook(self.guard_files)

    def ask(self, *question: object) -> Any:
        with self.lock:
            return super().ask(*question)

    def is_habit(self, word: str) -> bool:
        if self.is_learning:
            self.words.add(word)
        return word in self.words

    def allows(self, name: str) -> bool:
        """Whether the code that is running used `name` on the reference solution."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename.startswith(HERE):
            frame = frame.f_back
        user = frame.f_code if frame else self.allows.__code__
        # pytest looks for marks and fixtures on whatever a test's module holds.
        if "/_pytest/" in user.co_filename and not user.co_filename.endswith("monkeypatch.py"):
            return False
        while frame and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        test = f"{self.files[frame.f_code.co_filename]} {frame.f_code.co_name}" if frame else ""
        return self.is_habit(f"{test} {user.co_name} {name}")

    def attribute(self, action: str, target: object, name: str, *value: object) -> Any:
        if not self.allows(name):
            raise AttributeError(unlike_reference(target, f"the attribute {name!r}"))
        return self.ask(action, target, name, *value)

    def special(
        self, target: object, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        has: frozenset[str] = getattr(type(target), "_assize_traits", frozenset())
        is_trusted = self.trusts_equality and all(isinstance(one, Attributes) for one in args)
        if name == "__hash__" and not (is_trusted and name in has):
            return object.__hash__(target)
        if name in COMPARISONS and not (is_trusted and name in has):
            return self.compare(target, name, args[0], name in has)
        if name == "__contains__" and not (self.trusts_equality and self.allows(name)):
            if "__iter__" not in has:
                raise CannotCross(
                    f"`in` would ask the submission's {type(target).__name__}, {TRUST}"
                )
            return any(
                item is args[0] or item == args[0]
                for item in self.special(target, "__iter__", (), {})
            )
        if name in OPERATORS and not self.allows(name):
            raise CannotCross(unlike_reference(target, name))
        return super().special(target, name, args, keywords)

    def compare(self, target: object, name: str, other: object, is_defined: bool) -> object:
        if not is_defined:
            return NotImplemented
        if name in ("__eq__", "__ne__") and type(copy := self.ask("plain", target)) in (
            list,
            dict,
            set,
        ):
            return (copy == other) == (name == "__eq__")
        if isinstance(other, Attributes) and other is not target:
            raise CannotCross(
                f"comparing two {type(target).__name__} objects would ask one, {TRUST}"
            )
        return NotImplemented

    def perform(self, action: str, /, *args: Any) -> Any:
        was_serving, self.is_serving = self.is_serving, True
        try:
            if action == "nothing":
                return None
            if action == "input":
                return builtins.input(*args)
            if action == "stdin" and args[0] in ("read", "readline"):
                return getattr(sys.stdin, args[0])(*args[1:])
            target, name = args[:2]
            if id(target) not in self.handed_over or type(name) is not str:
                raise CannotCross("no test has handed this to the submission")
            if action != "special" and (name.startswith("_") or not self.is_open(target)):
                if name not in ("__name__", "__doc__") or action != "get":
                    raise AttributeError(
                        f"{name!r} of this {type(target).__name__} cannot cross the bridge"
                    )
            return super().perform(action, *args)
        finally:
            self.is_serving = was_serving

    def is_open(self, target: object) -> bool:
        """Whether it was made to be handed over: a mock, a stream, or of a test's own class."""
        kind = target if isinstance(target, type) else type(target)
        home = getattr(sys.modules.get(kind.__module__), "__file__", None)
        is_made = home in self.files or kind.__module__ in ("unittest.mock", "random")
        is_made = is_made or kind.__name__ in ("SimpleNamespace", "TextIOWrapper")
        return is_made and not issubclass(kind, unittest.TestCase) or isinstance(target, io.IOBase)

    def guard_files(self, event: str, args: tuple[Any, ...]) -> None:
        """A test may hand over something that opens files, such as a mock around `open`."""
        if self.is_serving and event == "open" and args[0] != os.devnull:
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            path = "" if isinstance(args[0], int) else os.path.realpath(os.fsdecode(args[0]))
            name = os.path.relpath(path or "/", self.folder.root)
            if not is_import and (
                name.startswith(("..", "assize")) or not self.folder.is_shared(name)
            ):
                raise PermissionError(f"{args[0]!r} is on the tests' side of the bridge")

    def news(self) -> list[Any]:
        return self.surroundings.changes()

    def hear(self, news: list[Any]) -> None:
        for name, text in zip(news[::2], news[1::2]):
            self.output += len(text) if type(text) is str else self.output_limit + 1
            if self.output > self.output_limit:
                self.give_up("passed the output limit", True)
            (sys.stdout if name == "stdout" else sys.stderr).write(text)

    def lose(self, reason: str | None) -> None:
        """No test gets to catch this."""
        self.give_up(reason, False)

    def rethrown(
        self, error: BaseException, trace: object, question: tuple[Any, ...]
    ) -> BaseException:
        # It would end a test's loop over its cases as if all had passed.
        if isinstance(error, (StopIteration, StopAsyncIteration)) and question[2:3] != (
            "__next__",
        ):
            error = RuntimeError("the submission raised StopIteration")
        self.last_trace = error, trace if type(trace) is str else ""
        return error


def unlike_reference(target: object, use: str) -> str:
    name = target.__name__ if isinstance(target, Meta) else type(target).__name__
    return f"{use} of this {name} cannot cross the bridge: the test expects another type here"
