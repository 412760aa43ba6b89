"""Lets tests in one process use the modules in another, which they do not trust.

Plain data is copied, and any other object is met through a stand-in. `peer` is what both sides
do alike, and `tester` has the rules that protect the tests.
"""


class CannotCross(Exception):
    """A test needs something that the bridge does not carry."""


class Lost(BaseException):
    """The other side has gone, or has done what the argument says."""
