"""The lists, dicts and the like that both sides have a copy of, and that are kept alike."""

from __future__ import annotations

import itertools
from operator import is_
from typing import Any, Iterator, NamedTuple

from .plain import MUTABLE

# Each is looked at before every message, so only the latest outlast the call that carried them.
MOST_KEPT = 128
MOST_ITEMS_KEPT = 4096


class Copy(NamedTuple):
    kind: str
    value: Any
    items: list[Any]

    def has_changed(self) -> bool:
        now = MUTABLE[self.kind].items(self.value)
        if len(now) != len(self.items):
            return True
        return now != self.items if self.is_raw() else not all(map(is_, now, self.items))

    def is_raw(self) -> bool:
        return self.kind in ("builtins.bytearray", "numpy.ndarray")

    def size(self) -> int:
        return len(self.items[0]) // 64 if self.is_raw() else len(self.items)


class Shared:
    """Either side may forget one at any time, as each is always sent whole."""

    def __init__(self, first_number: int) -> None:
        self.copies: dict[int, Copy] = {}
        self.numbers: dict[int, int] = {}
        self.unused = itertools.count(first_number, 2)

    def number(self, value: object) -> int:
        return self.numbers.get(id(value)) or next(self.unused)

    def note(self, number: int, kind: str, value: object) -> None:
        """Takes `value` to be the same on both sides now."""
        self.copies.pop(number, None)
        self.copies[number] = Copy(kind, value, MUTABLE[kind].items(value))
        self.numbers[id(value)] = number

    def changed(self) -> Iterator[object]:
        return (copy.value for copy in list(self.copies.values()) if copy.has_changed())

    def trim(self) -> None:
        count, room = 0, MOST_ITEMS_KEPT
        for number, copy in list(self.copies.items())[::-1]:
            if count < MOST_KEPT and copy.size() <= room:
                count, room = count + 1, room - copy.size()
            else:
                del self.copies[number], self.numbers[id(copy.value)]
