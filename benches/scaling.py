"""Shows on any machine what many cores would give, and how well workers hide slow storage. Linux only.

It needs `cargo build --release --bins --examples`, and strace. Each figure is the median of its rounds.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from sql_growth import tenants, write
from whole_runs import files_of, measure, wait_for_threads, warm

SETUP = [
    "generate --output documents --documents 20000",
    "generate --output small --documents 100000 --mean-size 2KB",
    "generate --output few --documents 2000",
    "merge documents --output large.json",
    "export openlineage documents --output events.ndjson",
]

COMMANDS = [
    "validate documents",
    "validate small",
    "validate large.json",
    "merge documents --output out",
    "merge documents --output out --split-size 16MB",
    "export edges documents",
    "diff documents large.json",
    "import openlineage events.ndjson --output out",
    "import sql sql --dialect postgres --output out",
    "import dbt manifest.json --output out",
]

DELAY_MICROSECONDS = 1000


def write_manifest(path: Path, count: int) -> None:
    """Each model joins two earlier ones."""
    chance = random.Random(1)
    columns = ", ".join(f"coalesce(a.c{number}, b.c{number}) AS c{number}" for number in range(12))
    nodes = {}
    for model in range(count):
        parents = [f"m{parent}" for parent in chance.sample(range(model), 2)] if model > 200 else []
        first, second = parents or ["raw_a", "raw_b"]
        nodes[f"model.p.m{model}"] = {
            "resource_type": "model",
            "package_name": "p",
            "name": f"m{model}",
            "database": "db",
            "schema": "s",
            "alias": f"m{model}",
            "relation_name": f"db.s.m{model}",
            "compiled_code": f"SELECT {columns} FROM db.s.{first} a JOIN db.s.{second} b ON a.c0 = b.c0",
            "config": {"materialized": "table"},
            "depends_on": {"nodes": [f"model.p.{parent}" for parent in parents]},
        }
    metadata = {"adapter_type": "postgres", "project_name": "p"}
    path.write_text(json.dumps({"metadata": metadata, "nodes": nodes}))


def start(program: Path, command: str, directory: Path, stderr: int | None = None) -> subprocess.Popen[str]:
    """Starts a command with 32 workers, with its inputs in the page cache and without its last output."""
    shutil.rmtree(directory / "out", ignore_errors=True)
    (directory / "out").unlink(missing_ok=True)
    for word in command.split():
        if (directory / word).exists():
            warm(directory / word)
    arguments = [str(program), *command.split(), "--quiet", "--jobs", "32"]
    return subprocess.Popen(arguments, cwd=directory, stdout=subprocess.DEVNULL, stderr=stderr, text=True)


def busiest_share(binary: Path, command: str, directory: Path) -> float:
    return wait_for_threads(start(binary, command, directory), pause=0.005)[1]


def phases(binary: Path, command: str, directory: Path) -> str:
    return start(binary.parent / "examples/phases", command, directory, subprocess.PIPE).communicate()[1]


def cold_wall(binary: Path, jobs: int, directory: Path) -> float:
    for path in files_of(directory / "documents"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return measure(binary, f"validate documents --jobs {jobs}", str(directory)).wall


def delayed_wall(binary: Path, jobs: int, directory: Path) -> float:
    calls = "openat,statx"
    strace = (
        f"-f --seccomp-bpf -o /dev/null -e trace={calls} -e inject={calls}:delay_enter={DELAY_MICROSECONDS}"
    )
    return measure(Path("strace"), f"{strace} {binary} validate few --jobs {jobs}", str(directory)).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    binary = options.binary.resolve()
    rounds = range(options.rounds)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for command in SETUP:
            measure(binary, command, name)
        write(tenants(5000), directory / "sql")
        write_manifest(directory / "manifest.json", 4000)
        os.sync()
        for command in COMMANDS:
            share = statistics.median(busiest_share(binary, command, directory) for _ in rounds)
            tables = [phases(binary, command, directory) for _ in rounds]
            # A table ends with the speed-up on 32 cores, as in "… 12.5 on 32".
            tables.sort(key=lambda table: float(table.split()[-3]))
            print(f"{command}: busiest thread {share:.1%}\n{tables[len(tables) // 2]}", flush=True)
        for storage, wall in ("cold cache", cold_wall), ("a delay on each open and stat", delayed_wall):
            gain = statistics.median(wall(binary, 1, directory) / wall(binary, 32, directory) for _ in rounds)
            print(f"{storage}: 32 workers are {gain:.1f} times as fast as one", flush=True)


if __name__ == "__main__":
    main()
