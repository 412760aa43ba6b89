#!/bin/sh
# Gradescope runs this once, to build its image. Add the toolchains that your students may use.
set -e
apt-get update
apt-get install --yes python3 python3-pytest
chmod +x /autograder/source/assize
