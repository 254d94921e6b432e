"""The two things that the suite runs against: this package, or a command."""

import json
import shlex
import subprocess
from pathlib import Path
from typing import Protocol

from .merge import Options, Outcome, merge
from .registry import STAGE_OF
from .sources import Sources
from .strict_json import Json, ReadError, digest
from .validate import load, validate

TIMEOUT_SECONDS = 60


class Mismatch(Exception):
    """A target did not do what a case expects."""


def expect(what: str, expected: object, actual: object) -> None:
    if expected != actual:
        raise Mismatch(f"{what}: expected {expected!r}, got {actual!r}")


class Target(Protocol):
    def validate(self, path: Path, sources: Sources) -> set[str]: ...

    def merge(self, paths: list[Path], options: Options) -> Outcome: ...


class Reference:
    def validate(self, path: Path, sources: Sources) -> set[str]:
        try:
            return validate(load(path), sources)
        except ReadError as error:
            return {error.code}

    def merge(self, paths: list[Path], options: Options) -> Outcome:
        return merge([load(path) for path in paths], options)


class Command:
    """Reads the verdict, and holds the exit status and the records to the command-line contract."""

    def __init__(self, command: str) -> None:
        self.command = shlex.split(command)

    def validate(self, path: Path, sources: Sources) -> set[str]:
        arguments = ["validate", str(path)]
        for namespace, directory in sources.directories.items():
            arguments += ["--source", f"{namespace}={directory}"]
        if sources.required:
            arguments.append("--require-sources")
        status, records = self.run(arguments)
        codes = finding_codes(records)
        expect("exit status", 2 if "INPUT_UNREADABLE" in codes else 1 if codes else 0, status)
        return codes

    def merge(self, paths: list[Path], options: Options) -> Outcome:
        files, output = [str(path) for path in paths], paths[0].with_name("merged.json")
        arguments = ["merge", *files, "--output", str(output)]
        if options.created_at:
            arguments += ["--created-at", options.created_at]
        if options.supersede:
            arguments.append("--supersede")
        if options.keep_going:
            arguments.append("--keep-going")
        status, records = self.run(arguments)
        set_aside = {files.index(each["file"]): each["code"] for each in of_type(records, "set-aside")}
        if not output.exists():
            expect("exit status without an output", 1, status)
            return Outcome(refusal=finding_codes(records), set_aside=set_aside)
        expect("exit status with an output", 3 if set_aside else 0, status)
        digests = {each["file"]: each["digest"] for each in of_type(records, "input")}
        for number, path in enumerate(paths):
            if number not in set_aside:
                expect(f"digest of input {number}", digest(path.read_bytes()), digests.get(str(path)))
        ledger = [
            {name: each[name] for name in ("id", "name", "from", "to")} | {"input": files.index(each["file"])}
            for each in of_type(records, "ledger")
        ]
        superseded = [
            {"input": files.index(each["file"]), "id": each["id"], "by": files.index(each["by"])}
            for each in of_type(records, "superseded")
        ]
        warnings = finding_codes(records, "warning")
        return Outcome(
            output.read_bytes(), ledger=ledger, set_aside=set_aside, superseded=superseded, warnings=warnings
        )

    def run(self, arguments: list[str]) -> tuple[int, list[Json]]:
        command = [*self.command, *arguments, "--format", "ndjson"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS)
        records = [json.loads(line) for line in done.stdout.splitlines()]
        if not records or records[-1]["type"] != "summary":
            raise Mismatch(f"no closing summary; exit status {done.returncode}, stderr {done.stderr!r}")
        return done.returncode, records


def of_type(records: list[Json], name: str) -> list[Json]:
    return [record for record in records if record["type"] == name]


def finding_codes(records: list[Json], severity: str = "error") -> set[str]:
    findings = [each for each in of_type(records, "finding") if each.get("severity", "error") == severity]
    for finding in findings:
        expect(f"stage of {finding['code']}", STAGE_OF.get(finding["code"]), finding["stage"])
    return {finding["code"] for finding in findings}
