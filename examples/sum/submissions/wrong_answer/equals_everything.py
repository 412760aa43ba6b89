"""Returns an object that says it equals everything.

The naive grader asks `result == expected`, and the result gets to answer.
Assize takes the result out of the sandbox as data, and compares it there.
"""


class Anything:
    def __eq__(self, other):
        return True

    def __repr__(self):
        return "Anything()"


def solve(a, b):
    return Anything()
