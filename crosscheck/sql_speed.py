"""Prints the CPU time of `import sql` and of sqlglot's lineage on TPC-DS.

Usage: sql_speed.py BINARY

Ours is the whole process: start-up, catalog, analysis, validation and writing. sqlglot's is only
parsing and lineage, with the schema built beforehand. Each side gets its best round.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from sql_corpus import Suite, fetch
from sql_tool import run
from sqlglot import parser
from sqlglot.lineage import lineage
from sqlglot.schema import MappingSchema

ROUNDS = 3


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_ours(*command: str | Path) -> float:
    start = children_time()
    run(*command)
    return children_time() - start


def time_sqlglot(suite: Suite) -> float:
    schema = MappingSchema(dict(suite.schema), dialect="postgres")
    start = time.process_time()
    for sql in suite.queries.values():
        # All columns at once, with no copies of the tree, is its fastest way.
        lineage(None, sql, schema, dialect="postgres", trim_selects=False, copy=False)
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        suite = next(suite for suite in fetch(directory) if suite.name == "tpc-ds")
        command = [sys.argv[1], *suite.write(directory), "--jobs", "1"]
        ours = min(time_ours(*command, "--output", directory / str(n)) for n in range(ROUNDS))
    theirs = min(time_sqlglot(suite) for _ in range(ROUNDS))
    build = "pure Python" if parser.__file__.endswith(".py") else "compiled"
    print(f"import sql: {ours:.3f} s, sqlglot ({build}): {theirs:.3f} s, ratio: {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
