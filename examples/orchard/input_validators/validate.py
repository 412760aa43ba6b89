"""Exits with 42 if the input is valid. An argument lowers the limit, for one group."""

import re
import sys

text = sys.stdin.read()
most = int(sys.argv[1] if len(sys.argv) > 1 else "{{most_rings}}")
assert re.fullmatch(r"[1-9]\d*\n", text), "expected one number"
assert int(text) <= most, f"there are more than {most} rings"
sys.exit(42)
