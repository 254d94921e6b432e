"""The objects of a document that has passed SCHEMA, and the references between them.

Every lookup gives None for a reference that does not resolve, and takes None in turn. A check therefore
follows a whole chain and skips its clause if nothing comes out.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from .strict_json import Json

# The order of the sections decides which object keeps a shared ref, and how a merge is numbered.
SECTIONS = {
    "contexts": "context",
    "units": "unit",
    "statements": "statement",
    "scopes": "scope",
    "endpoints": "relation",
    "facts": "fact",
    "occurrences": "occurrence",
    "writes": "write",
    "diagnostics": "diagnostic",
    "explainGraph": "node",
    "annotations": "annotation",
}
MODULES = {"ANNOTATIONS": "annotations", "EXPLAIN_GRAPH": "explainGraph"}

ENDPOINT = ("relation", "column")
# The sorts that a reference may name, by the sort of the object that holds it and its path there.
TARGETS: dict[str, dict[str, tuple[str, ...]]] = {
    "context": {},
    "unit": {"context": ("context",)},
    "statement": {"unit": ("unit",)},
    "scope": {"statement": ("statement",), "parent": ("scope",), "fromItems/*/source": ("relation", "scope")},
    "relation": {"statement": ("statement",)},
    "column": {"owner": ENDPOINT},
    "fact": {"source": ENDPOINT, "target": ENDPOINT},
    "occurrence": {"fact": ("fact",), "statement": ("statement",), "scope": ("scope",)},
    "write": {"statement": ("statement",), "target": ("relation",)},
    "diagnostic": {"subject": ("unit", "statement")},
    "node": {
        "statement": ("statement",),
        "scope": ("scope",),
        "inputs/*": ("node",),
        "relation": ("relation",),
        "columns/*/endpoint": ("column",),
    },
    "annotation": {"subject": ("unit", "statement", "occurrence", "fact", *ENDPOINT)},
}


@dataclass(eq=False)
class Item:
    """One element of a section. `sort` is its object type, with relations and columns told apart."""

    section: str
    sort: str
    data: dict[str, Json]

    def __getitem__(self, name: str) -> Json:
        return self.data[name]

    def __contains__(self, name: str) -> bool:
        return name in self.data

    def get(self, name: str) -> Json:
        return self.data.get(name)


def slots(value: Json, path: str) -> Iterator[tuple[Json, str | int]]:
    """The (container, key) pairs that `path` reaches below `value`, where `*` is every element."""
    step, _, rest = path.partition("/")
    keys: list[str | int] = list(range(len(value))) if step == "*" else [step] if step in value else []
    for key in keys:
        if rest:
            yield from slots(value[key], rest)
        else:
            yield value, key


class Index:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.items = [
            Item(section, "column" if data.get("kind") == "COLUMN" else sort, data)
            for section, sort in SECTIONS.items()
            for data in document.get(section, [])
        ]
        self.by_ref: dict[int, Item] = {}
        for item in self.items:
            self.by_ref.setdefault(item["ref"], item)

    def each(self, *sorts: str) -> list[Item]:
        """The objects of these sorts, without the shadowed ones."""
        return [item for item in self.by_ref.values() if item.sort in sorts]

    def resolve(self, ref: int, *sorts: str) -> Item | None:
        item = self.by_ref.get(ref)
        return item if item and item.sort in sorts else None

    def follow(self, item: Item | None, name: str) -> Item | None:
        if item is None or name not in item:
            return None
        return self.resolve(item[name], *TARGETS[item.sort][name])

    def referents(self, item: Item, path: str) -> list[Item]:
        """What the references at `path` name, leaving out those that do not resolve."""
        sorts = TARGETS[item.sort][path]
        found = (self.resolve(holder[key], *sorts) for holder, key in slots(item.data, path))
        return [target for target in found if target]

    def chain_end(self, item: Item, name: str) -> Item | None:
        """The last object that `owner` or `parent` references reach, or None if they lead into a cycle."""
        seen = {item}
        while successor := self.follow(item, name):
            if successor in seen:
                return None
            seen.add(successor)
            item = successor
        return item

    def root(self, endpoint: Item | None) -> Item | None:
        end = self.chain_end(endpoint, "owner") if endpoint else None
        return end if end and end.sort == "relation" else None

    def parent(self, scope: Item) -> Item | None:
        return self.follow(scope, "parent") if self.chain_end(scope, "parent") else None

    def unit(self, item: Item | None) -> Item | None:
        """The unit that is, owns or declares `item`."""
        if item is None or item.sort == "unit":
            return item
        for name in "unit", "statement", "subject":
            if name in item:
                return self.unit(self.follow(item, name))
        return None

    def is_local(self, item: Item | None) -> bool | None:
        """Whether `item` is document-local, or None if a broken reference hides the answer."""
        if item is None:
            return None
        match item.sort:
            case "unit":
                return bool(item["kind"] == "LOCAL")
            case "relation" if "statement" in item:
                needs = [self.unit(item)]
            case "column":
                needs = [self.root(item)]
            case "fact":
                needs = [self.follow(item, "source"), self.follow(item, "target")]
            case "occurrence":
                needs = [self.follow(item, "fact"), self.unit(item)]
            case _:
                needs = []
        answers = [self.is_local(other) for other in needs]
        return None if None in answers else any(answers)
