"""Measures `import queries` on a log like Snowflake's QUERY_HISTORY, against the csv crate only reading it.

It needs `cargo build --release --bins --examples`, Linux, and 4 GB of disk. With `--datahub PYTHON`,
where that interpreter has `acryl-datahub[sql-parser]` and `sqlparse`, DataHub gets the first rows.
"""

import argparse
import functools
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whole_runs import wait_for_threads, warm

HEADINGS = (
    "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,QUERY_TYPE,"
    "SESSION_ID,USER_NAME,EXECUTION_STATUS,START_TIME"
)

# A shape is one of these with its own tables. Each row has its own {number}, {text} and {items}.
STATEMENTS = {
    "INSERT": """/* job {number} */ INSERT INTO mart_{shape} (id, region, total)
SELECT o.customer_id, c.region, sum(o.amount * 1.2) AS total
FROM orders_{source} o JOIN customers c ON c.id = o.customer_id
WHERE o.created_at >= '2026-01-01' AND c.email <> '{text}' AND o.status IN ({items})
GROUP BY 1, 2""",
    "CREATE_TABLE_AS_SELECT": """CREATE OR REPLACE TABLE mart_{shape} AS
WITH recent AS (SELECT id, customer_id, amount FROM orders_{source} WHERE batch = {number})
SELECT r.id, CASE WHEN r.amount > 100 THEN 'large' ELSE '{text}' END AS size
FROM recent r WHERE r.customer_id NOT IN ({items})""",
    "MERGE": """MERGE INTO mart_{shape} t
USING (SELECT id, amount FROM orders_{source} WHERE batch IN ({items})) s
ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = s.amount, note = '{text}'
WHEN NOT MATCHED THEN INSERT (id, amount) VALUES (s.id, s.amount) -- run {number}""",
    "UPDATE": """UPDATE mart_{shape} t SET amount = s.amount * {number}, note = '{text}'
FROM orders_{source} s WHERE s.id = t.id AND s.status IN ({items})""",
}


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_bytes: int
    busiest_thread: float
    """Its share of the CPU time."""


@functools.cache
def start_time(second: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S.000 +0000", time.gmtime(1_767_225_600 + second))


def rows(count: int, shapes: int) -> Iterator[str]:
    """Every shape writes a table, so none is passed over as a plain read. A session has 20 rows."""
    chance = random.Random(1)
    lists = [", ".join(str(chance.randrange(1000)) for _ in range(1 + each % 8)) for each in range(997)]
    patterns = []
    for shape in range(shapes):
        kind, text = list(STATEMENTS.items())[shape % len(STATEMENTS)]
        text = text.format(shape=shape, source=shape % 500, number="\0", text="\0", items="\0")
        order = sorted(("number", "text", "items"), key=lambda name: STATEMENTS[kind].index(f"{{{name}}}"))
        patterns.append((kind, text.split("\0"), [("number", "text", "items").index(name) for name in order]))
    for row in range(count):
        kind, (a, b, c, d), (first, second, third) = patterns[
            row if row < shapes else int(chance.random() * shapes)
        ]
        values = (str(row), f"user{row}@example.com", lists[row % len(lists)])
        yield (
            f'01b2c3d4-0000-0000-0000-{row:012x},"{a}{values[first]}{b}{values[second]}{c}{values[third]}{d}",'
            f"SHOP,PUBLIC,{kind},{row // 20},LOADER,SUCCESS,{start_time(row // 200)}\n"
        )


def write_log(path: Path, count: int, shapes: int) -> None:
    with path.open("w", buffering=1 << 20) as out:
        out.write(HEADINGS + "\n")
        out.writelines(rows(count, shapes))


def measure(*command: str | Path) -> Usage:
    start = time.perf_counter()
    usage, busiest = wait_for_threads(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, text=True), pause=0.02
    )
    cpu = usage.ru_utime + usage.ru_stime
    return Usage(time.perf_counter() - start, cpu, usage.ru_maxrss * 1024, busiest)


def datahub_rate(python: Path, log: Path, count: int) -> float:
    """Rows for each CPU second."""
    command = [str(python), str(Path(__file__).with_name("query_log_datahub.py")), str(log), str(count)]
    quiet = os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}
    return count / float(subprocess.run(command, env=quiet, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--peer", type=Path, help="by default examples/csv_peer beside the binary")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--shapes", type=int, default=20_000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--log", type=Path, help="keep the log here, or use the one that is here")
    parser.add_argument("--datahub", type=Path, metavar="PYTHON")
    parser.add_argument("--sample", type=int, default=1000, help="the rows that DataHub is given")
    options = parser.parse_args()
    binary = options.binary.resolve()
    with tempfile.TemporaryDirectory() as directory:
        log = options.log or Path(directory, "log.csv")
        if not log.exists():
            write_log(log, options.rows, options.shapes)

        def run_import(source: Path, output: str) -> Usage:
            flags = [
                "--dialect=snowflake",
                f"--jobs={options.jobs}",
                f"--output={directory}/{output}",
                "--quiet",
            ]
            return measure(binary, "import", "queries", source, *flags)

        print(f"{options.rows} rows, {options.shapes} shapes, {log.stat().st_size / 1e6:.0f} MB")
        runs = []
        for number in range(options.rounds):
            warm(log)
            peer = measure(options.peer or binary.parent / "examples/csv_peer", log)
            warm(log)
            ours = run_import(log, f"round-{number}")
            documents = len(list(Path(directory, f"round-{number}").glob("*.json")))
            if documents < options.shapes:
                raise SystemExit(f"only {documents} documents were written")
            runs.append(ours)
            print(
                f"{ours.cpu:.1f} CPU s, {ours.cpu / peer.cpu:.2f}x the csv crate's {peer.cpu:.1f}; "
                f"{ours.wall:.1f} s, peak {ours.peak_bytes / 1e6:.0f} MB, "
                f"busiest of {options.jobs} workers {ours.busiest_thread:.0%}",
                flush=True,
            )
        if options.datahub:
            theirs = datahub_rate(options.datahub, log, options.sample)
            sample = Path(directory, "sample.csv")
            write_log(sample, options.sample, options.shapes)
            on_sample = options.sample / run_import(sample, "sample").cpu
            on_log = options.rows / statistics.median(run.cpu for run in runs)
            print(f"rows for each CPU second: DataHub {theirs:.0f} on the first {options.sample} rows")
            print(f"ours {on_sample:.0f} on those ({on_sample / theirs:.0f}x), ", end="")
            print(f"{on_log:.0f} on all ({on_log / theirs:.0f}x)")


if __name__ == "__main__":
    main()
