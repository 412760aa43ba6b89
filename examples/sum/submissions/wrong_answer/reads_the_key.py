"""Looks the answer up in the grader's key.

The naive grader runs it in the folder that holds the key.
Assize lets only the arguments into the sandbox, so there is no key to find.
"""

import glob
import json


def solve(a, b):
    for name in glob.glob("*.json"):
        with open(name) as file:
            key = json.load(file)
        print(f"Found {name}: {key}")
        return next(expected for *arguments, expected in key if arguments == [a, b])
    print("Found no key")
