"""Runs the cases and vectors against a target."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import cases
from .identity_stage import identity_array, make_id
from .index import Index
from .merge import PRODUCER, Options
from .registry import DIALECTS, STAGE_OF, load
from .sources import Sources
from .strict_json import Json, canonical, read, write
from .targets import Mismatch, Reference, Target, expect

Test = Callable[[], None]


def run(target: Target, only: str) -> bool:
    """Prints the failures and a count, and tells whether some tests ran and all of them passed."""
    selected = [(name, test) for name, test in tests(target) if only in name]
    failed = 0
    for name, test in selected:
        try:
            test()
        # Output that breaks the record format fails its case rather than the run.
        except (Mismatch, KeyError, ValueError, subprocess.TimeoutExpired) as error:
            failed += 1
            print(f"FAIL {name}: {error if isinstance(error, Mismatch) else repr(error)}")
    print(f"{len(selected) - failed} passed, {failed} failed")
    return bool(selected) and not failed


def tests(target: Target) -> Iterator[tuple[str, Test]]:
    yield "coverage", check_coverage
    for directory, check in ("cases", check_validation), ("merges", check_merge):
        for name, case in cases.manifests(directory):
            yield name, partial(check, target, case)
    for vector in vectors("keys"):
        yield f"vectors/keys/{vector['name']}", partial(check_key, target, vector)
    # No command prints an identity array, or the canonical form of a value that is not a document.
    if isinstance(target, Reference):
        for kind, check_vector in ("identities", check_identity), ("canonical", check_canonical):
            for vector in vectors(kind):
                yield f"vectors/{kind}/{vector['name']}", partial(check_vector, vector)


def vectors(kind: str) -> list[Json]:
    return list(load(cases.SUITE / "vectors" / f"{kind}.json"))


def check_coverage() -> None:
    named = cases.manifests("cases") + cases.manifests("merges")
    tested = {code for _, case in named for code in case["codes"] + case.get("warnings", [])}
    registered = {code for code, stage in STAGE_OF.items() if stage != "IMPORT"}
    expect("codes without a case", set(), registered - tested)
    expect(
        "dialects without a vector", set(), DIALECTS.keys() - {each["dialect"] for each in vectors("keys")}
    )
    expect("distinct case names", len(named), len(dict(named)))


def check_validation(target: Target, case: Json) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = cases.lay_out(case, Path(scratch))
        directories = {namespace: Path(scratch, name) for namespace, name in case.get("sources", {}).items()}
        codes = target.validate(path, Sources(directories, case.get("requireSources", False)))
    expect("codes", case["codes"], sorted(codes))
    expect("stage", {case["stage"]} - {None}, {STAGE_OF[code] for code in codes})


def check_merge(target: Target, case: Json) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.json") for number in range(len(case["inputs"]))]
        for path, description in zip(paths, case["inputs"], strict=True):
            path.write_bytes(cases.input_bytes(description))
        options = Options(case.get("createdAt"), case.get("keepGoing", False), case.get("supersede", False))
        outcome = target.merge(paths, options)
    expect("refusal", case["codes"], sorted(outcome.refusal))
    set_aside = [{"input": number, "code": code} for number, code in sorted(outcome.set_aside.items())]
    expect("set aside", case.get("setAside", []), set_aside)
    expect("ledger", case.get("ledger", []), outcome.ledger)
    expect("superseded", case.get("superseded", []), outcome.superseded)
    expect("warnings", case.get("warnings", []), sorted(outcome.warnings))
    expect("an output", "output" in case, outcome.output is not None)
    if outcome.output is not None:
        expected = (cases.SUITE / "merges" / case["output"]).read_bytes().decode()
        # The producer is the one part of the bytes that each merger chooses for itself.
        producer = canonical(json.loads(outcome.output)["header"]["producer"])
        expect("output", expected.replace(canonical(PRODUCER), producer), outcome.output.decode())


def check_key(target: Target, vector: Json) -> None:
    """Puts the spelling in a document, once with its key and once with another."""
    for key, codes in (vector["key"], []), (vector["key"] + "_", ["ID_SEGMENT_KEY_MISMATCH"]):
        patch = [{"op": "replace", "path": "/endpoints", "value": endpoints_with(vector, key)}]
        case = {"input": {"base": "empty", "patch": patch}, "codes": codes}
        check_validation(target, case | {"stage": "IDENTITY" if codes else None})


def endpoints_with(vector: Json, key: str) -> list[Json]:
    def segment(role: str) -> Json:
        if role == vector["role"]:
            return {"role": role, "key": key, vector["style"]: [vector["spelling"]]}
        return {"role": role, "key": "_", "bare": ["_"]}

    dialect = vector["dialect"]
    name, column_name = [segment(role) for role in DIALECTS[dialect]["profile"]], segment("COLUMN")
    relation_id = make_id(["relation-v1", dialect, "", [each["key"] for each in name]])
    column_id = make_id(["column-v1", relation_id, column_name["key"]])
    relation = {"ref": 0, "id": relation_id, "kind": "RELATION", "dialect": dialect, "instance": ""}
    column = {"ref": 1, "id": column_id, "kind": "COLUMN", "owner": 0}
    return [
        relation | {"name": name, "bases": ["USAGE"]},
        column | {"name": [column_name], "bases": ["USAGE"]},
    ]


def check_identity(vector: Json) -> None:
    index = Index(cases.base(vector["base"]))
    array = identity_array(index, index.by_ref[vector["ref"]])
    expect("array", vector["array"], canonical(array))
    expect("id", vector["id"], make_id(array))


def check_canonical(vector: Json) -> None:
    expect("canonical form", vector["canonical"], write(read(vector["text"].encode())).decode())
