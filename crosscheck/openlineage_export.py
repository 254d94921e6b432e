"""Checks `export openlineage` against OpenLineage's own schemas and its Python client.

Usage: openlineage_export.py BINARY CORPUS
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from enum import EnumType
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import attrs
from jsonschema import Draft202012Validator
from openlineage.client import event_v2, facet_v2
from openlineage.client.generated import lineage
from openlineage.client.serde import Serde
from referencing import Registry, Resource

Json = dict[str, Any]

# The standard facets that an export may hold. Their classes have the names of their schemas.
FACETS: dict[str, type] = {
    "columnLineage": facet_v2.column_lineage_dataset.ColumnLineageDatasetFacet,
    "lineage": lineage.LineageDatasetFacet,
    "processing_engine": facet_v2.processing_engine_run.ProcessingEngineRunFacet,
    "schema": facet_v2.schema_dataset.SchemaDatasetFacet,
    "symlinks": facet_v2.symlinks_dataset.SymlinksDatasetFacet,
}
OWN_PREFIX = "sqllr_"
FORMATS = Draft202012Validator.FORMAT_CHECKER
hints = cache(get_type_hints)

# Neither the corpus nor `generate` makes the export write a nested field. This event does.
NESTED = """{"eventTime": "2026-01-01T00:00:00Z", "dataset": {"namespace": "postgres://db", "name": "t",
  "facets": {
    "schema": {"fields": [{"name": "s", "fields": [{"name": "f"}]}]},
    "lineage": {"fields": {"s.f": {"inputs": [
      {"type": "DATASET", "namespace": "postgres://db", "name": "a"},
      {"type": "DATASET", "namespace": "postgres://db", "name": "b", "field": "x"}]}}}}}}"""


class Spec:
    def __init__(self, directory: Path) -> None:
        paths = [directory / "OpenLineage.json", *directory.glob("facets/*.json")]
        schemas = [json.loads(path.read_bytes()) for path in paths]
        self.event_url: str = schemas[0]["$id"]
        self.urls = {name: f"{s['$id']}#/$defs/{name}" for s in schemas for name in s["$defs"]}
        self.registry = Registry[Any]().with_resources((s["$id"], Resource.from_contents(s)) for s in schemas)

    def errors(self, value: Json, url: str) -> Iterator[str]:
        validator = Draft202012Validator({"$ref": url}, registry=self.registry, format_checker=FORMATS)
        for error in validator.iter_errors(value):
            yield f"{url}: {error.json_path}: {error.message[:200]}"

    def check(self, value: Json, name: str, url_member: str) -> Iterator[str]:
        if value.get(url_member) != self.urls[name]:
            yield f"{url_member} is {value.get(url_member)}, not {self.urls[name]}"
        yield from self.errors(value, self.urls[name])


def facets(event: Json) -> Iterator[tuple[str, str, Json]]:
    """Yields each facet with the name of the schema that it must extend."""
    owners = [("RunFacet", event["run"]), ("JobFacet", event["job"])]
    owners += [("DatasetFacet", dataset) for dataset in event["inputs"] + event["outputs"]]
    for base, owner in owners:
        for name, facet in owner.get("facets", {}).items():
            yield base, name, facet


def load(kind: Any, value: Any) -> Any:
    """Builds the client's classes from JSON, as the client has no reader of its own."""
    if isinstance(kind, UnionType):
        # Of a lineage input's two kinds the first is the dataset, and we export no other.
        return load(next(option for option in get_args(kind) if option is not NoneType), value)
    if get_origin(kind) is list:
        return [load(get_args(kind)[0], item) for item in value]
    if get_origin(kind) is dict:
        return {key: load(get_args(kind)[1], item) for key, item in value.items()}
    if isinstance(kind, EnumType):
        return kind(value)
    if not attrs.has(kind):
        return value
    fields = attrs.fields_dict(kind)
    members = {name: load_member(kind, name, item) for name, item in value.items()}
    return kind(**{str(fields[name].alias): item for name, item in members.items() if fields[name].init})


def load_member(kind: type, name: str, value: Any) -> Any:
    if name == "facets":
        return {key: load(FACETS[key], facet) if key in FACETS else facet for key, facet in value.items()}
    return load(hints(kind)[name], value)


def holds(written: Any, read: Any) -> bool:
    """Whether all that was read is written again. The client adds empty defaults."""
    if isinstance(read, dict):
        return all(key in written and holds(written[key], item) for key, item in read.items())
    if isinstance(read, list):
        return len(written) == len(read) and all(map(holds, written, read))
    return bool(written == read)


def faults_of(event: Json, spec: Spec) -> Iterator[str]:
    yield from spec.errors(event, spec.event_url)
    yield from spec.check(event, "RunEvent", "schemaURL")
    for base, name, facet in facets(event):
        if name == "processing_engine":
            # The corpus lacks this facet's own schema, but the client knows its address and its members.
            yield from spec.errors(facet, spec.urls[base])
            if facet["_schemaURL"] != FACETS[name](version="1")._schemaURL:
                yield f"the client knows no schema {facet['_schemaURL']}"
        elif name in FACETS:
            yield from spec.check(facet, FACETS[name].__name__, "_schemaURL")
        elif name.startswith(OWN_PREFIX):
            yield from spec.check(facet, base, "_schemaURL")
        else:
            yield f"the facet {name} is unknown to this check"
    try:
        if not holds(Serde.to_dict(load(event_v2.RunEvent, event)), event):
            yield "the client writes the event differently"
    except (KeyError, TypeError, ValueError) as error:
        yield f"the client cannot load the event: {error!r}"


def exports(binary: str, corpus: Path, work: Path) -> Iterator[tuple[str, list[Json]]]:
    (work / "nested.json").write_text(NESTED, encoding="utf-8")
    steps: dict[str, list[str | Path]] = {
        "corpus": ["import", "openlineage", corpus / "openlineage"],
        # A merged document has no time of its own.
        "merged corpus": ["merge", work / "corpus"],
        "generated": ["generate", "--documents", "100", "--seed", "1"],
        "nested column": ["import", "openlineage", work / "nested.json"],
    }
    for name, step in steps.items():
        done = subprocess.run([binary, *step, "--output", work / name], stdout=subprocess.PIPE, check=False)
        # The corpus has a bad event on purpose.
        if (name, done.returncode) != ("corpus", 1):
            done.check_returncode()
        lines = subprocess.check_output([binary, "export", "openlineage", work / name]).splitlines()
        yield name, [json.loads(line) for line in lines]


def main(binary: str, corpus: Path) -> int:
    if missing := {"date-time", "uri", "uuid"} - FORMATS.checkers.keys():
        sys.exit(f"jsonschema cannot check {sorted(missing)}: install requirements-openlineage.txt")
    spec = Spec(corpus / "openlineage-spec")
    failed = False
    with tempfile.TemporaryDirectory() as work:
        for name, events in exports(binary, corpus, Path(work)):
            faults = [f"{name}, line {n}: {f}" for n, e in enumerate(events, 1) for f in faults_of(e, spec)]
            counts = Counter(facet for event in events for _, facet, _ in facets(event))
            listed = ", ".join(f"{count} {facet}" for facet, count in sorted(counts.items()))
            print(f"{name}: {len(events)} events, {len(faults)} faults; facets: {listed}")
            for fault in faults:
                print(fault, file=sys.stderr)
            failed |= bool(faults) or not events
    return int(failed)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
