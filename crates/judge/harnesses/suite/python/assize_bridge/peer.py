"""One end of the bridge. Either may ask, and while it waits it answers what it is asked in turn."""

from __future__ import annotations

import json
import operator
import os
from typing import Any, Callable

from . import CannotCross, Lost
from .codec import Decoder, Encoder
from .folder import Folder
from .shared import Shared
from .standin import FORWARDED

LONGEST_MESSAGE = 16 << 20
# For those that an object need not have a method for.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "__call__": lambda target, /, *args, **keywords: target(*args, **keywords),
    "__contains__": operator.contains,
    "__getitem__": operator.getitem,
    "__iter__": iter,
    "__len__": len,
    "__dir__": dir,
    "__hash__": hash,
    "__repr__": repr,
    "__str__": str,
}


class Peer:
    def __init__(self, side: int, folder: Folder) -> None:
        """Takes over standard input, which is a socket. The sides are 1 and 2."""
        self.incoming, self.outgoing = open(os.dup(0), "rb"), open(os.dup(0), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.folder, self.shared = folder, Shared(side)
        self.here: dict[int, Any] = {}
        self.numbers_here: dict[int, int] = {}
        self.there: dict[int, Any] = {}
        self.numbers_there: dict[int, int] = {}
        self.kept: list[object] = []
        self.described: set[int] = set()
        self.handed_over: set[int] = set()
        self.depth = 0

    def number(self, value: object) -> int:
        """What the other side knows one of our objects by."""
        number = self.numbers_here.setdefault(id(value), len(self.here))
        self.here[number] = value
        return number

    def own(self, number: int) -> object:
        return self.here[number]

    def meet(self, number: int, standin: object) -> None:
        self.there[number], self.numbers_there[id(standin)] = standin, number
        # An id is another object's once this one has gone.
        self.kept.append(standin)

    def attribute(self, action: str, target: object, name: str, *value: object) -> Any:
        return self.ask(action, target, name, *value)

    def special(
        self, target: object, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        return self.ask("special", target, name, tuple(keywords.items()), *args)

    def ask(self, *question: object) -> Any:
        if self.depth == 0:
            self.shared.trim()
        self.depth += 1
        try:
            self.send("ask", *question)
            while True:
                kind, *body = self.receive()
                if kind == "ask":
                    self.answer(body)
                elif kind == "value" and len(body) == 1:
                    return body[0]
                elif kind == "error" and len(body) == 2 and isinstance(body[0], BaseException):
                    raise self.rethrown(body[0], body[1], question)
                else:
                    self.lose("sent something other than an answer across the bridge")
        finally:
            self.depth -= 1

    def answer(self, question: list[Any]) -> None:
        self.depth += 1
        try:
            self.send("value", self.perform(*question))
        except Lost:
            raise
        except BaseException as error:
            try:
                self.send("error", error, self.trace(error))
            except (CannotCross, RecursionError) as other:
                self.shared.copies.clear()
                self.shared.numbers.clear()
                self.send("error", CannotCross(str(other)), "")
        finally:
            self.depth -= 1

    def perform(self, action: str, /, *args: Any) -> Any:
        if action != "special":
            functions: dict[str, Any] = {"get": getattr, "set": setattr, "delete": delattr}
            return functions[action](*args)
        target, name, keywords, *rest = args
        if name not in FORWARDED:
            raise CannotCross(f"{name} cannot cross the bridge")
        if name in FUNCTIONS:
            return FUNCTIONS[name](target, *rest, **dict(keywords))
        return getattr(target, name)(*rest)

    def send(self, *body: object) -> None:
        encoder = Encoder(self)
        nodes = encoder.all(body, 0)
        changed = [value for value in self.shared.changed() if id(value) not in encoder.containers]
        message = [
            nodes,
            encoder.all(changed, 0),
            encoder.all(self.news(), 0),
            self.folder.changes(),
        ]
        text = self.translated(json.dumps(message, separators=(",", ":")), is_outgoing=True)
        if len(text) > LONGEST_MESSAGE:
            raise CannotCross(
                f"more than {LONGEST_MESSAGE >> 20} MiB cannot cross the bridge at once"
            )
        encoder.commit()
        try:
            self.outgoing.write(text.encode() + b"\n")
            self.outgoing.flush()
        except OSError:
            self.lose(None)

    def receive(self) -> list[Any]:
        try:
            line = self.incoming.readline(LONGEST_MESSAGE + 1)
        except OSError:
            line = b""
        if not line.endswith(b"\n"):
            self.lose(
                "sent too much across the bridge at once" if len(line) > LONGEST_MESSAGE else None
            )
        try:
            nodes, changed, news, files = json.loads(
                self.translated(line.decode(), is_outgoing=False)
            )
            decoder = Decoder(self)
            kind, *body = decoder.all(nodes, 0)
            decoder.all(changed, 0)
            self.folder.apply(files)
            news = decoder.all(news, 0)
        except CannotCross as error:
            self.lose(f"gave a result that cannot cross: {error}")
        except Exception:
            self.lose("sent something other than data across the bridge")
        self.hear(news)
        return [kind, *body]

    def lose(self, reason: str | None) -> None:
        raise Lost(reason)

    def translated(self, text: str, is_outgoing: bool) -> str:
        return text

    def news(self) -> list[Any]:
        """What the other side should know before it reads the next message."""
        raise NotImplementedError

    def hear(self, news: list[Any]) -> None:
        raise NotImplementedError

    def trace(self, error: BaseException) -> str:
        return ""

    def rethrown(
        self, error: BaseException, trace: object, question: tuple[Any, ...]
    ) -> BaseException:
        return error
