"""Values as JSON. What JSON lacks is a list, whose first item says what the others are.

| Value | List |
|---|---|
| Plain data that cannot change | its kind, and its parts |
| Plain data that can | its kind, its number, its shape, its items, and whether they are as before |
| The same again in one message | `again`, and its number |
| A class that crosses by name | `named`, and the name |
| Any other class | `class`, its number and, the first time, its name, module, bases and traits |
| Any other object | `object`, its number, its class, and the data that it is made from |
| What the receiver once sent as one of those two | `yours`, and its number |
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import CannotCross
from .plain import CLASSES, FIXED, MUTABLE, kind_of, name_of, named
from .standin import VALUES, Meta, make_class, traits

if TYPE_CHECKING:
    from .peer import Peer

DEEPEST = 120
AS_THEY_ARE = (type(None), bool, float, str)
MOST_BITS = 64


class Encoder:
    """For one message."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.containers: dict[int, tuple[int, str, object]] = {}
        self.classes: set[int] = set()

    def commit(self) -> None:
        """Takes note that the message has been sent."""
        self.peer.described |= self.classes
        for container in list(self.containers.values())[::-1]:
            self.peer.shared.note(*container)

    def all(self, values: Any, depth: int) -> list[Any]:
        if depth > DEEPEST:
            raise CannotCross(
                f"data that is nested more than {DEEPEST} deep cannot cross the bridge"
            )
        return [one if type(one) in AS_THEY_ARE else self.one(one, depth + 1) for one in values]

    def one(self, value: Any, depth: int) -> Any:
        if type(value) is int and value.bit_length() <= MOST_BITS:
            return value
        if id(value) in self.peer.numbers_there:
            return ["yours", self.peer.numbers_there[id(value)]]
        if id(value) in self.containers:
            return ["again", self.containers[id(value)][0]]
        kind = kind_of(value)
        if kind in FIXED:
            return [kind, *self.all(FIXED[kind][0](value), depth)]
        if kind in MUTABLE:
            number = self.peer.shared.number(value)
            self.containers[id(value)] = number, kind, value
            shape = self.all(MUTABLE[kind].shape(value), depth)
            items, copy = (
                self.all(MUTABLE[kind].items(value), depth),
                self.peer.shared.copies.get(number),
            )
            return [kind, number, shape, items, copy is not None and not copy.has_changed()]
        self.peer.handed_over.add(id(value))
        if isinstance(value, type):
            return self.kind(value)
        return [
            "object",
            self.peer.number(value),
            self.kind(type(value)),
            *self.all(data(value), depth),
        ]

    def kind(self, kind: type) -> Any:
        if id(kind) in self.peer.numbers_there:
            return ["yours", self.peer.numbers_there[id(kind)]]
        if name_of(kind) in CLASSES and named(name_of(kind)) is kind:
            return ["named", name_of(kind)]
        number = self.peer.number(kind)
        if number in self.peer.described or number in self.classes:
            return ["class", number]
        bases = [self.kind(base) for base in kind.__bases__]
        self.classes.add(number)
        return ["class", number, kind.__name__, str(kind.__module__), bases, traits(kind)]


def data(value: Any) -> list[Any]:
    """What the stand-in for `value` is made from."""
    if isinstance(value, OSError) and value.filename is not None:
        return [*value.args, value.filename]
    if isinstance(value, BaseException):
        return list(value.__reduce__()[1] if name_of(type(value)) in CLASSES else value.args)
    if isinstance(value, str):
        return [str.__str__(value)]
    return [base(value) for base in VALUES if issubclass(type(value), base)]


class Decoder:
    """For one message, which may be anything. Whatever is wrong with it raises an exception."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.containers: dict[int, object] = {}

    def all(self, nodes: list[Any], depth: int) -> list[Any]:
        if depth > DEEPEST * 2 or type(nodes) is not list:
            raise ValueError
        return [self.one(node, depth + 1) if type(node) in (list, dict) else node for node in nodes]

    def one(self, node: list[Any], depth: int) -> Any:
        tag, rest = node[0], node[1:]
        if tag in FIXED:
            return (FIXED[tag][1] or named(tag))(*self.all(rest, depth))
        if tag in MUTABLE:
            return self.container(tag, rest, depth)
        if tag == "named" and rest[0] in CLASSES:
            return named(rest[0])
        if tag == "again":
            return self.containers[rest[0]]
        if tag == "yours":
            return self.peer.own(rest[0])
        if tag == "class" and rest[0] not in self.peer.there:
            number, name, module, bases, has = rest
            self.peer.meet(
                number, make_class(self.peer, name, str(module), self.all(bases, depth), has)
            )
        elif tag == "object":
            kind, *parts = self.all(rest[1:], depth)
            if rest[0] not in self.peer.there:
                self.peer.meet(rest[0], make_object(self.peer, kind, parts))
        elif tag != "class":
            raise ValueError
        return self.peer.there[rest[0]]

    def container(self, kind: str, parts: list[Any], depth: int) -> object:
        number, shape, items, is_as_before = parts
        copy, shape = self.peer.shared.copies.get(number), self.all(shape, depth)
        if type(number) is not int or copy is not None and copy.kind != kind:
            raise ValueError
        value = copy.value if copy else (MUTABLE[kind].make or named(kind))(*shape)
        self.containers[number] = value
        items = self.all(items, depth)
        if copy is None or not is_as_before:
            MUTABLE[kind].fill(value, items)
        self.peer.shared.note(number, kind, value)
        return value


def make_object(peer: Peer, kind: Any, parts: list[Any]) -> object:
    if kind is object:
        return object()
    # Only its own classes can be made by the other side, and the errors that cross by name.
    is_standin = isinstance(kind, Meta)
    if not is_standin and (name_of(kind) not in CLASSES or not issubclass(kind, BaseException)):
        kind, is_standin = make_class(peer, kind.__name__, kind.__module__, [], []), True
    if not issubclass(kind, BaseException):
        base = next((base for base in VALUES if issubclass(kind, base)), object)
        return base.__new__(kind, *parts[: base is not object])
    error = kind.__new__(kind, *parts)
    try:
        next(base for base in kind.__mro__ if name_of(base) in CLASSES).__init__(error, *parts)
    except (TypeError, AttributeError):
        pass
    if is_standin:
        vars(BaseException)["args"].__set__(error, tuple(parts))
    return error
