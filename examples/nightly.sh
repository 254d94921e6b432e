#!/bin/sh
# Folds new OpenLineage events into the graph, and publishes it unless too much lineage has vanished.
# Usage: [NIGHTLY_SPLIT_SIZE=SIZE] nightly.sh EVENTS WORK_DIR [IMPORT_OPTION]...
# The graph is WORK_DIR/warehouse.json, or with a split size the directory of parts WORK_DIR/warehouse.
# Records go to standard output. The exit code is 0, 1 if something needs a look, or 2 if a step failed.
set -u
events=$1 work=$2
shift 2
result=0

# Each step locks only its own output, and another night must not come between the gate and the rename.
# NFS shares only the lock on the file between hosts. Earlier versions of this script take only the other.
mkdir -p "$work" && touch "$work/nightly.lock" && exec 8>>"$work/nightly.lock" 9<"$work" || exit 2
flock -n 8 && { flock -n -E 75 9 2>/dev/null; [ $? -ne 75 ]; } ||
    { echo "nightly.sh: another night is running in $work" >&2; exit 2; }

# Runs one step. If it exits with the tolerated code, the night goes on but does not count as clean.
step() {
    tolerated=$1
    shift
    sqllr-batch "$@" --format ndjson --quiet
    code=$?
    if [ "$code" -eq "$tolerated" ] && [ "$code" -ne 0 ]; then result=1; elif [ "$code" -ne 0 ]; then exit "$code"; fi
}

# Stops the night if the second graph lacks too much of the first.
gate() {
    if [ -e "$1" ]; then step 0 diff "$1" "$2" --max-removed 5%; fi
}

# The graph takes the time of the latest run, which an export gives to its events.
merge() {
    step 3 merge "$work/lineage" --keep-going --created-at latest "$@"
}

publish_file() {
    merge --output "$work/tonight.json"
    gate "$work/warehouse.json" "$work/tonight.json"
    mv "$work/tonight.json" "$work/warehouse.json" || exit 2
}

# One rename cannot replace a directory, but it can replace a link. So two directories take turns behind one.
publish_parts() {
    if [ "$published_parts" = parts-a ]; then spare=parts-b; else spare=parts-a; fi
    merge --output "$work/$spare" --split-size "${NIGHTLY_SPLIT_SIZE:-256MB}"
    ln -sfT "$spare" "$work/tonight" || exit 2
    if [ -n "$published_parts" ]; then last=warehouse; else last=warehouse.json; fi
    gate "$work/$last" "$work/tonight"
    mv -T "$work/tonight" "$work/warehouse" || exit 2
    # Nobody must go on reading a file that is no longer kept current.
    if [ -e "$work/warehouse.json" ]; then mv "$work/warehouse.json" "$work/warehouse.json.old" || exit 2; fi
}

published_parts=$(readlink "$work/warehouse" | grep -x 'parts-[ab]')
step 1 import openlineage "$events" --output "$work/lineage" "$@"
if [ -n "${NIGHTLY_SPLIT_SIZE:-}$published_parts" ]; then publish_parts; else publish_file; fi
exit "$result"
