"""The tests' end, and the rules by which it gives the submission nothing to cheat with.

- Comparisons are made here. An object of the submission's equals no data, whatever it claims.
- A test uses only the attributes and operators that it used on the reference solution. So where
  that gave a number, `result - expected` is never the submission's to answer.
- The submission can use only what a test has handed it, and cannot look inside that.
"""

from __future__ import annotations

import builtins
import logging
import os
import sys
import threading
import warnings
from collections import deque
from pathlib import PurePath
from typing import Any, Callable, NoReturn

from . import CannotCross
from .folder import Folder
from .habits import Habits, acting_frame
from .lending import may_use
from .peer import Peer
from .standin import COMPARISONS, OPERATORS, Attributes, Meta
from .surroundings import Surroundings

INPUT = input
TRUST = "which would let the submission decide this test: see trust_equality in docs/suites.md"


class Tester(Peer):
    def __init__(
        self,
        plan: dict[str, Any],
        files: list[str],
        give_up: Callable[[str | None, bool], NoReturn],
    ) -> None:
        super().__init__(1, Folder(files, lambda name: self.habits.include(f"changes {name}")))
        self.files = {os.path.join(self.folder.root, name): name for name in files}
        self.habits: Habits = Habits(plan["habits"] and plan["habits"]["words"], self.files)
        self.give_up = give_up
        self.trusts_equality: bool = plan["trusts_equality"]
        self.output_limit: int = plan["output_limit"]
        self.output = 0
        self.last_trace: tuple[BaseException | None, str] = None, ""
        self.surroundings = Surroundings(self.folder)
        self.lock = threading.RLock()
        self.is_serving = False
        self.warnings: list[Warning] = []
        self.results: deque[Any] = deque(maxlen=16)
        sys.addaudithook(self.guard_files)

    def ask(self, *question: object) -> Any:
        with self.lock:
            self.results.append(result := super().ask(*question))
            # A test's filter may turn one into an error, which must not come in mid-conversation.
            while self.warnings and not self.depth:
                warnings.warn(self.warnings.pop(0))
            return result

    def own(self, number: int) -> object:
        """Being told of an object's class is not being handed that class."""
        value = self.here[number]
        is_error = isinstance(value, type) and issubclass(value, BaseException)
        return value if is_error or id(value) in self.handed_over else object

    def plain(self, target: object) -> Any:
        """A copy of it, if its class extends a list, a dict or a set."""
        copy = self.ask("plain", target)
        return copy if type(copy) in (list, dict, set) else None

    def attribute(self, action: str, target: object, name: str, *value: object) -> Any:
        if self.habits.allow(name):
            return self.ask(action, target, name, *value)
        if action == "get" and any(hasattr(kind, name) for kind in (list, dict, set)):
            if name != "__doc__" and (copy := self.plain(target)) is not None:
                return getattr(copy, name)
        raise AttributeError(unlike_reference(target, f"the attribute {name!r}"))

    def special(
        self, target: object, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        has: frozenset[str] = getattr(type(target), "_assize_traits", frozenset())
        kinds = ["object" if isinstance(one, Attributes) else "data" for one in args]
        is_trusted = self.trusts_equality and name in has and "data" not in kinds
        if name == "__hash__" and not is_trusted:
            # In a set, the reference's objects then meet, and show that the test needs their `==`.
            return (
                0 if "__eq__" in has and self.habits.are_being_learnt else object.__hash__(target)
            )
        if name in COMPARISONS and not is_trusted:
            return self.compare(target, name, args[0]) if name in has else NotImplemented
        if name == "__contains__" and not (self.trusts_equality and self.habits.allow(name)):
            if "__iter__" not in has:
                raise CannotCross(f"`in` would ask this {type(target).__name__}, {TRUST}")
            return args[0] in (item for item in self.special(target, "__iter__", (), {}))
        if name in OPERATORS and not self.habits.allow(f"{name} {kinds}", by_line=True):
            if hasattr(copy := self.plain(target), name):
                return getattr(copy, name)(*args)
            raise CannotCross(unlike_reference(target, name))
        if name == "__exit__" and args[1] is not None:
            return self.leave_block(target, args[1])
        return super().special(target, name, args, keywords)

    def compare(self, target: object, name: str, other: object) -> object:
        if name in ("__eq__", "__ne__") and (copy := self.plain(target)) is not None:
            return (copy == other) == (name == "__eq__")
        if isinstance(other, Attributes) and other is not target and self.habits.are_being_learnt:
            raise CannotCross(
                f"comparing two {type(target).__name__} objects would ask one, {TRUST}"
            )
        return NotImplemented

    def leave_block(self, target: object, error: BaseException) -> bool:
        """A failed check is neither the submission's to read nor to swallow."""
        is_check = isinstance(error, AssertionError) or not isinstance(error, Exception)
        told = AssertionError() if is_check else error
        swallows = super().special(target, "__exit__", (type(told), told, None), {})
        return (
            bool(swallows)
            and not is_check
            and self.habits.allow(f"swallows {type(error).__name__}")
        )

    def perform(self, action: str, /, *args: Any) -> Any:
        was_serving, self.is_serving = self.is_serving, True
        try:
            if action == "nothing":
                return None
            if action == "input":
                if type(sys.stdin).__name__ == "DontReadFromInput" and builtins.input is INPUT:
                    raise EOFError("the submission reads input, and this test gives none")
                return builtins.input(*args)
            if action == "stdin" and args[0] in ("read", "readline"):
                return getattr(sys.stdin, args[0])(*args[1:])
            target, name = args[:2]
            if id(target) not in self.handed_over or type(name) is not str:
                raise CannotCross("no test has handed this to the submission")
            if not may_use(action, target, name, self.files):
                raise AttributeError(
                    f"{name!r} of this {type(target).__name__} cannot cross the bridge"
                )
            return super().perform(action, *args)
        finally:
            self.is_serving = was_serving

    def guard_files(self, event: str, args: tuple[Any, ...]) -> None:
        """The submission may choose the path that a test opens, or get a mock around `open`."""
        if event != "open" or isinstance(args[0], int) or args[0] == os.devnull:
            return
        opener = acting_frame().f_code.co_filename
        if opener in self.files or self.is_serving and not opener.startswith("<frozen importlib"):
            name = self.folder.name(args[0])
            if not name.startswith("..") and self.folder.is_shared(name):
                return
            paths = (one for one in self.results if isinstance(one, (str, bytes, PurePath)))
            is_chosen = self.is_serving or any(self.folder.name(path) == name for path in paths)
            use = "opens " + (name if name in self.folder.private else "another file")
            if is_chosen or not self.habits.allow(use, by_line=True):
                raise PermissionError(f"{args[0]!r} is on the tests' side of the bridge")

    def news(self) -> list[Any]:
        return self.surroundings.changes()

    def hear(self, news: list[Any]) -> None:
        for kind, said in zip(news[::2], news[1::2]):
            text = said[-1] if type(said) is tuple and said else said
            self.output += len(text) if type(text) is str else 100
            if self.output > self.output_limit:
                self.give_up("passed the output limit", True)
            if kind == "log":
                logging.getLogger(said[0]).log(said[1], said[2])
            elif kind == "warning":
                self.warnings.append(said)
            else:
                (sys.stdout if kind == "stdout" else sys.stderr).write(said)

    def lose(self, reason: str | None) -> None:
        """No test gets to catch this."""
        self.give_up(reason, False)

    def rethrown(
        self, error: BaseException, trace: object, question: tuple[Any, ...]
    ) -> BaseException:
        # It would end a test's loop over its cases as if all had passed.
        is_asked_for = question[2:3] == ("__next__",)
        if isinstance(error, (StopIteration, StopAsyncIteration)) and not is_asked_for:
            error = RuntimeError("the submission raised StopIteration")
        self.last_trace = error, trace if type(trace) is str else ""
        return error


def unlike_reference(target: object, use: str) -> str:
    name = target.__name__ if isinstance(target, Meta) else type(target).__name__
    return f"{use} of this {name} cannot cross the bridge: the test expects another type here"
