"""Prints the CPU time of `import sql` and of sqlglot's lineage on TPC-DS.

Usage: sql_speed.py BINARY

Ours is the whole process: start-up, catalog, analysis, validation and writing. sqlglot's is only
parsing and lineage, with the schema built beforehand, called in three ways. Each gets its best round.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sql_corpus import Suite, fetch
from sql_tool import run
from sqlglot import exp, parse_one, parser
from sqlglot.lineage import lineage
from sqlglot.schema import MappingSchema

ROUNDS = 5
NAMED = (exp.Alias, exp.Column)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_ours(*command: str | Path) -> float:
    start = children_time()
    run(*command)
    return children_time() - start


def by_column(sql: str, schema: MappingSchema) -> None:
    """One call for each column of a parsed query. A column that has no name of its own is left out."""
    query = parse_one(sql, dialect="postgres")
    assert isinstance(query, exp.Query)
    for each in query.selects:
        name = each.args.get("alias") or each.this
        if isinstance(each, NAMED) and isinstance(name, exp.Identifier):
            lineage(exp.column(name), query, schema, dialect="postgres")


def at_once(sql: str, schema: MappingSchema) -> None:
    lineage(None, sql, schema, dialect="postgres")


def at_once_without_copies(sql: str, schema: MappingSchema) -> None:
    lineage(None, sql, schema, dialect="postgres", trim_selects=False, copy=False)


def time_sqlglot(suite: Suite, way: Callable[[str, MappingSchema], None]) -> float:
    schema = MappingSchema(dict(suite.schema), dialect="postgres")
    start = time.process_time()
    for sql in suite.queries.values():
        way(sql, schema)
    return time.process_time() - start


def main() -> None:
    ways = (by_column, at_once, at_once_without_copies)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        suite = next(suite for suite in fetch(directory) if suite.name == "tpc-ds")
        command = [sys.argv[1], *suite.write(directory), "--jobs", "1"]
        rounds = [
            [time_ours(*command, "--output", directory / str(n)), *(time_sqlglot(suite, way) for way in ways)]
            for n in range(ROUNDS)
        ]
    ours, *theirs = (min(times) for times in zip(*rounds, strict=True))
    print(f"import sql: {ours:.3f} s")
    build = "pure Python" if parser.__file__.endswith(".py") else "compiled"
    for way, seconds in zip(ways, theirs, strict=True):
        print(f"sqlglot ({build}), {way.__name__}: {seconds:.3f} s, ratio: {seconds / ours:.1f}")


if __name__ == "__main__":
    main()
