"""Starts a temporary PostgreSQL cluster, and asks it which columns each query uses."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sql_corpus import Suite

# PostgreSQL refuses to run as root.
SERVER_USER = "postgres" if os.geteuid() == 0 else None

USED = """
SELECT v.relname, t.relname || '.' || a.attname
FROM pg_depend d
JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
JOIN pg_class v ON v.oid = r.ev_class AND v.relnamespace = current_schema::regnamespace
JOIN pg_class t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid
JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid;
"""


def programs() -> Path:
    # Debian keeps the server's programs off the PATH.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        sys.exit("PostgreSQL is not installed")
    return Path(found).resolve().parent


@dataclass(frozen=True)
class Cluster:
    """A server that listens only on a socket in its own directory."""

    directory: str

    @property
    def address(self) -> str:
        return f"host={self.directory} user=postgres dbname=postgres"

    def call(self, program: str, *arguments: str, script: str = "") -> str:
        done = subprocess.run(
            [programs() / program, *arguments],
            input=script,
            cwd=self.directory,
            user=SERVER_USER,
            env={"PGDATA": f"{self.directory}/data"},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(f"{program} failed: {done.stderr}")
        return done.stdout


@contextmanager
def cluster(*settings: str) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as directory:
        if SERVER_USER:
            shutil.chown(directory, SERVER_USER)
        server = Cluster(directory)
        server.call("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8")
        options = " ".join(f"-c {setting}" for setting in ("listen_addresses=''", "fsync=off", *settings))
        server.call("pg_ctl", "start", "--log=log", "-o", f"{options} -k {directory}")
        try:
            yield server
        finally:
            server.call("pg_ctl", "stop", "--mode=immediate")


def used_columns(suite: Suite) -> dict[str, set[str]]:
    """The `table.column` names in pg_depend, for each query that loads as a view."""
    # The outer SELECT lets a query with repeated column names load.
    views = "".join(f"CREATE VIEW {n} AS SELECT FROM ({sql}) q;\n" for n, sql in suite.queries.items())
    with cluster() as server:
        rows = server.call("psql", "-XqAt", server.address, script=suite.ddl() + views + USED)
    used = defaultdict(set)
    for row in rows.splitlines():
        view, column = row.split("|")
        used[view].add(column)
    return dict(used)
