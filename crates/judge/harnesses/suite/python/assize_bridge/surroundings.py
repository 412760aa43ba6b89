"""What tests change around the code that they try, and the submission's side has to follow."""

from __future__ import annotations

import importlib
import os
import random
import sys
from typing import Any

from .folder import Folder

PATCHABLE = {
    "builtins": "print open",
    "getpass": "getpass",
    "os": "getcwd listdir remove",
    "os.path": "exists getsize isdir isfile",
    "random": "choice choices gauss randint random randrange sample shuffle uniform",
    "sys": "exit",
    "time": "monotonic perf_counter sleep time",
}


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

    def environment(self) -> dict[str, str]:
        """pytest keeps the name of the test there."""
        return {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}

    def changes(self) -> list[tuple[str, object]]:
        changes, self.untold = self.untold, []
        for key, (names, name) in self.places.items():
            if names[name] is not self.told[key]:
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
