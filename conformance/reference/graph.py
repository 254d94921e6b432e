"""The semantic checks of the explain graph, FOLD-V1 among them."""

from collections.abc import Iterator

from .index import Index, Item
from .strict_json import Json

# The direct roles, weakest first.
DIRECT = ["IDENTITY", "TRANSFORMATION", "AGGREGATION"]

# A fact's kind, source ref and target ref, and a role.
Flow = tuple[str, int, int, str]


def fact_kind(role: str) -> str:
    """The kind of fact that a role other than UNSPECIFIED belongs on."""
    return "DIRECT" if role in DIRECT else "INDIRECT"


def has_broken_link(index: Index, node: Item) -> bool:
    for link in node["rows"] + [link for column in node["columns"] for link in column["from"]]:
        if link["input"] >= len(node["inputs"]):
            return True
        source = index.resolve(node["inputs"][link["input"]], "node")
        if source and link["column"] >= len(source["columns"]):
            return True
    return False


def column_ordinal(index: Index) -> Iterator[str]:
    for node in index.each("node"):
        widths = {len(source["columns"]) for source in index.referents(node, "inputs/*")}
        if has_broken_link(index, node) or (node["op"] == "SET_OP" and widths - {len(node["columns"])}):
            yield "SEMANTIC_COLUMN_ORDINAL"


def column_owner(index: Index) -> Iterator[str]:
    for node in index.each("node"):
        relation = index.follow(node, "relation")
        for column in index.referents(node, "columns/*/endpoint"):
            root = index.root(column)
            if relation and root and root is not relation:
                yield "SEMANTIC_COLUMN_OWNER"


def fold(index: Index) -> Iterator[str]:
    """Assumes that the document has no reference fault."""
    for statement in index.each("statement"):
        nodes = [node for node in index.each("node") if node["statement"] == statement["ref"]]
        if not nodes or not all(can_fold(index, node) for node in nodes):
            continue
        implied = {flow for node in nodes if node["op"] == "WRITE" for flow in flows(index, node)}
        stated = set(stated_flows(index, statement))
        if implied - stated:
            yield "SEMANTIC_FOLD_MISSING_OCCURRENCE"
        if stated - implied:
            yield "SEMANTIC_FOLD_UNSUPPORTED_OCCURRENCE"


def can_fold(index: Index, node: Item) -> bool:
    foreign = any(source["statement"] != node["statement"] for source in index.referents(node, "inputs/*"))
    return not foreign and not has_broken_link(index, node)


def stated_flows(index: Index, statement: Item) -> Iterator[Flow]:
    for occurrence in index.each("occurrence"):
        if occurrence["statement"] == statement["ref"]:
            fact = index.by_ref[occurrence["fact"]]
            yield fact["kind"], fact["source"], fact["target"], occurrence["role"]


def flows(index: Index, write: Item) -> Iterator[Flow]:
    for column in write["columns"]:
        if "endpoint" in column:
            for source, role in sources(index, write, column["from"]):
                yield fact_kind(role), source, column["endpoint"], role
    for node in reachable(index, write):
        # A rows link has an indirect role, which every role behind it gives way to.
        for source, role in sources(index, node, node["rows"]):
            yield "INDIRECT", source, write["relation"], role
        if node["op"] == "SCAN":
            yield "DEPENDS", node["relation"], write["relation"], "UNSPECIFIED"


def reachable(index: Index, start: Item) -> set[Item]:
    seen, pending = set(), [start]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            pending += index.referents(node, "inputs/*")
    return seen


def sources(index: Index, start: Item, links: list[Json]) -> Iterator[tuple[int, str]]:
    """The (endpoint ref, role) pairs behind some links of a node. Visiting a state once ends every cycle."""
    seen = set()
    pending = [(start["inputs"][link["input"]], link["column"], link["role"]) for link in links]
    while pending:
        state = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        ref, position, role = state
        node = index.by_ref[ref]
        column = node["columns"][position]
        if node["op"] == "SCAN" and "endpoint" in column:
            yield column["endpoint"], role
        else:
            for link in column["from"]:
                pending.append((node["inputs"][link["input"]], link["column"], compose(role, link["role"])))


def compose(outer: str, inner: str) -> str:
    """Joins two roles on a path, of which `outer` is the one nearer to the write."""
    for role in outer, inner:
        if role not in DIRECT:
            return role
    return max(outer, inner, key=DIRECT.index)
