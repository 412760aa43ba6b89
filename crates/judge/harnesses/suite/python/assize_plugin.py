"""The pytest plugin that picks the tests to run, and says what each is worth and how it went."""

from __future__ import annotations

import inspect
import json
import math
from typing import TYPE_CHECKING, Any, Callable, Generator

import pytest

if TYPE_CHECKING:
    from assize_bridge.tester import Tester

LONGEST = 4096
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")

Hook = Callable[..., Generator[None, Any, None]]
around: Callable[[Hook], Hook] = pytest.hookimpl(hookwrapper=True)


def shortened(text: str) -> str:
    if len(text) > LONGEST:
        text = f"{text[: LONGEST // 2]}\n[…]\n{text[-LONGEST // 2 :]}"
    return text.encode(errors="replace").decode()


def stated(item: Any, mark: str, attribute: str) -> Any:
    """What a test says with a mark of ours, or else with one of Gradescope's decorators."""
    marker = item.get_closest_marker(mark)
    return marker.args[0] if marker and marker.args else getattr(function_of(item), attribute, None)


def function_of(item: Any) -> Any:
    return getattr(item, "function", None)


def heading(item: Any) -> dict[str, Any]:
    function = function_of(item)
    points, number = stated(item, "points", "__weight__"), getattr(function, "__number__", None)
    visibility = stated(item, "visibility", "__visibility__")
    lines = (inspect.getdoc(function) or "" if function else "").splitlines()
    return {
        "id": item.nodeid,
        "name": item.nodeid,
        "title": lines[0] if lines and "[" not in item.name else None,
        "number": None if number is None else str(number),
        "tags": [str(tag) for tag in getattr(function, "__tags__", ())],
        "points": None if points is None else float(points),
        # One that is misspelt must not leave a test in the open.
        "visibility": visibility if visibility in (None, *VISIBILITIES) else "hidden",
        "is_weighed": hasattr(function, "__weight__"),
    }


class Reporter:
    def __init__(
        self, tell: Callable[[str, object], None], chosen: list[str] | None, tester: Tester | None
    ) -> None:
        self.tell, self.tester = tell, tester
        self.chosen = None if chosen is None else set(chosen)
        self.result: dict[str, Any] = {}

    def pytest_configure(self, config: Any) -> None:
        config.addinivalue_line("markers", "points(n): what the test is worth")
        config.addinivalue_line("markers", "visibility(when): when students are told of the test")

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.tester:
            self.tester.surroundings.follow_patches(pytest.MonkeyPatch)
        items[:] = [item for item in items if self.chosen is None or item.nodeid in self.chosen]

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        if call.when == "collect":
            while isinstance(error, node.CollectError) and error.__context__:
                error = error.__context__
            message = f"the tests cannot be loaded: {self.words(error)}\n{self.trace(error)}"
            self.tell("broken", {"id": node.nodeid, "message": shortened(message.strip())})

    @around
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self.tell("begin", heading(item))
        self.result = {"status": "skipped", "message": "", "printed": ""}
        result = self.result
        if self.tester:
            self.tester.output = 0
        notes = getattr(function_of(item), "__assize_notes__", {})
        notes.clear()
        yield
        if result["status"] != "passed" and hasattr(function_of(item), "__hide_errors__"):
            result.update(message=function_of(item).__hide_errors__, printed="")
        score, value = notes.get("score"), notes.get("leaderboard")
        result["score"] = float(score) if score is not None and math.isfinite(score) else None
        if type(value) in (int, float, str):
            column, order = getattr(function_of(item), "__leaderboard__")
            result["leaderboard"] = {
                "name": column,
                "value": json.dumps(value),
                "ascending": order == "asc",
            }
        self.tell(
            "end",
            dict(
                result, message=shortened(result["message"]), printed=shortened(result["printed"])
            ),
        )

    @around
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        report, result = outcome.get_result(), self.result
        if report.failed and result["status"] in ("passed", "skipped"):
            error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
            is_check = isinstance(error, (AssertionError, pytest.fail.Exception))
            result.update(status="failed" if is_check else "error", message=self.words(error))
            result["message"] = f"{result['message']}\n{self.trace(error)}".strip()
        elif report.when == "call" and result["status"] in ("passed", "skipped"):
            result["status"] = "passed" if report.passed else "skipped"
        result["printed"] = report.capstdout + report.capstderr

    def words(self, error: BaseException) -> str:
        try:
            text = str(error)
        except Exception:
            text = ""
        if isinstance(error, (AssertionError, pytest.fail.Exception)) and text:
            return text.replace("\n  Use -v to get more diff", "")
        return ": ".join(filter(None, (type(error).__name__, text)))

    def trace(self, error: BaseException) -> str:
        """Only the submission's own lines are shown."""
        thrown, trace = self.tester.last_trace if self.tester else (None, "")
        return trace if thrown is error else ""
