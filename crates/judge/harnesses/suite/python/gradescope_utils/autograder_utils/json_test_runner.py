"""A unittest runner that writes Gradescope's `results.json`, for an existing `run_autograder`."""

from __future__ import annotations

import contextlib
import io
import json
import sys
import unittest
from typing import Any, Callable, TextIO


class JSONTestResult(unittest.TestResult):
    def __init__(self, results: dict[str, Any], failure_prefix: str) -> None:
        super().__init__()
        self.results, self.failure_prefix = results, failure_prefix
        self.printed, self.redirection = io.StringIO(), contextlib.ExitStack()
        self.fault: str | None = None

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.printed, self.fault = io.StringIO(), "the test was skipped"
        self.redirection.enter_context(contextlib.redirect_stdout(self.printed))

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.fault = None

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        self.fault = str(err[1])

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        super().addError(test, err)
        self.fault = f"{err[0].__name__}: {err[1]}"

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.addFailure(test, err)

    def stopTest(self, test: unittest.TestCase) -> None:
        self.redirection.close()
        super().stopTest(test)
        facts = getattr(getattr(test, test._testMethodName), "__dict__", {})
        notes, weight = facts.get("__assize_notes__", {}), facts.get("__weight__")
        if "__leaderboard__" in facts:
            name, order = facts["__leaderboard__"]
            self.results["leaderboard"].append(
                {"name": name, "value": notes.get("leaderboard"), "order": order}
            )
            return
        has_passed = self.fault is None
        entry = {
            key: facts[f"__{key}__"]
            for key in ("number", "tags", "visibility")
            if f"__{key}__" in facts
        }
        complaint = (
            "" if has_passed else facts.get("__hide_errors__", f"{self.failure_prefix}{self.fault}")
        )
        entry["name"] = test.shortDescription() or str(test)
        entry["status"] = "passed" if has_passed else "failed"
        entry["output"] = self.printed.getvalue() + complaint
        if weight is not None:
            entry.update(max_score=weight, score=notes.get("score", weight if has_passed else 0))
        self.results["tests"].append(entry)


class JSONTestRunner:
    def __init__(
        self,
        stream: TextIO = sys.stdout,
        *,
        visibility: str | None = None,
        post_processor: Callable[[dict[str, Any]], object] | None = None,
        failure_prefix: str = "Test Failed: ",
        **_: object,
    ) -> None:
        self.stream, self.post_processor, self.failure_prefix = (
            stream,
            post_processor,
            failure_prefix,
        )
        self.json_data: dict[str, Any] = {"tests": [], "leaderboard": [], "visibility": visibility}

    def run(self, test: unittest.TestSuite) -> unittest.TestResult:
        result = test.run(JSONTestResult(self.json_data, self.failure_prefix))
        self.json_data["score"] = sum(entry.get("score", 0) for entry in self.json_data["tests"])
        if self.post_processor:
            self.post_processor(self.json_data)
        json.dump(self.json_data, self.stream)
        self.stream.flush()
        return result
