"""Fetches the TPC queries and their schemas from sqlglot's source distribution."""

import ast
import sys
import tarfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from sql_tool import run

COUNTS = {"tpc-ds": 99, "tpc-h": 22}


def sql_type(column: str, declared: str) -> str:
    # The schemas hold dates as strings, which PostgreSQL will not compare with dates.
    if declared == "string":
        return "date" if column.endswith("date") else "text"
    return "numeric" if declared == "double" else declared


@dataclass
class Suite:
    name: str
    schema: dict[str, dict[str, str]]
    queries: dict[str, str]

    def ddl(self) -> str:
        return "".join(
            f"CREATE TABLE {table} ({', '.join(f'{c} {sql_type(c, t)}' for c, t in columns.items())});\n"
            for table, columns in self.schema.items()
        )

    def write(self, directory: Path) -> list[str | Path]:
        """Writes a file for each query, and gives the arguments that import them."""
        folder, catalog = directory / self.name, directory / f"{self.name}.sql"
        folder.mkdir()
        catalog.write_text(self.ddl())
        for name, sql in self.queries.items():
            (folder / f"{name}.sql").write_text(f"CREATE TABLE {name} AS\n{sql};\n")
        return ["import", "sql", folder, "--dialect", "postgres", "--catalog", catalog]


def fetch(directory: Path) -> list[Suite]:
    release = version("sqlglot")
    options = ("--no-deps", "--no-binary", "sqlglot", "--dest", directory)
    run(sys.executable, "-m", "pip", "download", f"sqlglot=={release}", *options)
    with tarfile.open(directory / f"sqlglot-{release}.tar.gz") as archive:

        def read(path: str) -> str:
            member = archive.extractfile(f"sqlglot-{release}/tests/{path}")
            assert member, path
            return member.read().decode()

        values = {
            ast.unparse(node.targets[0]): node.value
            for node in ast.parse(read("helpers.py")).body
            if isinstance(node, ast.Assign)
        }
        return [
            Suite(
                name,
                ast.literal_eval(values[f"{name.replace('-', '').upper()}_SCHEMA"]),
                queries(read(f"fixtures/optimizer/{name}/{name}.sql"), count),
            )
            for name, count in COUNTS.items()
        ]


def queries(fixture: str, count: int) -> dict[str, str]:
    text = "\n".join(line for line in fixture.splitlines() if not line.startswith(("--", "#")))
    # Each query is followed by what sqlglot's optimiser makes of it.
    originals = text.split(";")[:-1:2]
    assert len(originals) == count, len(originals)
    return {f"q{number}": sql.strip() for number, sql in enumerate(originals, 1)}
