"""Local classes and objects that stand for the other side's, and pass on what is asked of them."""

from __future__ import annotations

from types import MethodType
from typing import TYPE_CHECKING, Any, Callable, NoReturn

from . import CannotCross

if TYPE_CHECKING:
    from .peer import Peer


def special(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
OPERATORS = special(" ".join(f"{name} r{name} i{name}" for name in ARITHMETIC.split()))
OPERATORS |= special("getitem setitem delitem round")
COMPARISONS = special("eq ne lt le gt ge")
# These tell the other side nothing that it could answer by.
HARMLESS = special(
    "call iter next reversed len bool int float index complex bytes neg pos abs invert "
    "enter exit fspath floor ceil trunc"
)
WORDS = special("repr str format dir")
FORWARDED = OPERATORS | COMPARISONS | HARMLESS | WORDS | special("contains hash")
DESCRIPTIVE = special("name qualname doc annotations defaults members")
# An object of a class that extends one of these is a real one, with a copy of the value.
VALUES: tuple[Any, ...] = (int, float, str, bytes, tuple, frozenset)


def is_local(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in DESCRIPTIVE


def traits(kind: type) -> list[str]:
    """The special methods that a class has beyond those of every object."""
    found: dict[str, object] = {}
    for base in kind.__mro__[-2::-1]:
        found.update(vars(base))
    return [name for name in (*FORWARDED, "__get__", "__await__") if found.get(name) is not None]


class Attributes:
    """What classes and their objects have alike."""

    _assize_peer: Peer

    def __getattr__(self, name: str) -> Any:
        if is_local(name):
            raise AttributeError(name)
        return self._assize_peer.attribute("get", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if is_local(name):
            super().__setattr__(name, value)
        else:
            self._assize_peer.attribute("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._assize_peer.attribute("delete", self, name)


def forward(name: str) -> Callable[..., Any]:
    def method(self: Attributes, /, *args: object, **keywords: object) -> Any:
        return self._assize_peer.special(self, name, args, keywords)

    return method


class Meta(type):
    """The class of stand-in classes."""

    _assize_peer: Peer

    def __new__(cls, name: str, bases: tuple[type, ...], names: dict[str, Any]) -> Meta:
        if "_assize_peer" not in names:
            raise CannotCross(f"{name} extends a class from the other side of the bridge")
        return super().__new__(cls, name, bases, names)

    __getattr__, __delattr__ = vars(Attributes)["__getattr__"], vars(Attributes)["__delattr__"]
    __call__, __dir__ = forward("__call__"), forward("__dir__")
    # An enumeration is a class that can be looped over.
    __iter__, __len__, __getitem__ = map(forward, ("__iter__", "__len__", "__getitem__"))

    def __setattr__(cls, name: str, value: object) -> None:
        cls._assize_peer.attribute("set", cls, name, value)

    def __bool__(cls) -> bool:
        return True


class Doc:
    def __get__(self, instance: Attributes | None, owner: Any) -> Any:
        try:
            return owner._assize_peer.attribute(
                "get", owner if instance is None else instance, "__doc__"
            )
        except AttributeError:
            return None


def bind(self: Any, instance: object, owner: object = None) -> Any:
    return self if instance is None else MethodType(self, instance)


def refuse_await(self: object) -> NoReturn:
    raise CannotCross("a coroutine cannot be awaited across the bridge")


def make_class(peer: Peer, name: str, module: str, bases: list[type], has: list[str]) -> type:
    # An error of many classes would be whichever one a test expects.
    concrete = [base for base in bases if issubclass(base, (BaseException, *VALUES))][:1]
    others = [
        base
        for base in bases
        if isinstance(base, Meta) and not issubclass(base, (BaseException, *VALUES))
    ]
    if any(issubclass(base, VALUES) for base in concrete):
        forwarded = WORDS
    else:
        forwarded = FORWARDED.intersection(has) | WORDS | special("eq hash")
    names: dict[str, Any] = {name: forward(name) for name in forwarded}
    names.update(_assize_peer=peer, _assize_traits=frozenset(has), __module__=module, __doc__=Doc())
    names.update({"__get__": bind} if "__get__" in has else {})
    names.update({"__await__": refuse_await} if "__await__" in has else {})
    if concrete and not isinstance(concrete[0], Meta):
        return Meta(name, (*others, Attributes, *concrete), names)
    return Meta(name, (*concrete, *others, Attributes), names)
