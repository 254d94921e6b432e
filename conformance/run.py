"""Runs the conformance suite, or the reference implementation on files of your own."""

import argparse
import json
import sys
from pathlib import Path

from reference import suite
from reference.merge import PRODUCER, Options, merge
from reference.strict_json import ReadError
from reference.targets import Command, Reference
from reference.validate import load, validate


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--command", metavar="CMD", help="test this command, not the reference implementation"
    )
    parser.add_argument("--only", metavar="TEXT", default="", help="run the cases whose name holds this text")
    actions = parser.add_subparsers(dest="action")

    codes = actions.add_parser("codes", help="print the sorted codes of each line as a JSON array")
    codes.add_argument("file", type=Path, metavar="FILE.ndjson")

    merging = actions.add_parser("merge", help="print the merged bytes, or the refusal codes as a JSON array")
    merging.add_argument("files", type=Path, nargs="+", metavar="FILE")
    merging.add_argument("--created-at", metavar="TIME")
    merging.add_argument("--keep-going", action="store_true")
    merging.add_argument("--supersede", action="store_true")
    merging.add_argument("--producer-version", metavar="VERSION", default=PRODUCER["version"])
    return parser.parse_args()


def print_codes(path: Path) -> int:
    data = load(path)
    for line in data.removesuffix(b"\n").split(b"\n") if data else []:
        print(json.dumps(sorted(validate(line))))
    return 0


def print_merge(arguments: argparse.Namespace) -> int:
    producer = PRODUCER | {"version": arguments.producer_version}
    documents = [load(path) for path in arguments.files]
    options = Options(arguments.created_at, arguments.keep_going, arguments.supersede)
    outcome = merge(documents, options, producer)
    if outcome.output is None:
        print(json.dumps(sorted(outcome.refusal)))
        return 1
    sys.stdout.buffer.write(outcome.output)
    return 3 if outcome.set_aside else 0


def main() -> int:
    arguments = parse_arguments()
    try:
        if arguments.action == "codes":
            return print_codes(arguments.file)
        if arguments.action == "merge":
            return print_merge(arguments)
        target = Command(arguments.command) if arguments.command else Reference()
        return 0 if suite.run(target, arguments.only) else 1
    except (ReadError, OSError) as error:
        print(f"error: {error.__cause__ or error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
