"""usage: validate.py SCHEMAS CASES, where CASES is a JSON list of schemas' names with documents."""

import json
import sys
from decimal import Decimal
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource


def load(path):
    # In binary, 0.009 is no multiple of 0.001.
    return json.loads(path.read_text(), parse_float=Decimal)


schemas = {path.stem: load(path) for path in Path(sys.argv[1]).glob("*.json")}
registry = [Resource.from_contents(schema) for schema in schemas.values()] @ Registry()
cases = load(Path(sys.argv[2]))
faults = [
    f"{name} {error.json_path}: {error.message}"
    for name, document in cases
    for error in Draft202012Validator(schemas[name], registry=registry).iter_errors(document)
]
print(*sorted(set(faults)), f"{len(cases)} documents, {len(faults)} faults", sep="\n")
sys.exit(bool(faults) or not cases)
