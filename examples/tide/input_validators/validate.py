"""Exits with 42 if the input is exactly as the statement says."""

import re
import sys

NUMBER = r"(?:0|-?[1-9]\d*)"

found = re.fullmatch(rf"({NUMBER})\n({NUMBER}(?: {NUMBER})*)\n", sys.stdin.read())
assert found, "expected a count, and a line of readings"
readings = [int(word) for word in found[2].split()]
assert 1 <= int(found[1]) == len(readings) <= 10**5, "the count is wrong"
assert all(abs(reading) <= 2 * 10**9 for reading in readings), "a reading is out of range"
sys.exit(42)
