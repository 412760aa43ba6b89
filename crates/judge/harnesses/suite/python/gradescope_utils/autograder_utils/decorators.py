"""What a test says of itself."""

from __future__ import annotations

import functools
from typing import Any, Callable

Decorator = Callable[[Any], Any]


def _stating(**facts: object) -> Decorator:
    def decorate(test: Any) -> Any:
        vars(test).update((f"__{name}__", value) for name, value in facts.items())
        return test

    return decorate


def _noting(parameter: str, key: str, **facts: object) -> Decorator:
    """The test gets a function as `parameter`, and what it gives that is noted under `key`."""

    def decorate(test: Any) -> Any:
        notes = vars(test).setdefault("__assize_notes__", {})

        @functools.wraps(test)
        def run(*args: object, **keywords: object) -> object:
            keywords[parameter] = functools.partial(notes.__setitem__, key)
            return test(*args, **keywords)

        return _stating(**facts)(run)

    return decorate


def weight(val: float) -> Decorator:
    return _stating(weight=val)


def number(val: object) -> Decorator:
    return _stating(number=val)


def visibility(val: str) -> Decorator:
    return _stating(visibility=val)


def tags(*args: str) -> Decorator:
    return _stating(tags=args)


def hide_errors(val: str = "Test failed") -> Decorator:
    return _stating(hide_errors=val)


def partial_credit(weight: float) -> Decorator:
    return _noting("set_score", "score", weight=weight)


def leaderboard(column_name: str, sort_order: str = "desc") -> Decorator:
    return _noting("set_leaderboard_value", "leaderboard", leaderboard=(column_name, sort_order))
