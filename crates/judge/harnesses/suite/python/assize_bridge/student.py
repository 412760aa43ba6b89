"""The submission's end. The submission can change it, so it keeps no secret and no rule."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import io
import logging
import os
import sys
import threading
import traceback
import warnings
from types import ModuleType
from typing import Any

from . import CannotCross, Lost
from .folder import Folder
from .peer import Peer
from .plain import named

MOST_HELD_BACK = 1 << 18


class Printed(io.RawIOBase):
    """What is printed goes to the tests' own streams, where they may capture it."""

    def __init__(self, student: Student, name: str) -> None:
        self.student, self.name = student, name

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        student = self.student
        student.printed += self.name, bytes(data).decode(errors="replace")
        student.held_back += len(data) + 16
        if (
            student.held_back > MOST_HELD_BACK
            and threading.current_thread() is threading.main_thread()
        ):
            student.ask("nothing")
        return len(data)


class Typed(io.TextIOBase):
    """What is read comes from the tests' standard input, which they may replace."""

    def __init__(self, student: Student) -> None:
        self.student = student

    def read(self, size: int | None = -1) -> Any:
        return self.student.ask("stdin", "read", size)

    def readline(self, size: int | None = -1) -> Any:
        return self.student.ask("stdin", "readline", size)


class Logged(logging.Handler):
    """The tests' own loggers decide what becomes of a record."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def emit(self, record: logging.LogRecord) -> None:
        self.student.printed += "log", (record.name, record.levelno, record.getMessage())


class Student(Peer):
    def __init__(self) -> None:
        super().__init__(2, Folder([], lambda name: True))
        self.printed: list[object] = []
        self.held_back = 0
        self.their_root = self.folder.root
        self.originals: dict[str, Any] = {}
        for name in "stdout", "stderr":
            stream: Any = Printed(self, name)
            setattr(sys, name, io.TextIOWrapper(stream, "utf-8", write_through=True))
        logging.basicConfig(level=logging.NOTSET, handlers=[Logged(self)])
        warnings.simplefilter("always")
        setattr(
            warnings, "showwarning", lambda warning, *_: self.printed.extend(("warning", warning))
        )
        setattr(sys, "stdin", Typed(self))
        setattr(builtins, "input", lambda *prompt: self.ask("input", *map(str, prompt)))

    def serve(self) -> None:
        try:
            while True:
                self.answer(self.receive()[1:])
                self.shared.trim()
        except Lost:
            os._exit(0)

    def ask(self, *question: object) -> Any:
        if threading.current_thread() is not threading.main_thread():
            raise CannotCross("only the submission's main thread can call across the bridge")
        return super().ask(*question)

    def perform(self, action: str, /, *args: Any) -> Any:
        service = getattr(self, f"do_{action}", None)
        return service(*args) if service else super().perform(action, *args)

    def do_import(self, name: str, again: bool) -> tuple[int, bool]:
        is_loaded = name in sys.modules
        module = importlib.import_module(name)
        if again and is_loaded:
            importlib.reload(module)
        return self.number(module), hasattr(module, "__path__")

    def do_names(self, module: ModuleType, only_own: bool) -> tuple[str, ...]:
        """Those that `import *` takes. `only_own` leaves out what the module has imported."""

        def is_own(value: object) -> bool:
            home = getattr(value, "__module__", None) if callable(value) else module.__name__
            is_ours = str(home).startswith(module.__name__) and not isinstance(value, ModuleType)
            return is_ours or not only_own

        public = (name for name, value in vars(module).items() if name[0] != "_" and is_own(value))
        return tuple(getattr(module, "__all__", public))

    def do_plain(self, target: Any) -> object:
        return next((kind(target) for kind in (list, dict, set) if isinstance(target, kind)), None)

    def do_run(self, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        found = named(name)(*args, **keywords)
        return {name: value for name, value in found.items() if not name.startswith("__")}

    def do_spawn(self, command: Any, keywords: dict[str, Any], files: dict[str, str]) -> object:
        keywords.update(
            (name, open(path, "r" if name == "stdin" else "a")) for name, path in files.items()
        )
        env = keywords["env"] = dict(keywords.get("env") or os.environ)
        env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
        if not isinstance(command, (str, bytes, os.PathLike)) and command[0] in (
            "python",
            "python3",
        ):
            command = [sys.executable, *command[1:]]
        return named("subprocess.Popen")(command, **keywords)

    def news(self) -> list[Any]:
        printed, self.printed, self.held_back = self.printed, [], 0
        return printed

    def hear(self, news: list[Any]) -> None:
        for name, value in news:
            module, _, attribute = name.rpartition(".")
            if name == "root":
                self.their_root = value
            elif name == "folder":
                os.chdir(os.path.join(self.folder.root, value))
            elif name == "seed":
                self.originals.get("random.seed", named("random.seed"))(value)
            elif name == "argv":
                sys.argv[:] = value
            elif name == "environ":
                os.environ.clear()
                os.environ.update(value)
            else:
                with contextlib.suppress(ImportError, AttributeError):
                    original = self.originals.setdefault(name, named(name))
                    setattr(sys.modules[module], attribute, original if value is None else value)

    def translated(self, text: str, is_outgoing: bool) -> str:
        """A path in one side's folder means the same path in the other's."""
        ours, theirs = self.folder.root, self.their_root
        return text.replace(ours, theirs) if is_outgoing else text.replace(theirs, ours)

    def trace(self, error: BaseException) -> str:
        frames = traceback.StackSummary.extract(
            traceback.walk_tb(error.__traceback__), lookup_lines=False
        )
        own = [frame for frame in frames if frame.filename.startswith(self.folder.root + "/")]
        own = [frame for frame in own if "/__assize__/" not in frame.filename]
        return "".join(traceback.format_list(own[-8:])).replace(f'"{self.folder.root}/', '"')
