"""The closed list of types that cross as data. Nothing else is ever built from a message."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any, Callable, Iterable, NamedTuple


def named(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module), attribute)


def name_of(kind: type) -> str:
    """Later versions of Python have moved some classes into private submodules."""
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def fields(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names]


def pairs(mapping: Any) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


def numpy_type(text: str) -> Any:
    kind = named("numpy.dtype")(text)
    if kind.kind not in "biufcSUmM":
        raise TypeError(text)
    return kind


def numpy_scalar(kind: str, data: bytes) -> Any:
    return named("numpy.frombuffer")(data, numpy_type(kind))[0] if data else ""


CLOCK = ("hour", "minute", "second", "microsecond", "tzinfo")

# What each is taken apart into, and what puts it together if its class does not.
FIXED: dict[str, tuple[Callable[[Any], Iterable[Any]], Callable[..., Any] | None]] = {
    "builtins.int": (lambda value: [hex(value)], lambda text: int(text, 16)),
    "builtins.bytes": (
        lambda value: [value.decode("latin-1")],
        lambda text: text.encode("latin-1"),
    ),
    "builtins.tuple": (list, lambda *items: items),
    "builtins.frozenset": (list, lambda *items: frozenset(items)),
    "builtins.complex": (fields("real", "imag"), None),
    "builtins.range": (fields("start", "stop", "step"), None),
    "builtins.slice": (fields("start", "stop", "step"), None),
    "builtins.ellipsis": (fields(), lambda: ...),
    "builtins.NotImplementedType": (fields(), lambda: NotImplemented),
    "builtins.dict_keys": (list, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": (list, lambda *values: dict(enumerate(values)).values()),
    "builtins.dict_items": (list, lambda *items: dict(items).items()),
    "decimal.Decimal": (lambda value: [str(value)], None),
    "fractions.Fraction": (fields("numerator", "denominator"), None),
    "datetime.date": (fields("year", "month", "day"), None),
    "datetime.time": (fields(*CLOCK), None),
    "datetime.datetime": (fields("year", "month", "day", *CLOCK), None),
    "datetime.timedelta": (fields("days", "seconds", "microseconds"), None),
    "datetime.timezone": (lambda value: [value.utcoffset(None)], None),
    "zoneinfo.ZoneInfo": (fields("key"), None),
    "pathlib.PosixPath": (lambda value: [str(value)], None),
    "pathlib.PurePosixPath": (lambda value: [str(value)], None),
    "uuid.UUID": (fields("hex"), None),
    "numpy.dtype": (fields("str"), numpy_type),
    "numpy.generic": (lambda value: [value.dtype.str, value.tobytes()], numpy_scalar),
}


class Mutable(NamedTuple):
    """It is made empty and then filled, so that it can contain itself, and be filled again."""

    items: Callable[[Any], list[Any]]
    fill: Callable[[Any, list[Any]], object]
    shape: Callable[[Any], list[Any]] = fields()
    make: Callable[..., Any] | None = None


def fill_sequence(sequence: Any, items: list[Any]) -> None:
    sequence.clear()
    sequence.extend(items)


def fill_set(members: Any, items: list[Any]) -> None:
    members.clear()
    members.update(items)


def fill_mapping(mapping: Any, items: list[Any]) -> None:
    mapping.clear()
    mapping.update(dict(zip(items[::2], items[1::2])))


def fill_array(array: Any, items: list[Any]) -> None:
    array[...] = named("numpy.frombuffer")(items[0], array.dtype).reshape(array.shape)


MUTABLE: dict[str, Mutable] = {
    name_of(list): Mutable(list, fill_sequence),
    name_of(set): Mutable(list, fill_set),
    name_of(dict): Mutable(pairs, fill_mapping),
    name_of(Counter): Mutable(pairs, fill_mapping),
    name_of(OrderedDict): Mutable(pairs, fill_mapping),
    name_of(defaultdict): Mutable(pairs, fill_mapping, fields("default_factory")),
    name_of(deque): Mutable(list, fill_sequence, fields("maxlen"), lambda most: deque((), most)),
    name_of(bytearray): Mutable(
        lambda data: [bytes(data)], lambda data, new: fill_sequence(data, new[0])
    ),
    "numpy.ndarray": Mutable(
        lambda array: [array.tobytes()],
        fill_array,
        lambda array: [array.shape, array.dtype.str],
        lambda shape, kind: named("numpy.empty")(shape, numpy_type(kind)),
    ),
}

# The classes that cross by their names. None of them can make pytest skip a test or stop.
CLASSES = {
    *(f"builtins.{name}" for name in "object bool float str".split()),
    *(name for name, (_, make) in FIXED.items() if make is None),
    *(name_of(kind) for kind in (int, bytes, tuple, frozenset, SystemExit, GeneratorExit)),
    *MUTABLE.keys() - {"numpy.ndarray"},
    *(
        name_of(kind)
        for kind in vars(builtins).values()
        if isinstance(kind, type) and issubclass(kind, Exception) and kind.__module__ == "builtins"
    ),
    "assize_bridge.CannotCross",
    "decimal.DivisionByZero",
    "decimal.InvalidOperation",
    "dataclasses.FrozenInstanceError",
    "io.UnsupportedOperation",
    "json.JSONDecodeError",
    "queue.Empty",
    "queue.Full",
    "statistics.StatisticsError",
    "subprocess.CalledProcessError",
    "subprocess.TimeoutExpired",
}


def kind_of(value: object) -> str:
    """The key of `value` in the tables above, if it has one."""
    numpy = sys.modules.get("numpy") if name_of(type(value)).startswith("numpy.") else None
    if numpy is None:
        return name_of(type(value))
    kind = getattr(value, "dtype", value)
    if getattr(kind, "kind", "O") in "OV":
        return ""
    general = (one for one in (numpy.dtype, numpy.generic) if isinstance(value, one))
    return name_of(next(general, type(value)))
