"""Reads a document and runs the four stages on it."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path

from . import identity_stage, reference_stage, schema_stage, semantic_stage
from .index import Index
from .registry import GROUPS
from .sources import Sources
from .strict_json import ReadError, read


def load(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise ReadError("INPUT_UNREADABLE") from error


def validate(data: bytes, sources: Sources | None = None) -> set[str]:
    """The codes of the first stage that has findings, or none for a valid document."""
    try:
        document = read(data)
    except ReadError as error:
        return {error.code}
    stages: dict[str, Callable[[], set[str]]] = {
        "SCHEMA": lambda: schema_stage.check(document),
        "SEMANTIC": lambda: semantic_stage.check(Index(document), sources or Sources()),
        "REFERENCE": lambda: reference_stage.check(Index(document)),
        "IDENTITY": lambda: identity_stage.check(Index(document)),
    }
    for stage in GROUPS["validationStages"]:
        if codes := stages[stage]():
            return codes
    return set()
