"""Loads the cases, and turns their inputs into files. README.md describes the format."""

import copy
import json
from pathlib import Path

from .registry import load
from .strict_json import Json

SUITE = Path(__file__).resolve().parents[1]


def manifests(directory: str) -> list[tuple[str, Json]]:
    """Every entry of the manifests in a directory, with its full name."""
    paths = sorted((SUITE / directory).glob("*.json"))
    return [(f"{directory}/{path.stem}/{case['name']}", case) for path in paths for case in load(path)]


def base(name: str) -> Json:
    return load(SUITE / "bases" / f"{name}.json")


def input_bytes(description: Json) -> bytes:
    if "hex" in description:
        return bytes.fromhex(description["hex"])
    if "text" in description:
        return str(description["text"]).encode()
    document = base(description["base"])
    for operation in description.get("patch", []):
        apply(document, operation)
    return json.dumps(document, ensure_ascii=False).encode()


def locate(document: Json, pointer: str) -> tuple[Json, str | int]:
    """The container that a JSON Pointer ends in, and the key or index there."""
    *steps, last = pointer.split("/")[1:]
    for step in steps:
        document = document[int(step) if isinstance(document, list) else step]
    if isinstance(document, list):
        return document, len(document) if last == "-" else int(last)
    return document, last


def apply(document: Json, operation: Json) -> None:
    holder, key = locate(document, operation["path"])
    if operation["op"] not in ("add", "remove", "replace"):
        raise ValueError(f"the patch operation {operation['op']} is not supported")
    if operation["op"] != "add":
        del holder[key]
    if operation["op"] != "remove":
        value = copy.deepcopy(operation["value"])
        if isinstance(holder, list):
            holder.insert(int(key), value)
        else:
            holder[key] = value


def lay_out(case: Json, directory: Path) -> Path:
    """Writes the files of a validation case, and returns the path of its document."""
    for name, description in case.get("files", {}).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(input_bytes(description))
    for name, target in case.get("links", {}).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).symlink_to(target)
    path = directory / str(case.get("file", "document.json"))
    if "input" in case:
        path.write_bytes(input_bytes(case["input"]))
    return path
