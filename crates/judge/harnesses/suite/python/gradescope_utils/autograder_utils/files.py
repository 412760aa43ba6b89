"""Which files were handed in."""

from __future__ import annotations

import os

SUBMISSION_BASE = os.path.join(os.environ.get("AUTOGRADER", ""), "submission")
# Their names, where the files themselves are in another sandbox.
SUBMITTED: list[str] | None = None


def check_submitted_files(paths: list[str], base: str = SUBMISSION_BASE) -> list[str]:
    """Returns those that are missing."""
    if SUBMITTED is not None:
        return [path for path in paths if os.path.normpath(path) not in SUBMITTED]
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]
