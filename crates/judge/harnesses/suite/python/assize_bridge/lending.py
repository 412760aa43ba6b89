"""What the submission may do with the objects that tests hand it."""

from __future__ import annotations

import io
import sys
import unittest
from typing import Container


def is_mock(kind: type) -> bool:
    mock = sys.modules.get("unittest.mock")
    return mock is not None and issubclass(kind, mock.NonCallableMock)


def may_use(action: str, target: object, name: str, files: Container[str]) -> bool:
    """`files` are the suite's paths."""
    kind = target if isinstance(target, type) else type(target)
    if action == "special":
        return kind is not target or not is_mock(kind)
    if name.startswith("_"):
        return action == "get" and name in ("__name__", "__doc__")
    if is_mock(kind):
        # A mock's own controls would rewrite its record, or wrap it around anything.
        controls = hasattr(sys.modules["unittest.mock"].NonCallableMock, name)
        return not (controls or name == "method_calls" or name.startswith("assert"))
    if action != "get" and (kind is target or callable(getattr(kind, name, None))):
        return False
    home = getattr(sys.modules.get(kind.__module__), "__file__", None)
    is_usual = kind.__module__ == "random" or kind.__name__ == "SimpleNamespace"
    is_own = home in files and not issubclass(kind, unittest.TestCase)
    return is_own or is_usual or isinstance(target, io.IOBase)
