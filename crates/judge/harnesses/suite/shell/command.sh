#!/bin/sh
# Runs a suite's command, among copies of the submission's files and the suite's.
set -e
cp -R "${0%/*}/start/." .
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}${0%/*}/__assize__"
exec /bin/sh -c "$1"
