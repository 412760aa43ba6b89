"""Imports the student's code into the process that holds the key and writes the score."""

import contextlib
import importlib
import io
import json

solve = importlib.import_module("solution").solve

with open("key.json") as key:
    calls = json.load(key)

tests = []
for number, (a, b, expected) in enumerate(calls, 1):
    with contextlib.redirect_stdout(io.StringIO()) as log:
        result = solve(a, b)
        is_right = result == expected
        print(f"{result!r} == {expected} is {is_right}")
    tests.append({
        "name": f"solve {number}", "output": log.getvalue(),
        "score": int(is_right), "max_score": 1,
    })

with open("/autograder/results/results.json", "w") as results:
    json.dump({"tests": tests, "visibility": "hidden"}, results)
