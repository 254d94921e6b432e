"""Writes the conformance suite's inputs and the SQL cases as starting points for the fuzz targets."""

import sys
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
sys.path.insert(0, str(FUZZ.parent / "conformance"))

from reference import cases  # noqa: E402


def write(target: str, seeds: list[bytes]) -> None:
    directory = FUZZ / "corpus" / target
    directory.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (directory / f"seed-{number}").write_bytes(seed)


documents = [cases.input_bytes(case["input"]) for _, case in cases.manifests("cases") if "input" in case]
write("reader", [document for document in documents if len(document) < 600])
write("validator", documents)
write("merge", [b"\n".join(map(cases.input_bytes, case["inputs"])) for _, case in cases.manifests("merges")])
sql_cases = sorted((FUZZ.parent / "tests/it/import/sql_cases").glob("*/*.sql"))
scripts = [(path.parent.name, path.read_bytes().split(b"\n-- expect:")[0]) for path in sql_cases]
for target in "sql", "folding":
    write(target, [f"-- {dialect}\n".encode() + script for dialect, script in scripts])
write("template", [script for _, script in scripts if any(mark in script for mark in (b"{", b"$(", b"<%"))])
write(
    "query_log",
    [path.read_bytes() for path in sorted((FUZZ.parent / "tests/it/import/query_logs").iterdir())],
)
