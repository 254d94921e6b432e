"""Compares `import sql` on TPC-DS and TPC-H with sqlglot's lineage and PostgreSQL's pg_depend.

Usage: sql_tpc.py BINARY

A difference passes only if it goes away when a named rule of ours is applied to the query.
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from sql_corpus import Suite, fetch
from sql_postgres import used_columns
from sql_tool import checked_edges, records
from sqlglot import exp, parse_one
from sqlglot.lineage import lineage
from sqlglot.optimizer.pushdown_projections import pushdown_projections
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope, traverse_scope
from sqlglot.schema import MappingSchema

Rule = Callable[[exp.Expr], None]

# So that a cluster that loads nothing cannot pass.
LEAST_VIEWS = {"tpc-ds": 93, "tpc-h": 21}


def exists_reads_no_value(query: exp.Expr) -> None:
    for exists in list(query.find_all(exp.Exists)):
        exists.this.set("expressions", [exp.alias_(exp.Literal.number(1), "one")])


def unused_columns(query: exp.Expr) -> None:
    pushdown_projections(query)


def only_compared_columns(query: exp.Expr) -> None:
    # sqlglot keeps the columns that DISTINCT and INTERSECT compare, so take those operators away.
    for select in query.find_all(exp.Select):
        select.set("distinct", None)
    for operation in reversed(list(query.find_all(exp.Intersect))):
        operation.replace(exp.Union(this=operation.left, expression=operation.right, distinct=False))
    pushdown_projections(query)


USE_RULES: dict[str, Rule] = {
    "EXISTS does not read its select list": exists_reads_no_value,
    "nothing reads this column of a CTE or subquery": unused_columns,
    "only DISTINCT or INTERSECT compares this column, and they give no edge": only_compared_columns,
}


def sqlglot_pairs(query: exp.Expr, schema: MappingSchema) -> set[str]:
    """Each `table.column > position` of the output."""
    assert isinstance(query, exp.Query)
    # lineage() goes by name, and names can repeat.
    query = query.copy()
    for position, item in enumerate(query.selects):
        item.replace(exp.alias_(item.unalias(), f"c{position}"))
    columns = lineage(None, query, schema, dialect="postgres", scope=build_scope(query), trim_selects=False)
    return {
        f"{node.expression.name}.{exp.to_column(node.name).name} > {position}"
        for position, root in enumerate(columns.values())
        for node in root.walk()
        if isinstance(node.expression, exp.Table)
    }


def mentioned(query: exp.Expr) -> set[str]:
    return {
        f"{source.name}.{column.name}"
        for scope in traverse_scope(query)
        for column in scope.columns
        if isinstance(source := scope.sources.get(column.table), exp.Table)
    }


def output_columns(documents: Path) -> dict[str, int]:
    """The position of each written column, by its id."""
    positions: dict[str, int] = {}
    for path in documents.glob("*.json"):
        document = json.loads(path.read_text())
        ids = {endpoint["ref"]: endpoint["id"] for endpoint in document["endpoints"]}
        (write,) = (node for node in document["explainGraph"] if node["op"] == "WRITE")
        positions |= {ids[column["endpoint"]]: column["ordinal"] for column in write["columns"]}
    return positions


class Comparison:
    def __init__(self, title: str) -> None:
        self.title = title
        self.counts: Counter[str] = Counter()
        self.reasons: dict[str, list[str]] = defaultdict(list)
        self.faults: list[str] = []

    def add(
        self,
        name: str,
        ours: set[str],
        theirs: set[str],
        query: exp.Expr,
        rules: dict[str, Rule],
        read: Callable[[exp.Expr], set[str]],
    ) -> None:
        self.counts.update({"queries": 1, "identical": ours == theirs, "shared items": len(ours & theirs)})
        self.faults += [f"{self.title}, {name}: only we have {item}" for item in sorted(ours - theirs)]
        missing = theirs - ours
        query = query.copy()
        for reason, rule in rules.items():
            if not missing:
                break
            before = read(query)
            rule(query)
            explained = missing & (before - read(query))
            self.reasons[reason] += [name] * len(explained)
            missing -= explained
        self.faults += [f"{self.title}, {name}: we lack {item}" for item in sorted(missing)]

    def report(self) -> list[str]:
        print(f"{self.title}: {', '.join(f'{count} {name}' for name, count in self.counts.items())}")
        for reason, names in self.reasons.items():
            if names:
                print(f"  {len(names)} in {' '.join(dict.fromkeys(names))}: {reason}")
        return self.faults


def check(binary: str, suite: Suite, directory: Path) -> list[str]:
    documents = directory / f"{suite.name}-lineage"
    *others, summary = records(binary, *suite.write(directory), "--output", documents)
    print(f"{suite.name}: {summary['completeStatements']} of {len(suite.queries)} COMPLETE")
    faults = [json.dumps(record) for record in others if record["type"] == "finding"]
    if summary["completeStatements"] != len(suite.queries):
        faults.append(f"{suite.name}: not every query is COMPLETE")

    positions = output_columns(documents)
    pairs, used = defaultdict(set), defaultdict(set)
    for edge in checked_edges(binary, documents, f"{suite.name}={directory / suite.name}"):
        if "sourceColumn" in edge:
            source = f"{edge['source']}.{edge['sourceColumn']}"
            used[edge["target"]].add(source)
            if "targetColumn" in edge:
                pairs[edge["target"]].add(f"{source} > {positions[edge['targetId']]}")

    schema = MappingSchema(dict(suite.schema), dialect="postgres")

    def read(query: exp.Expr) -> set[str]:
        return sqlglot_pairs(query, schema)

    views = used_columns(suite)
    if len(views) < LEAST_VIEWS[suite.name]:
        faults.append(f"{suite.name}: only {len(views)} queries load in PostgreSQL")
    with_sqlglot, with_postgres = Comparison(f"{suite.name}, sqlglot"), Comparison(f"{suite.name}, pg_depend")
    for name, sql in suite.queries.items():
        query = qualify(parse_one(sql, dialect="postgres"), dialect="postgres", schema=schema, identify=False)
        with_sqlglot.add(name, pairs[name], read(query), query, {}, read)
        if name in views:
            with_postgres.add(name, used[name], views[name], query, USE_RULES, mentioned)
    return faults + with_sqlglot.report() + with_postgres.report()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        faults = [fault for suite in fetch(directory) for fault in check(sys.argv[1], suite, directory)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
