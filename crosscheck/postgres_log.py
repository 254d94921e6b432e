"""Runs the project in dbt/ twice, and a script on two connections, on a PostgreSQL that logs its statements.

Then checks what `import queries` makes of the logs. docs/queries-sources.md explains the differences from
`import dbt`. With a DIRECTORY, the logs and the manifest are kept there, and used again if it has them.

Usage: postgres_log.py BINARY [DIRECTORY]
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
from dbt_project import SOURCE, dbt, line
from sql_postgres import Cluster, cluster
from sql_tool import records, run

SETTINGS = (
    "logging_collector=on",
    "log_destination=csvlog,jsonlog",
    "log_filename=server.log",
    "log_statement=all",
    "log_timezone=Asia/Kolkata",
    "shared_preload_libraries=pg_stat_statements",
)

STATISTICS = """
copy (select d.datname, s.calls, s.query from pg_stat_statements s join pg_database d on d.oid = s.dbid)
to stdout (format csv, header)
"""

SECRET = "hunter2-4111111111111111"

# Each step names its connection. Both have a temporary table `work` at the same time.
SCRIPT = [
    (0, "create schema app"),
    (0, "create table app.people (id int, name text, card text)"),
    (0, "create table app.visits (id int, page text)"),
    (0, "create table app.names (id int, label text)"),
    (0, "create table app.pages (id int, label text)"),
    (0, "create table app.archive (id int, label text)"),
    (0, "create table app.never (id int)"),
    (0, f"insert into app.people values (1, 'Ann', '{SECRET}')"),
    (0, f"create role reader password '{SECRET}'"),
    (0, f"create temp table work as select id, name as label from app.people where card <> '{SECRET}'"),
    (1, "create temp table work as select id, page as label from app.visits"),
    (0, "insert into app.names select id, label from work"),
    (1, "insert into app.pages select id, label from work"),
    (1, "insert into app.never select id / 0 from app.people"),
    (1, "insert into app.never selec id from app.visits"),
    (
        0,
        f"""create procedure app.keep() language plpgsql as $$
        begin
            create temp table kept on commit drop as
                select id, label from app.names where label <> '{SECRET}';
            insert into app.archive select id, upper(label) from kept;
        end $$""",
    ),
    (1, "call app.keep()"),
]

# The driver sends this one by the extended protocol.
WITH_PARAMETER = "insert into app.archive select id, label from app.pages where label <> %s"

# Worked out by hand from the script. The statements that failed give nothing.
OF_SCRIPT = """
app.people > app.names
app.people:id > app.names:id IDENTITY
app.people:name > app.names:label IDENTITY
app.people:card > app.names FILTER
app.visits > app.pages
app.visits:id > app.pages:id IDENTITY
app.visits:page > app.pages:label IDENTITY
app.names > app.archive
app.names:id > app.archive:id IDENTITY
app.names:label > app.archive:label TRANSFORMATION
app.names:label > app.archive FILTER
app.pages > app.archive
app.pages:id > app.archive:id IDENTITY
app.pages:label > app.archive:label IDENTITY
app.pages:label > app.archive FILTER
"""

# Only the log has the columns behind the snapshot's `*`, and its comparison with its own earlier rows.
OF_SNAPSHOT = """
main.countries:code > main.country_history:code IDENTITY
main.countries:region > main.country_history:region IDENTITY
main.countries:code > main.country_history FILTER JOIN
main.countries:region > main.country_history FILTER
main.country_history > main.country_history
main.country_history:code > main.country_history FILTER JOIN
main.country_history:region > main.country_history FILTER
main.country_history:dbt_valid_to > main.country_history FILTER
main.country_history:dbt_scd_id > main.country_history FILTER
main.country_history:dbt_scd_id > main.country_history:dbt_scd_id IDENTITY
"""

LAST_WORDS = "the end of the log"


def run_script(address: str) -> None:
    with (
        psycopg.connect(address, autocommit=True) as first,
        psycopg.connect(address, autocommit=True) as second,
    ):
        for connection, statement in SCRIPT:
            with suppress(psycopg.errors.DivisionByZero, psycopg.errors.SyntaxError):
                (first, second)[connection].execute(statement.encode())
        first.execute(WITH_PARAMETER, [SECRET])


def copy_logs(server: Cluster, directory: Path) -> None:
    """The collector is a process of its own, so this waits until it has written all."""
    server.call("psql", "-Xq", server.address, script=f"select '{LAST_WORDS}'")
    for name in ("server.csv", "server.json"):
        log = Path(server.directory, "data/log", name)
        deadline = time.monotonic() + 60
        while LAST_WORDS not in log.read_text():
            if time.monotonic() > deadline:
                sys.exit(f"PostgreSQL did not finish {name}")
            time.sleep(0.1)
        shutil.copyfile(log, directory / name)


def make_logs(directory: Path) -> None:
    project = directory / "shop"
    shutil.copytree(Path(__file__).with_name("dbt"), project, dirs_exist_ok=True)
    with cluster(*SETTINGS) as server:
        os.environ |= {"DO_NOT_TRACK": "1", "SHOP_SOCKET_DIRECTORY": server.directory}
        server.call(
            "psql", "-Xq", server.address, script="create database shop; create extension pg_stat_statements"
        )
        shop = f"{server.address} dbname=shop"
        server.call("psql", "-Xq", shop, script=SOURCE)
        for _ in range(2):
            dbt(project, "build", "--target", "logged")
        run_script(shop)
        copy_logs(server, directory)
        (directory / "statistics.csv").write_text(
            server.call("psql", "-Xq", server.address, script=STATISTICS)
        )
    shutil.copyfile(project / "target/manifest.json", directory / "manifest.json")


def edges(binary: str, documents: Path) -> set[str]:
    run(binary, "validate", documents)
    return {
        line(record) for record in records(binary, "export", "edges", documents) if record["type"] == "edge"
    }


def differences(name: str, found: set[str], wanted: set[str]) -> list[str]:
    return [f"{name}: {'missing' if edge in wanted else 'extra'} {edge}" for edge in sorted(found ^ wanted)]


def listed(text: str) -> set[str]:
    return set(text.strip().splitlines())


def check_log(binary: str, log: Path, documents: Path, of_models: set[str]) -> list[str]:
    command = (binary, "import", "queries", log, "-o", documents, "--dialect", "postgres")
    options = ("--default-schema", "public", "--embed-source")
    output = records(*command, *options)
    found = edges(binary, documents)
    summary = output[-1]
    print(f"{log.name}: {summary['rows']} rows, {summary['documents']} documents, {len(found)} edges")
    if log.name == "statistics.csv":
        # It has no sessions, so the script's temporary tables cannot be followed.
        faults = differences(log.name, {edge for edge in found if "app." not in edge}, of_models)
    else:
        faults = differences(log.name, found, of_models | listed(OF_SCRIPT))
        faults += [f"{log.name}: {record['message']}" for record in output if record["type"] == "finding"]
    stored = {path: path.read_bytes() for path in documents.iterdir()}
    if SECRET in str(output) or any(SECRET.encode() in content for content in stored.values()):
        faults.append(f"{log.name}: a literal was printed or stored")
    run(*command, *options)
    if any(path.read_bytes() != stored.get(path) for path in documents.glob("*.json")):
        faults.append(f"{log.name}: a second import changed the documents")
    return faults


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        logs = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        if not (logs / "manifest.json").exists():
            make_logs(logs)
        run(binary, "import", "dbt", logs / "manifest.json", "-o", Path(scratch, "of-dbt"))
        of_dbt = edges(binary, Path(scratch, "of-dbt"))
        of_models = {edge for edge in of_dbt if "> result" not in edge} | listed(OF_SNAPSHOT)
        faults = []
        for name in ("server.csv", "server.json", "statistics.csv"):
            faults += check_log(binary, logs / name, Path(scratch, f"of-{name}"), of_models)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
