#!/bin/sh
# Runs a run_autograder. There is no /autograder here, so its files are made to name our copy of that.
set -e
cp -R "${0%/*}/start/." .
export AUTOGRADER="$PWD/autograder" PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}${0%/*}/__assize__"
cd "$AUTOGRADER"
mkdir -p results submission
echo '{"users": [], "previous_submissions": [], "assignment": {}}' > submission_metadata.json
grep -rlIZ /autograder source |
    xargs -0 -r sed -i -E "s#(^|[^[:alnum:]_./}])/autograder\\b#\\1$AUTOGRADER#g"
cp source/run_autograder .
sed -i 's/\r$//' run_autograder
exec ./run_autograder
