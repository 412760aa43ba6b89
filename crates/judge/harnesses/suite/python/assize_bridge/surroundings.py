"""What tests change around the code that they try, and the submission's side has to follow."""

from __future__ import annotations

import importlib
import os
import random
import sys
from types import ModuleType
from typing import Any

from .folder import Folder

# Tests also replace these by plain assignment.
PATCHABLE = {
    "builtins": "print open",
    "os": "getcwd",
    "random": "choice randint random",
    "time": "sleep",
}
CARRIED_OTHERWISE = ("builtins.input", "random.seed")


class Surroundings:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.places = {
            f"{module}.{name}": (vars(importlib.import_module(module)), name)
            for module, names in PATCHABLE.items()
            for name in names.split()
        }
        self.originals = {key: names[name] for key, (names, name) in self.places.items()}
        self.told: dict[str, Any] = dict(self.originals, folder=".")
        self.untold: list[tuple[str, object]] = [("root", folder.root)]
        seed = random.seed

        def seed_both(a: Any = None, version: int = 2) -> None:
            seed(a, version)
            self.untold.append(("seed", a))

        setattr(random, "seed", seed_both)

    def follow_patches(self, monkeypatch: Any) -> None:
        """Those of `mock` and `monkeypatch` then count on any module that both sides can import."""
        mock = sys.modules.get("unittest.mock")
        set_attribute, enter = monkeypatch.setattr, mock and mock._patch.__enter__

        def set_and_follow(patcher: Any, *args: object, **keywords: object) -> None:
            set_attribute(patcher, *args, **keywords)
            self.follow(*patcher._setattr[-1])

        def enter_and_follow(patcher: Any) -> object:
            new = enter and enter(patcher)
            self.follow(patcher.target, patcher.attribute, patcher.temp_original)
            return new

        monkeypatch.setattr = set_and_follow
        if mock:
            mock._patch.__enter__ = enter_and_follow

    def follow(self, module: object, name: str, original: object) -> None:
        if type(module) is ModuleType and callable(original) and name in vars(module):
            key = f"{module.__name__}.{name}"
            if key not in self.places and key not in CARRIED_OTHERWISE:
                self.places[key] = vars(module), name
                self.originals[key] = self.told[key] = original

    def environment(self) -> dict[str, str]:
        """pytest keeps the name of the test there."""
        return {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}

    def changes(self) -> list[tuple[str, object]]:
        changes, self.untold = self.untold, []
        for key, (names, name) in self.places.items():
            if names.get(name, self.told[key]) is not self.told[key]:
                self.told[key] = names[name]
                changes.append((key, None if names[name] is self.originals[key] else names[name]))
        now: dict[str, object] = {
            "argv": tuple(sys.argv),
            "environ": tuple(self.environment().items()),
        }
        if self.folder.is_in_use:
            now["folder"] = os.path.relpath(self.originals["os.getcwd"](), self.folder.root)
        changes += [(key, value) for key, value in now.items() if self.told.get(key) != value]
        self.told.update(now)
        return changes
