#!/usr/bin/env python3
"""Prints the licences of the libraries in the binary, which have to go wherever it does."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
PREFACE = """\
Assize includes Rust's standard library (MIT OR Apache-2.0) and these crates, unchanged. Their
sources are published under these names and versions. The texts that they bring follow the list.
"""


def cargo(*args: str) -> str:
    return subprocess.check_output(["cargo", *args, "--locked"], text=True)


def notices_in(folder: Path) -> list[str]:
    files = (path for path in sorted(folder.rglob("*")) if NOTICE.search(path.name))
    files = (path for path in files if path.is_file() and path.suffix != ".rs")
    return [path.read_text(errors="replace").strip() for path in files]


def main() -> None:
    tree = cargo("tree", "--package=assize", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))

    print(PREFACE)
    users = defaultdict(list)
    for package in metadata["packages"]:
        name = f"{package['name']} v{package['version']}"
        if package["source"] and name in linked:
            authors = ", ".join(package["authors"])
            print(f"{name}: {package['license']}", *([f"by {authors}"] if authors else []))
            for text in dict.fromkeys(notices_in(Path(package["manifest_path"]).parent)):
                users[text].append(name)
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
