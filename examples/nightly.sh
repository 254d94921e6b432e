#!/bin/sh
# Folds new OpenLineage events into the graph, and publishes it unless too much lineage has vanished.
# Usage: nightly.sh EVENTS WORK_DIR [IMPORT_OPTION]...
# Records go to standard output. The exit code is 0, 1 if something needs a look, or 2 if a step failed.
set -u
events=$1 work=$2
shift 2
result=0

# Each step locks only its own output, and another night must not come between the gate and the rename.
mkdir -p "$work" && exec 9<"$work" || exit 2
flock -n 9 || { echo "nightly.sh: another night is running in $work" >&2; exit 2; }

# Runs one step. If it exits with the tolerated code, the night goes on but does not count as clean.
step() {
    tolerated=$1
    shift
    sqllr-batch "$@" --format ndjson --quiet
    code=$?
    if [ "$code" -eq "$tolerated" ] && [ "$code" -ne 0 ]; then result=1; elif [ "$code" -ne 0 ]; then exit "$code"; fi
}

step 1 import openlineage "$events" --output "$work/lineage" "$@"
step 3 merge "$work/lineage" --output "$work/tonight.json" --keep-going
if [ -e "$work/warehouse.json" ]; then
    step 0 diff "$work/warehouse.json" "$work/tonight.json" --max-removed 5%
fi
mv "$work/tonight.json" "$work/warehouse.json" || exit 2
exit "$result"
