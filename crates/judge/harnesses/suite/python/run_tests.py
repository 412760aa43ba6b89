"""Runs pytest, and tells the judge of each test. `src/suite/runner.rs` describes the messages."""

from __future__ import annotations

import fnmatch
import json
import os
import sys
from typing import Any, NoReturn

from assize_bridge.folder import copy_tree

PLAN = "assize-plan"
TEST_FILES = ("test*.py", "*_test.py", "*_tests.py", "*Test*.py")
CONFIG_FILES = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

judge = open(os.dup(1), "w")


def tell(kind: str, body: object) -> None:
    judge.write(json.dumps({kind: body}) + "\n")
    judge.flush()


def give_up(reason: str | None, is_excess: bool) -> NoReturn:
    tell("lost", {"reason": reason, "is_excess": is_excess})
    os._exit(0)


def test_files(files: list[str], chosen: list[str] | None) -> list[str]:
    """A file whose tests are not wanted is not even imported."""
    if chosen is not None:
        return sorted({test.partition("::")[0] for test in chosen})
    code = [name for name in files if name.endswith(".py")]
    code = [name for name in code if os.path.basename(name) not in ("conftest.py", "__init__.py")]
    usual = [
        name
        for name in code
        if any(fnmatch.fnmatchcase(os.path.basename(name), one) for one in TEST_FILES)
    ]
    return sorted(usual or code)


def main() -> None:
    with open(PLAN) as file:
        plan: dict[str, Any] = json.load(file)
    os.remove(PLAN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        import pytest

        from assize_plugin import Reporter
    except ImportError as error:
        message = f"pytest cannot be loaded: {error}"
        remedy = "install pytest, or name an `environment` that has it"
        return tell("fault", {"message": message, "remedy": remedy})
    from gradescope_utils.autograder_utils import files as submission

    here = os.path.dirname(__file__)
    submission.SUBMITTED = plan["submitted"]
    for name in copy_tree(os.path.dirname(here), left_out=here):
        if os.path.basename(name) == "conftest.py":
            os.remove(name)
    files = copy_tree(os.path.join(here, "suite"))
    sys.path.insert(0, os.getcwd())
    tester = finder = None
    if plan["bridged"]:
        from assize_bridge.imports import install
        from assize_bridge.tester import Tester

        tester = Tester(plan, files, give_up)
        finder = install(tester, plan)

    config = next(
        (name for name in CONFIG_FILES if name in files), os.path.join(here, "pytest.ini")
    )
    options = "-q --tb=no --capture=sys --rootdir=. --confcutdir=. --continue-on-collection-errors"
    options += " --maxfail=0 -p no:cacheprovider -p no:faulthandler"
    reporter = Reporter(tell, plan["tests"], tester)
    status = pytest.main(
        [*options.split(), "-c", config, *test_files(files, plan["tests"])], [reporter]
    )
    if status not in (0, 1, 5):
        os._exit(status)
    tell(
        "done",
        tester and finder and {"words": sorted(tester.habits.words), "exports": finder.exports},
    )


if __name__ == "__main__":
    main()
    os._exit(0)
