"""Compares `import openlineage` and `export edges` with a second reading of a corpus of events.

Usage: openlineage_edges.py BINARY CORPUS

The reading follows docs/openlineage.md as far as the corpus needs it. It knows no `lineage` facet,
`_deleted`, nested column, masking or name normalising, so such events need more here.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
Table = tuple[str, str]
Aliases = dict[Table, set[Table]]


class Edge(NamedTuple):
    kind: str
    source: Table
    source_column: str | None
    target: Table
    target_column: str | None


# An edge with one of its roles, so that a lost role is noticed like a lost edge.
Claim = tuple[Edge, str]


@dataclass
class Run:
    unit: str
    events: list[Json] = field(default_factory=list)
    claims: dict[Table, set[Claim]] = field(default_factory=dict)

    def has(self, *types: str) -> bool:
        return any(event.get("eventType") in types for event in self.events)

    def rank(self, output: Table) -> tuple[bool, bool, datetime, int]:
        """Orders the runs that compete for an output."""
        edges = {edge for edge, _ in self.claims[output]}
        complete = self.has("COMPLETE") or any("run" not in e or is_endless(e["job"]) for e in self.events)
        return bool(edges), complete, max(map(instant, self.events)), len(edges)


def read_events(directory: Path) -> Iterator[Json]:
    for path in sorted(directory.rglob("*.*json*")):
        text = path.read_text(encoding="utf-8")
        while text := text.lstrip():
            event, end = json.JSONDecoder().raw_decode(text)
            text = text[end:]
            yield event


def facet(owner: Json, name: str) -> Json:
    return (owner.get("facets") or {}).get(name) or {}


def datasets(event: Json, *sides: str) -> list[Json]:
    return [dataset for side in sides for dataset in event.get(side) or []]


def instant(event: Json) -> datetime:
    time = datetime.fromisoformat(event["eventTime"])
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def is_endless(job: Json) -> bool:
    return facet(job, "jobType").get("processingType") in ("STREAMING", "STREAM", "SERVICE")


def is_rejected(event: Json) -> bool:
    return "eventTime" not in event or ("run" in event and "runId" not in event["run"])


def spelled(dataset: Json) -> Table:
    return dataset["namespace"], dataset["name"]


def find_aliases(events: list[Json]) -> Aliases:
    """Maps each path to the tables that symlinks put there. A topic keeps its name."""
    aliases: Aliases = defaultdict(set)
    for event in events:
        for dataset in datasets(event, "inputs", "outputs"):
            for link in facet(dataset, "symlinks").get("identifiers", []):
                if link["type"] == "LOCATION":
                    aliases[spelled(link)].add(spelled(dataset))
                elif not dataset["namespace"].startswith("kafka:"):
                    aliases[spelled(dataset)].add(spelled(link))
    return aliases


def column_claims(source: Json, table: Table, output: Table, column: str | None, old: str) -> Iterator[Claim]:
    steps = [(step["type"], step.get("subtype")) for step in source.get("transformations") or []]
    old_forms = {"IDENTITY": ("DIRECT", "IDENTITY"), "MASKED": ("DIRECT", "TRANSFORMATION")}
    for kind, role in steps or [old_forms.get(old, ("DEPENDS", None))]:
        if column is None and kind != "INDIRECT":
            kind, role = "DEPENDS", None
        yield Edge(kind, table, source["field"], output, column), role or "UNSPECIFIED"


def find_claims(run: Run, corpus_aliases: Aliases) -> dict[Table, set[Claim]]:
    """Gives what a run states about each of its outputs."""
    aliases = corpus_aliases | find_aliases(run.events)

    def table(dataset: Json) -> Table:
        tables = aliases.get(spelled(dataset), set())
        return next(iter(tables)) if len(tables) == 1 else spelled(dataset)

    claims: dict[Table, set[Claim]] = defaultdict(set)
    paired: dict[Table, set[Table]] = defaultdict(set)
    for event in run.events:
        for dataset in datasets(event, "outputs"):
            output = table(dataset)
            paired[output].update(map(table, datasets(event, "inputs")))
            lineage = facet(dataset, "columnLineage")
            for column, entry in lineage.get("fields", {}).items():
                for source in entry["inputFields"]:
                    old = entry.get("transformationType", "")
                    claims[output].update(column_claims(source, table(source), output, column, old))
            for source in lineage.get("dataset", []):
                claims[output].update(column_claims(source, table(source), output, None, ""))

    inputs = {table(dataset) for event in run.events for dataset in datasets(event, "inputs")}
    for output, sources in (paired or {(run.unit, "result"): inputs}).items():
        claims[output].update(
            (Edge("DEPENDS", source, None, output, None), "UNSPECIFIED") for source in sources or inputs
        )
    return claims


def find_runs(events: list[Json]) -> list[Run]:
    runs: dict[object, Run] = {}
    for number, event in enumerate(events):
        if "job" in event:
            alone = is_rejected(event) or "run" not in event
            key = number if alone else (spelled(event["job"]), event["run"]["runId"])
            runs.setdefault(key, Run(":".join(spelled(event["job"])))).events.append(event)
    aliases = find_aliases([event for event in events if not is_rejected(event)])
    for run in runs.values():
        run.claims = find_claims(run, aliases)
    return list(runs.values())


def exclusion(run: Run) -> str | None:
    if any(map(is_rejected, run.events)):
        return "rejected event"
    return "failed or aborted run" if run.has("FAIL", "ABORT") else None


def loss(run: Run, output: Table, runs: list[Run]) -> str | None:
    """Says why a run's lineage for an output must not be in the graph, if it must not."""
    if reason := exclusion(run):
        return reason
    rivals = [r for r in runs if r.unit == run.unit and output in r.claims and not exclusion(r)]
    best = max(rival.rank(output) for rival in rivals)
    winners = ("a run with lineage", "a complete run", "a newer run", "a run with more edges")
    for ours, theirs, winner in zip(run.rank(output), best, winners, strict=True):
        if ours != theirs:
            return f"superseded by {winner}"
    return None


def exported(binary: str, directory: Path) -> tuple[Json, list[Json]]:
    """Gives the import's summary and the exported edges."""
    with tempfile.TemporaryDirectory() as state:
        command = [binary, "import", "openlineage", str(directory), "--output", state]
        imported = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        # The corpus has a bad event on purpose, which gives exit code 1.
        if imported.returncode != 1:
            imported.check_returncode()
        lines = subprocess.check_output([binary, "export", "edges", state]).splitlines()
    return json.loads(imported.stdout.splitlines()[-1]), [json.loads(line) for line in lines]


def main(binary: str, corpus: str) -> int:
    directory = Path(corpus, "openlineage")
    events = list(read_events(directory))
    runs = find_runs(events)
    # Each edge is checked with each of its roles and each of its units.
    expected: set[tuple[Edge, str, str]] = set()
    reasons: dict[Claim, set[str]] = defaultdict(set)
    for run in runs:
        for output, claims in run.claims.items():
            reason = loss(run, output, runs)
            for edge, role in claims:
                if reason:
                    reasons[edge, role].add(reason)
                else:
                    expected |= {(edge, "role", role), (edge, "unit", run.unit)}

    summary, records = exported(binary, directory)
    found: set[tuple[Edge, str, str]] = set()
    for record in records:
        source, target = ((record[f"{end}Instance"], record[end]) for end in ("source", "target"))
        edge = Edge(record["kind"], source, record.get("sourceColumn"), target, record.get("targetColumn"))
        found |= {(edge, "role", role) for role in record["roles"]}
        found |= {(edge, "unit", unit) for unit in record["units"]}

    kept = {edge for edge, _, _ in expected}
    lost = {edge: " and ".join(sorted(why)) for (edge, _), why in reasons.items() if edge not in kept}
    print(f"{len(events)} events state {len(kept) + len(lost)} edges; {len(records)} are exported")
    for reason, count in sorted(Counter(lost.values()).items()):
        print(f"{count} lost: {reason}")
    print(f"{len({edge for edge, _, _ in expected - found})} lost without a reason")
    print(f"{len({edge for edge, _, _ in found - expected})} invented")

    faults = [f"lost: {item}" for item in expected - found]
    faults += [f"invented: {item}" for item in found - expected]
    faults += [f"not REPORTED: {record}" for record in records if record["proof"] != "REPORTED"]
    for what, ours, theirs in (
        ("events", len(events), summary["events"]),
        ("rejected events", sum(map(is_rejected, events)), summary["rejected"]),
        ("edges", len(kept), len(records)),
    ):
        if ours != theirs:
            faults.append(f"{what}: expected {ours}, found {theirs}")
    for fault in sorted(faults):
        print(fault, file=sys.stderr)
    return 1 if faults or not kept else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
