"""Each side has a folder of its own. What one writes there is copied to the other's."""

from __future__ import annotations

import os
import stat
import sys
from typing import Any, Callable, Iterator

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.chdir", "subprocess.Popen"}
# What Python could be led to run.
CODE = (".py", ".pyc", ".pth", ".so")


def copy_tree(source: str, left_out: str = "") -> list[str]:
    """Copies a folder's files to the current one, and returns their paths."""
    copied = []
    for folder, folders, files in os.walk(source):
        folders[:] = [name for name in folders if os.path.join(folder, name) != left_out]
        os.makedirs(os.path.relpath(folder, source), exist_ok=True)
        for name in files:
            copied.append(os.path.relpath(os.path.join(folder, name), source))
            with open(os.path.join(folder, name), "rb") as old, open(copied[-1], "wb") as new:
                new.write(old.read())
    return copied


class Folder:
    def __init__(self, private: list[str], may_change: Callable[[str], bool]) -> None:
        """The `private` paths are never sent, nor changed by the other side.

        `may_change` is asked before that changes any other file that was here from the start.
        """
        self.root = os.getcwd()
        self.private = set(private)
        self.known = dict(self.scan(""))
        self.first, self.may_change = set(self.known), may_change
        self.is_in_use = False
        sys.addaudithook(self.notice)

    def notice(self, event: str, args: tuple[Any, ...]) -> None:
        """Most tests write no file, and then the folder is never looked at."""
        if event in CHANGES or event == "open" and args[2] & WRITING:
            self.is_in_use = True

    def scan(self, folder: str) -> Iterator[tuple[str, tuple[int, int] | None]]:
        with os.scandir(os.path.join(self.root, folder)) as entries:
            found = [
                (os.path.join(folder, one.name), one.stat(follow_symlinks=False)) for one in entries
            ]
        for name, status in found:
            if stat.S_ISDIR(status.st_mode):
                yield name, None
                yield from self.scan(name)
            elif stat.S_ISREG(status.st_mode) and self.is_shared(name):
                yield name, (status.st_mtime_ns, status.st_size)

    def name(self, path: Any) -> str:
        """Where `path` really leads, from this folder."""
        text = os.fsdecode(path)[:4096].replace("\0", "")
        return os.path.relpath(os.path.realpath(text), self.root)

    def is_shared(self, name: str) -> bool:
        return name not in self.private and not name.endswith(CODE)

    def changes(self) -> list[tuple[str, str | bool]]:
        """Each path with its contents, or with True for a folder and False for nothing."""
        if not self.is_in_use:
            return []
        before, self.known = self.known, dict(self.scan(""))
        changes: list[tuple[str, str | bool]] = [
            (name, False) for name in reversed(before) if name not in self.known
        ]
        for name, state in self.known.items():
            if state is None and before.get(name, ()) is not None:
                changes.append((name, True))
            elif state is not None and before.get(name) != state:
                with open(os.path.join(self.root, name), encoding="latin-1", newline="") as file:
                    changes.append((name, file.read()))
        return changes

    def apply(self, changes: list[tuple[str, str | bool]]) -> None:
        for name, contents in changes:
            path = os.path.join(self.root, name)
            if os.path.realpath(path) != f"{self.root}/{name}" or not self.is_shared(name):
                continue
            if name in self.first and not self.may_change(name):
                continue
            try:
                if contents is False:
                    (os.rmdir if os.path.isdir(path) else os.remove)(path)
                elif contents is True:
                    os.mkdir(path, 0o700)
                else:
                    with open(path, "w", encoding="latin-1", newline="") as file:
                        file.write(contents)
            except OSError:
                continue
        if changes:
            self.known = dict(self.scan(""))
