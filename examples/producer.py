"""Prints the lineage of one SQL statement as a valid SQL-LR document. See docs/format.md."""

import hashlib
import json
from typing import Any

Object = dict[str, Any]
SQL = "INSERT INTO Totals (amount) SELECT sum(Price) FROM Sales"
SECTIONS = "contexts units statements scopes endpoints facts occurrences writes diagnostics"
sections: dict[str, list[Object]] = {name: [] for name in SECTIONS.split()}


def add(section: str, identity: list[object] | None, **members: object) -> Object:
    """Appends an object with the next ref, which keeps every section in order."""
    if identity:
        array = json.dumps(identity, separators=(",", ":"), ensure_ascii=False)
        members["id"] = hashlib.sha256(array.encode()).hexdigest()[:32]
    sections[section].append({"ref": sum(map(len, sections.values())), **members})
    return sections[section][-1]


def endpoint(prefix: list[object], role: str, spelling: str, **members: object) -> Object:
    key = spelling.encode().lower().decode()  # PostgreSQL folds only the ASCII letters of a bare name.
    name = [{"role": role, "key": key, "bare": [spelling]}]
    identity = [*prefix, key if role == "COLUMN" else [key]]
    return add("endpoints", identity, name=name, bases=["USAGE"], **members)


def column(table: str, name: str) -> Object:
    system = {"dialect": "postgres", "instance": "shop"}
    owner = endpoint(["relation-v1", *system.values()], "OBJECT", table, kind="RELATION", **system)
    return endpoint(["column-v1", owner["id"]], "COLUMN", name, kind="COLUMN", owner=owner["ref"])


settings = {"dialect": "postgres", "dependencySnapshot": "2026.1"}
context = add("contexts", ["context-v1", *settings.values(), None, None, None, None, None], **settings)
digest = hashlib.sha256(SQL.encode()).hexdigest()
file = {"kind": "NAMED", "namespace": "etl", "name": "totals.sql", "digest": digest}
unit = add("units", ["unit-v1", *file.values(), None], context=context["ref"], text=SQL, **file)
statement = add("statements", None, unit=unit["ref"], ordinal=0, kind="INSERT", coverage="COMPLETE")
source, target = column("Sales", "Price"), column("Totals", "amount")
flow = ["fact-v1", "DIRECT", source["id"], target["id"]]
fact = add("facts", flow, kind="DIRECT", source=source["ref"], target=target["ref"])
record = ["occurrence-v1", unit["id"], context["id"], 0, fact["id"], "AGGREGATION", None, None]
evidence = {"role": "AGGREGATION", "proof": "PROVEN", "binding": "BOUND"}
add("occurrences", record, fact=fact["ref"], statement=statement["ref"], **evidence)
add("writes", None, statement=statement["ref"], target=target["owner"], mode="APPEND")

producer = {"name": "example", "version": "1"}
header = {"registryVersion": "0.1.0", "producer": producer, "modules": [], "sourceEmbedding": "ALL"}
print(json.dumps({"specVersion": "0.1.0", "header": header, **sections}))
