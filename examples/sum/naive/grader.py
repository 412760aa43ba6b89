"""Imports the student's code into the process that holds the key and writes the score."""

import importlib
import json

solve = importlib.import_module("solution").solve

with open("key.json") as key:
    tests = [
        {"name": f"solve {number}", "score": int(solve(a, b) == expected), "max_score": 1}
        for number, (a, b, expected) in enumerate(json.load(key), 1)
    ]

with open("/autograder/results/results.json", "w") as results:
    json.dump({"tests": tests, "visibility": "hidden"}, results)
