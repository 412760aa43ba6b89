"""Starts the submission's end of the bridge, in a copy of the submission's folder."""

import os
import sys

from assize_bridge.folder import copy_tree
from assize_bridge.student import Student

if __name__ == "__main__":
    here = os.path.dirname(__file__)
    copy_tree(os.path.dirname(here), left_out=here)
    student = Student()
    sys.path[0] = os.getcwd()
    student.serve()
