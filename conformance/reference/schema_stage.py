"""The SCHEMA stage from its second step on. The first step is the strict reader."""

import re
from collections.abc import Iterator

from . import arrays, json_schema
from .registry import SCHEMA, VERSIONS
from .strict_json import Json

VERSION = re.compile(r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)")


def check(document: Json) -> set[str]:
    for step in version_gates, shape, registered_arrays, canonical_order:
        if codes := set(step(document)):
            return codes
    return set()


def version_key(version: Json) -> list[tuple[int, str]]:
    """Orders versions by number, however many digits they have. It is empty for a malformed version."""
    match = VERSION.fullmatch(version) if isinstance(version, str) else None
    return [(len(number), number) for number in match.groups()] if match else []


def member(value: Json, name: str) -> Json:
    return value.get(name) if isinstance(value, dict) else None


def version_gates(document: Json) -> Iterator[str]:
    spec = version_key(member(document, "specVersion"))
    if spec and spec[:2] != version_key(VERSIONS["specVersion"])[:2]:
        yield "VERSION_UNSUPPORTED_SPEC_VERSION"
    registry = version_key(member(member(document, "header"), "registryVersion"))
    if registry[:2] > version_key(VERSIONS["registryVersion"])[:2]:
        yield "VERSION_REGISTRY_TOO_NEW"


def shape(document: Json) -> Iterator[str]:
    return json_schema.errors(SCHEMA, document)


def registered_arrays(document: Json) -> Iterator[str]:
    if any(entry is None for entry, _ in arrays.walk(document)):
        yield "SCHEMA_VIOLATION"


def canonical_order(document: Json) -> Iterator[str]:
    if not all(arrays.is_in_order(entry, array) for entry, array in arrays.walk(document)):
        yield "SCHEMA_NOT_CANONICAL"
