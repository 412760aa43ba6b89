"""Calls a submission's function or class. `src/function/wire.rs` describes the messages.

Its arguments are the submission's file, and the names of the function or the class and its methods.
It imports next to nothing, as each visibility waits for it to start.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Optional

DEEPEST = 40
LINKS = {"k": ("next",), "b": ("left", "right")}
module = type(sys)("submission")


class ListNode:
    def __init__(self, val: object = 0, next: "Optional[ListNode]" = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(
        self, val: object = 0, left: "Optional[TreeNode]" = None, right: "Optional[TreeNode]" = None
    ) -> None:
        self.val, self.left, self.right = val, left, right


def read(tokens: "Iterator[str]") -> "Any":
    token = next(tokens)
    tag, rest = token[0], token[1:]
    if tag == "i":
        return int(rest)
    if tag == "d":
        return float(rest)
    if tag == "s":
        return bytes.fromhex(rest).decode()
    if tag in "ntf":
        return None if tag == "n" else tag == "t"
    if tag == "m":
        return dict((read(tokens), read(tokens)) for _ in range(int(rest)))
    items = [read(tokens) for _ in range(int(rest))]
    if tag in LINKS:
        return link(items, tag)
    return tuple(items) if tag == "u" else items


def link(values: "list[object]", tag: str) -> object:
    make = module.ListNode if tag == "k" else module.TreeNode
    nodes = [None if value is None else make(value) for value in values]
    places = ((node, name) for node in nodes if node is not None for name in LINKS[tag])
    for child, (parent, name) in zip(nodes[1:], places):
        setattr(parent, name, child)
    return nodes[0]


def text(tag: str, words: str) -> str:
    return tag + str.encode(words, errors="surrogatepass").hex()


def write(value: "Any", out: "list[str]", depth: int = 0) -> None:
    if value is None or isinstance(value, bool):
        out.append("n" if value is None else "t" if value else "f")
    elif isinstance(value, int):
        is_huge = value.bit_length() > 1000
        out.append(text("x", "a huge number") if is_huge else "i" + int.__repr__(value))
    elif isinstance(value, float):
        out.append("d" + float.__repr__(value))
    elif isinstance(value, str):
        out.append(text("s", value))
    elif depth > DEEPEST:
        raise RecursionError("the result is nested too deeply, or contains itself")
    elif isinstance(value, dict):
        out.append(f"m{len(value)}")
        for pair in value.items():
            for part in pair:
                write(part, out, depth + 1)
    elif type(value).__module__ == "numpy":
        write(value.tolist(), out, depth + 1)
    else:
        tag, items = parts(value)
        out.append(text(tag, items[0]) if tag == "x" else f"{tag}{len(items)}")
        for item in items if tag != "x" else ():
            write(item, out, depth + 1)


def parts(value: object) -> "tuple[str, list[Any]]":
    if isinstance(value, (list, tuple)):
        return "l" if isinstance(value, list) else "u", list(value)
    for tag, names in LINKS.items():
        if all(hasattr(value, name) for name in ("val", *names)):
            nodes: "list[Any]" = [value]
            seen = set()
            for node in nodes:
                if node is not None:
                    if id(node) in seen:
                        return "x", ["nodes that lead to one of them twice"]
                    seen.add(id(node))
                    nodes += [getattr(node, name) for name in names]
            return tag, [None if node is None else node.val for node in nodes]
    return "x", [f"an object of class {type(value).__name__}"]


def raised(error: BaseException) -> "list[str]":
    import traceback

    if isinstance(error, MemoryError):
        raise error
    frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename != __file__]
    print("".join(traceback.format_list(frames[-8:])), end="", file=sys.stderr)
    classes = [text("s", one.__name__) for one in type(error).__mro__]
    return ["e", f"l{len(classes)}", *classes, text("s", str(error)[:1000])]


def load(path: str, name: str) -> "Any":
    sys.path.insert(0, os.path.dirname(path))
    sys.modules[module.__name__] = module
    vars(module).update(__file__=path, ListNode=ListNode, TreeNode=TreeNode)
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
    if not hasattr(module, name) and hasattr(getattr(module, "Solution", None), name):
        return getattr(module.Solution(), name)
    if not hasattr(module, name):
        raise NameError(f"{os.path.basename(path)} does not define {name}")
    return getattr(module, name)


def main() -> None:
    path, *names = sys.argv[1:]
    del sys.argv[1:]
    requests, replies = open(os.dup(0)), open(os.dup(0), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    printed = sys.stdout = open(1, "w", buffering=1, closefd=False)

    def reply(serial: str, tokens: "list[str]") -> None:
        if not printed.closed:
            printed.flush()
        print(serial, " ".join(tokens), file=replies, flush=True)

    try:
        target = load(os.path.join(os.path.dirname(__file__), path), names[0])
    except BaseException as error:
        return reply("0", raised(error))
    reply("0", ["r", "n"])

    instance = None
    for line in requests:
        serial, callee, marks, *rest = line.split()
        tokens, out = iter(rest), ["r"]
        try:
            arguments = [read(tokens) for _ in marks[1:]]
            function = getattr(instance, names[int(callee)]) if callee != "0" else target
            result = function(*arguments)
            if callee == "0" and len(names) > 1:
                instance = result
            write(result if marks[0] == "r" else None, out)
            for argument, mark in zip(arguments, marks[1:]):
                if mark == "m":
                    write(argument, out)
        except BaseException as error:
            out = raised(error)
        reply(serial, out)


if __name__ == "__main__":
    main()
