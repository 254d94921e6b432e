"""Measures whole runs of the command: time, peak memory and scaling. Linux only.

It needs `cargo build --release --bins --examples`. The runs of one round follow each other, and each ratio
is the median of its rounds.
"""

import argparse
import contextlib
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

RUNS = {
    "one": "validate large --jobs 1",
    "two": "validate large --jobs 2",
    "many": "validate large --jobs 32",
    "tenth": "validate small --jobs 2",
    "merge": "merge large --output large.json --jobs 2",
    "merge one": "merge large --output large.json --jobs 1",
    "merge tenth": "merge small --output small.json --jobs 2",
    "split": "merge large --output parts --split-size 16MB --jobs 2",
    "split many": "merge large --output parts --split-size 16MB --jobs 32",
    "big": "validate large.json --jobs 2",
    "big tenth": "validate small.json --jobs 2",
}


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_bytes: int


def measure(binary: Path, arguments: str, directory: str) -> Usage:
    start = time.perf_counter()
    command = [str(binary), *arguments.split(), "--quiet"]
    child = subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"`{arguments}` failed")
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def wait_for_threads(child: subprocess.Popen[str], pause: float) -> tuple[resource.struct_rusage, float]:
    """What the child used, and the share of its CPU time that its busiest thread took."""
    highest = 0
    while True:
        ended, status, usage = os.wait4(child.pid, os.WNOHANG)
        if ended:
            break
        with contextlib.suppress(OSError, ValueError):
            for thread in Path(f"/proc/{child.pid}/task").glob("*/schedstat"):
                highest = max(highest, int(thread.read_text().partition(" ")[0]))
        time.sleep(pause)
    if status != 0:
        raise SystemExit(f"{child.args!r} failed")
    return usage, highest / 1e9 / (usage.ru_utime + usage.ru_stime)


def files_of(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def warm(path: Path) -> None:
    """Brings an input into the page cache. Reads are small, as a child inherits our peak memory."""
    for file in files_of(path):
        with file.open("rb", buffering=0) as reader:
            while reader.read(1 << 20):
                pass


def measure_round(binary: Path, directory: str) -> dict[str, Usage]:
    """Two separate processes share nothing, so they show how far the machine itself scales."""
    warm(Path(directory, "large"))
    with ThreadPoolExecutor() as threads:
        pair = list(threads.map(lambda _: measure(binary, RUNS["one"], directory), range(2)))
    usages = {"pair": max(pair, key=lambda usage: usage.wall)}
    usages["peer"] = measure(binary.parent / "examples/peer", "large", directory)
    for name, arguments in RUNS.items():
        warm(Path(directory, arguments.split()[1]))
        usages[name] = measure(binary, arguments, directory)
    return usages


def report(rounds: list[dict[str, Usage]], input_bytes: int, big_bytes: int) -> None:
    figures: dict[str, Callable[[dict[str, Usage]], float]] = {
        "validate, one worker, MB per CPU second": lambda r: input_bytes / 1e6 / r["one"].cpu,
        "the peer, MB per CPU second": lambda r: input_bytes / 1e6 / r["peer"].cpu,
        "merge, one worker, MB per CPU second": lambda r: input_bytes / 1e6 / r["merge one"].cpu,
        "validate against the peer, speed": lambda r: r["peer"].cpu / r["one"].cpu,
        "merge against the peer, speed": lambda r: r["peer"].cpu / r["merge one"].cpu,
        "two workers against one, wall time": lambda r: r["one"].wall / r["two"].wall,
        "two processes against one, throughput": lambda r: 2 * r["one"].wall / r["pair"].wall,
        "--jobs 32 against --jobs 2, wall time": lambda r: r["many"].wall / r["two"].wall,
        "validate at --jobs 32, peak MB": lambda r: r["many"].peak_bytes / 1e6,
        "merge against validate, CPU time": lambda r: r["merge"].cpu / r["two"].cpu,
        "split merge against validate, CPU time": lambda r: r["split"].cpu / r["two"].cpu,
        "merge, peak memory against input": lambda r: r["merge"].peak_bytes / input_bytes,
        "split merge, peak memory against input": lambda r: r["split"].peak_bytes / input_bytes,
        "the same at --jobs 32": lambda r: r["split many"].peak_bytes / input_bytes,
        "one document, peak memory against size": lambda r: r["big"].peak_bytes / big_bytes,
        "one document, cores used": lambda r: r["big"].cpu / r["big"].wall,
        "ten times the documents, validate, CPU time": lambda r: r["two"].cpu / r["tenth"].cpu,
        "ten times the documents, merge, CPU time": lambda r: r["merge"].cpu / r["merge tenth"].cpu,
        "ten times the objects in one, CPU time": lambda r: r["big"].cpu / r["big tenth"].cpu,
    }
    print(f"input {input_bytes / 1e6:.0f} MB, one document {big_bytes / 1e6:.0f} MB")
    for name, figure in figures.items():
        values = [figure(each) for each in rounds]
        print(f"{name:46}{statistics.median(values):8.2f}  ({min(values):.2f} to {max(values):.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    binary = options.binary.resolve()
    with tempfile.TemporaryDirectory() as directory:
        measure(binary, f"generate --output large --documents {options.documents}", directory)
        measure(binary, f"generate --output small --documents {options.documents // 10}", directory)
        os.sync()
        rounds = [measure_round(binary, directory) for _ in range(options.rounds)]
        input_bytes = sum(path.stat().st_size for path in Path(directory, "large").iterdir())
        report(rounds, input_bytes, Path(directory, "large.json").stat().st_size)


if __name__ == "__main__":
    main()
