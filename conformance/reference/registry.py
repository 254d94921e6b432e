"""The data in schemas/ and registry/."""

import json
from pathlib import Path

from .strict_json import Json

ROOT = Path(__file__).resolve().parents[2]


def load(path: Path) -> Json:
    return json.loads(path.read_bytes())


def case_mapping(runs: list[list[int]]) -> dict[int, int]:
    return {
        point: point + delta for first, last, step, delta in runs for point in range(first, last + 1, step)
    }


SCHEMA: Json = load(ROOT / "schemas/document.schema.json")
ARRAYS: dict[str, Json] = load(ROOT / "registry/arrays.json")
DIALECTS: dict[str, Json] = load(ROOT / "registry/dialects.json")
GROUPS: dict[str, list[str]] = load(ROOT / "registry/groups.json") | {"dialects": list(DIALECTS)}
VERSIONS: Json = load(ROOT / "registry/versions.json")
STAGE_OF: dict[str, str] = {entry["code"]: entry["stage"] for entry in load(ROOT / "registry/findings.json")}

CASE_MAPPINGS: Json = load(ROOT / "registry/case-mappings.json")
FOLDS: dict[str, dict[int, int]] = {
    "none": {},
    "ascii-lower": case_mapping([[ord("A"), ord("Z"), 1, 32]]),
    "ascii-upper": case_mapping([[ord("a"), ord("z"), 1, -32]]),
    "unicode-lower": case_mapping(CASE_MAPPINGS["lower"]),
    "unicode-upper": case_mapping(CASE_MAPPINGS["upper"]),
}
