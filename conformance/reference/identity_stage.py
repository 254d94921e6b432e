"""The IDENTITY stage. Every reference resolves by now, and exactly the objects that need an id have one."""

from collections.abc import Iterator

from .index import ENDPOINT, Index, Item
from .registry import DIALECTS, FOLDS, VERSIONS
from .strict_json import Json, canonical, digest

CONTEXT_MEMBERS = (
    "dialect",
    "dependencySnapshot",
    "analyzer",
    "instance",
    "defaultCatalog",
    "defaultSchema",
    "catalogDigest",
)
UNIT_MEMBERS = "kind", "namespace", "name", "digest", "revision"


def check(index: Index) -> set[str]:
    return {*snapshots(index), *mismatches(index), *duplicates(index), *names(index)}


def make_id(array: list[Json]) -> str:
    return digest(canonical(array).encode())[:32]


def identity_array(index: Index, item: Item) -> list[Json]:
    def id_of(name: str) -> Json:
        return index.by_ref[item[name]]["id"]

    def position() -> list[Json]:
        statement = index.by_ref[item["statement"]]
        return [*unit_key(index, index.by_ref[statement["unit"]]), statement["ordinal"]]

    match item.sort:
        case "context":
            return ["context-v1", *map(item.get, CONTEXT_MEMBERS)]
        case "unit":
            return ["unit-v1", *map(item.get, UNIT_MEMBERS)]
        case "relation" if "statement" in item:
            return ["scoped-relation-v1", *position(), keys(item)]
        case "relation":
            return ["relation-v1", item["dialect"], item["instance"], keys(item)]
        case "column":
            return ["column-v1", id_of("owner"), keys(item)[0]]
        case "fact":
            return ["fact-v1", item["kind"], id_of("source"), id_of("target")]
        case "occurrence":
            start, end = map((item.get("span") or {}).get, ("start", "end"))
            return ["occurrence-v1", *position(), id_of("fact"), item["role"], start, end]
    raise ValueError(f"a {item.sort} has no id")


def keys(endpoint: Item) -> list[str]:
    return [segment["key"] for segment in endpoint["name"]]


def unit_key(index: Index, unit: Item) -> tuple[str, str]:
    return unit["id"], index.by_ref[unit["context"]]["id"]


def snapshots(index: Index) -> Iterator[str]:
    for context in index.each("context"):
        if context["dependencySnapshot"] not in VERSIONS["dependencySnapshots"]:
            yield "VERSION_UNKNOWN_DEPENDENCY_SNAPSHOT"


def mismatches(index: Index) -> Iterator[str]:
    for item in index.items:
        has_array = "id" in item and (item.sort != "column" or len(item["name"]) == 1)
        if has_array and item["id"] != make_id(identity_array(index, item)):
            yield "ID_MISMATCH"


def duplicates(index: Index) -> Iterator[str]:
    ids = [
        unit_key(index, item) if item.sort == "unit" else item["id"] for item in index.items if "id" in item
    ]
    if len(set(ids)) < len(ids):
        yield "ID_DUPLICATE"


def names(index: Index) -> Iterator[str]:
    for endpoint in index.each(*ENDPOINT):
        dialect = DIALECTS[dialect_name(index, endpoint)]
        roles = [segment["role"] for segment in endpoint["name"]]
        if roles != (["COLUMN"] if endpoint.sort == "column" else expected_roles(dialect, len(roles))):
            yield "ID_QUALIFICATION_MISMATCH"
        for segment in endpoint["name"]:
            for style in "bare", "quoted":
                for spelling in segment.get(style, []):
                    if make_key(dialect, segment["role"], style, spelling) != segment["key"]:
                        yield "ID_SEGMENT_KEY_MISMATCH"


def dialect_name(index: Index, endpoint: Item) -> Json:
    root = index.root(endpoint)
    holder = index.follow(index.unit(root), "context") or root
    assert holder, "REFERENCE has passed, so every endpoint has a root"
    return holder["dialect"]


def expected_roles(dialect: Json, count: int) -> list[str]:
    profile: list[str] = dialect["profile"]
    return ([profile[0]] * count + profile)[-count:]


def make_key(dialect: Json, role: str, style: str, spelling: str) -> str:
    rule = dialect.get("foldByRole", {}).get(role, dialect["fold"])
    key = spelling.translate(FOLDS[rule[style]])
    if dialect.get("trimTrailingSpaces"):
        key = key.rstrip(" ")
    # Decoding drops the character that the cut has split, if any.
    return key.encode()[: dialect.get("maxBytes")].decode(errors="ignore")
