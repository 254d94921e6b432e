"""Runs the binary for the SQL and dbt checks."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def records(*command: str | Path) -> list[Json]:
    return [json.loads(line) for line in run(*command).splitlines()]


def checked_edges(binary: str, documents: Path, source: str) -> list[Json]:
    """The edges of the merged documents, which must be valid against their SQL."""
    sources = ("--source", source, "--require-sources")
    merged = documents.with_suffix(".json")
    run(binary, "validate", documents, *sources)
    run(binary, "merge", documents, "--output", merged, *sources)
    return [record for record in records(binary, "export", "edges", merged) if record["type"] == "edge"]
