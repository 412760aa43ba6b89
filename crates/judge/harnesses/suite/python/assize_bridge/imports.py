"""The ways in which a test reaches the submission: by importing it, or by running it."""

from __future__ import annotations

import runpy
import subprocess
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

from . import CannotCross
from .habits import acting_frame
from .standin import is_local
from .tester import Tester


class Module(ModuleType):
    """Holds nothing but its submodules."""

    __doc__ = property(lambda self: self.__getattr__("__doc__"))  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        finder = self.__loader__
        assert isinstance(finder, Finder)
        if acting_frame().f_code.co_filename.endswith("/doctest.py"):
            raise CannotCross("doctest cannot find its examples across the bridge")
        if name == "__all__":
            return finder.exported(self)
        if is_local(name) or name.startswith(("pytest", "_pytest", "_fixture")):
            raise AttributeError(name)
        return finder.tester.ask("get", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if is_local(name) or isinstance(value, Module):
            super().__setattr__(name, value)
        else:
            getattr(self.__loader__, "tester").ask("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        getattr(self.__loader__, "tester").ask("delete", self, name)

    def __dir__(self) -> Any:
        return getattr(self.__loader__, "tester").special(self, "__dir__", (), {})


class Finder:
    def __init__(self, tester: Tester, plan: dict[str, Any]) -> None:
        self.tester = tester
        self.packages = {name.partition(".")[0] for name in plan["modules"]}
        self.exports: dict[str, list[str]] = (plan["habits"] or {}).get("exports", {})
        self.imported: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name.partition(".")[0] in self.packages else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        try:
            number, is_package = self.tester.ask("import", name, name in self.imported)
        except SystemExit:
            raise ImportError(f"{name} ended the program as it was imported") from None
        self.imported.add(name)
        self.tester.meet(int(number), module)
        if is_package:
            module.__path__ = []

    def exported(self, module: ModuleType) -> list[str]:
        """With any more, the submission could replace the test's own names."""
        names = self.tester.ask("names", module, self.tester.habits.are_being_learnt)
        if self.tester.habits.are_being_learnt:
            self.exports[module.__name__] = sorted(names)
        return [name for name in self.exports.get(module.__name__, ()) if name in names]


def popen(tester: Tester) -> type:
    class Popen:
        """The program runs on the submission's side."""

        def __init__(self, args: object, bufsize: int = -1, **keywords: Any) -> None:
            if not tester.habits.include("subprocess"):
                raise CannotCross("this test ran no program with the reference solution")
            streams = {name: keywords.get(name) for name in ("stdin", "stdout", "stderr")}
            files = {
                name: keywords.pop(name).name
                for name, file in streams.items()
                if hasattr(file, "name")
            }
            if keywords.get("env") is not None:
                keywords["env"] = dict(keywords["env"])
            self.args = args
            self.process = tester.ask("spawn", args, dict(keywords, bufsize=bufsize), files)

        def __getattr__(self, name: str) -> Any:
            return tester.ask("get", self.process, name)

        def __enter__(self) -> Popen:
            return self

        def __exit__(self, *error: object) -> None:
            tester.special(self.process, "__exit__", (None, None, None), {})

        def __class_getitem__(cls, item: object) -> type:
            return cls

    return Popen


def install(tester: Tester, plan: dict[str, Any]) -> Finder:
    def run(name: str) -> Callable[..., Any]:
        return lambda *args, **keywords: tester.ask("run", f"runpy.{name}", args, keywords)

    finder = Finder(tester, plan)
    sys.meta_path.insert(0, finder)
    setattr(subprocess, "Popen", popen(tester))
    vars(runpy).update((name, run(name)) for name in ("run_module", "run_path"))
    return finder
