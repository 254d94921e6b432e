"""The SEMANTIC stage. References are not known to be sound yet, so any lookup may give None."""

import re
from collections.abc import Iterator

from . import arrays, graph, reference_stage, spans
from .index import ENDPOINT, MODULES, TARGETS, Index, Item
from .sources import Sources
from .strict_json import Json

STEP = r"[a-z]+\[(?:0|[1-9][0-9]*)\]"
PATH = re.compile(f"{STEP}(?:/{STEP})*")


def check(index: Index, sources: Sources) -> set[str]:
    checks = [
        array_kinds,
        module_presence,
        fact_shape,
        declaration_basis,
        local_identity,
        foreign_scopes_and_nodes,
        foreign_scoped_relations,
        duplicate_position,
        occurrence_contracts,
        path_nesting,
        row_propagation,
        spans.source_embedding,
        spans.span_nesting,
        graph.column_ordinal,
        graph.column_owner,
    ]
    # What these look for may well be there, behind the broken reference.
    if not reference_stage.check(index):
        checks += [fact_without_occurrence, unexplained_coverage, graph.fold]
    return {code for run in checks for code in run(index)} | set(spans.source_texts(index, sources))


def array_kinds(index: Index) -> Iterator[str]:
    if not all(arrays.fits_kind(entry, array) for entry, array in arrays.walk(index.document)):
        yield "SEMANTIC_ARRAY_KIND_VIOLATION"


def module_presence(index: Index) -> Iterator[str]:
    for module, section in MODULES.items():
        if (module in index.document["header"]["modules"]) != (section in index.document):
            yield "SEMANTIC_MODULE_PRESENCE"


def fact_without_occurrence(index: Index) -> Iterator[str]:
    stated = {occurrence["fact"] for occurrence in index.each("occurrence")}
    if any(fact["ref"] not in stated for fact in index.each("fact")):
        yield "SEMANTIC_FACT_WITHOUT_OCCURRENCE"


def fact_shape(index: Index) -> Iterator[str]:
    column_ends = {"DIRECT": ["source", "target"], "INDIRECT": ["source"], "DEPENDS": []}
    for fact in index.each("fact"):
        if any(index.resolve(fact[end], "relation") for end in column_ends[fact["kind"]]):
            yield "SEMANTIC_FACT_SHAPE"
    for occurrence in index.each("occurrence"):
        stated, role = index.follow(occurrence, "fact"), occurrence["role"]
        if stated and role != "UNSPECIFIED" and graph.fact_kind(role) != stated["kind"]:
            yield "SEMANTIC_FACT_SHAPE"


def declaration_basis(index: Index) -> Iterator[str]:
    for relation in index.each("relation"):
        if (
            "statement" not in relation
            and relation["kind"] != "RELATION"
            and {*relation["bases"]} == {"USAGE"}
        ):
            yield "SEMANTIC_DECLARATION_BASIS"
    for write in index.each("write"):
        target = index.follow(write, "target")
        if target and write["mode"] == "CREATE" and not {"DDL", "REPORTED"} & {*target["bases"]}:
            yield "SEMANTIC_DECLARATION_BASIS"


def local_identity(index: Index) -> Iterator[str]:
    for item in index.each("unit", "fact", "occurrence", *ENDPOINT):
        local = index.is_local(item)
        if local is not None and local == ("id" in item):
            yield "SEMANTIC_LOCAL_IDENTITY"


def uses(index: Index) -> Iterator[tuple[Item, Item]]:
    """Pairs of an object within a statement and something that it uses."""
    for user in index.each("scope", "occurrence", "write", "node"):
        for path in TARGETS[user.sort]:
            for used in index.referents(user, path):
                if used.sort == "fact":
                    for end in index.referents(used, "source") + index.referents(used, "target"):
                        yield user, end
                elif path != "parent" or index.parent(user):
                    yield user, used


def differ(one: Item | None, other: Item | None) -> bool:
    return one is not None and other is not None and one is not other


def foreign_scopes_and_nodes(index: Index) -> Iterator[str]:
    for user, used in uses(index):
        statements = index.follow(user, "statement"), index.follow(used, "statement")
        if used.sort in ("scope", "node") and differ(*statements):
            yield "SEMANTIC_FOREIGN_REFERENCE"


def foreign_scoped_relations(index: Index) -> Iterator[str]:
    for user, used in uses(index):
        if used.sort in ENDPOINT and differ(index.unit(user), index.unit(index.root(used))):
            yield "SEMANTIC_FOREIGN_REFERENCE"


def duplicate_position(index: Index) -> Iterator[str]:
    for sort, holder, place in (
        ("statement", "unit", "ordinal"),
        ("scope", "statement", "path"),
        ("node", "statement", "ordinal"),
    ):
        positions = [(item[holder], item[place]) for item in index.each(sort) if index.follow(item, holder)]
        if len(set(positions)) < len(positions):
            yield "SEMANTIC_DUPLICATE_POSITION"


def occurrence_contracts(index: Index) -> Iterator[str]:
    for occurrence in index.each("occurrence"):
        statement = index.follow(occurrence, "statement")
        coverage = statement["coverage"] if statement else None
        if occurrence["binding"] != "BOUND" and occurrence["proof"] == "PROVEN":
            yield "SEMANTIC_PROOF_CONTRACT"
        if occurrence["binding"] != "BOUND" and coverage == "COMPLETE":
            yield "SEMANTIC_BINDING_CONTRACT"
        if coverage == "NONE":
            yield "SEMANTIC_COVERAGE_CONTRACT"


def unexplained_coverage(index: Index) -> Iterator[str]:
    explained = {diagnostic.get("subject") for diagnostic in index.each("diagnostic")}
    for statement in index.each("statement"):
        if statement["coverage"] != "COMPLETE" and statement["ref"] not in explained:
            yield "SEMANTIC_COVERAGE_CONTRACT"


def path_nesting(index: Index) -> Iterator[str]:
    for scope in index.each("scope"):
        prefix, parent = scope["path"].rpartition("/")[0], index.parent(scope)
        if not PATH.fullmatch(scope["path"]):
            yield "SEMANTIC_PATH_NESTING"
        if ("parent" not in scope and prefix) or (parent and prefix != parent["path"]):
            yield "SEMANTIC_PATH_NESTING"


def row_propagation(index: Index) -> Iterator[str]:
    for scope in index.each("scope"):
        items = scope["fromItems"]
        if items and items[0]["join"] != "NONE":
            yield "SEMANTIC_ROW_PROPAGATION"
        for position, item in enumerate(items):
            if item["rows"] != expected_rows(item["join"], items[position + 1 :]):
                yield "SEMANTIC_ROW_PROPAGATION"


def expected_rows(join: str, later_items: list[Json]) -> str:
    if join in ("SEMI", "ANTI"):
        return "FILTER_ONLY"
    if join in ("LEFT", "FULL"):
        return "OPTIONAL"
    for later in later_items:
        if later["join"] == "NONE":
            break
        if later["join"] in ("RIGHT", "FULL"):
            return "OPTIONAL"
    return "REQUIRED"
