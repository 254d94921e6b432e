"""What a merge compares: the key of each object, and the content of each unit."""

import copy
from collections import Counter

from .identity_stage import unit_key
from .index import ENDPOINT, TARGETS, Index, Item, slots
from .strict_json import Json, canonical


class Input:
    """A valid document, with its number among the inputs of a merge."""

    def __init__(self, number: int, document: Json) -> None:
        self.number = number
        self.index = Index(document)
        self.contents: dict[str, Counter[str]] = {
            self.key(unit): Counter() for unit in self.index.each("unit")
        }
        for item in self.index.items:
            if owner := self.owner(item):
                self.contents[self.key(owner)][self.content(item)] += 1

    def owner(self, item: Item) -> Item | None:
        subject = self.index.follow(item, "subject") or item
        # A unit declares its scoped relations, but owns neither them nor what is said about them.
        return None if item.sort == "unit" or subject.sort in ENDPOINT else self.index.unit(item)

    def key(self, item: Item) -> str:
        """A text that two objects share exactly when they stand for the same thing."""
        return canonical([item.sort, self.identity(item)])

    def identity(self, item: Item) -> Json:
        if self.index.is_local(self.index.follow(item, "subject") or item):
            return [self.number, item["ref"]]
        match item.sort:
            case "unit":
                return list(unit_key(self.index, item))
            case "statement":
                return [self.key(self.index.by_ref[item["unit"]]), item["ordinal"]]
            case "scope":
                return [self.key(self.index.by_ref[item["statement"]]), item["path"]]
            case "node":
                return [self.key(self.index.by_ref[item["statement"]]), item["ordinal"]]
        return item.get("id") or self.content(item)

    def content(self, item: Item) -> str:
        return canonical([item.sort, self.with_keys(item)])

    def with_keys(self, item: Item) -> dict[str, Json]:
        """A copy of `item` without its ref, in which each reference is the key of what it names."""
        data = copy.deepcopy(item.data)
        del data["ref"]
        for path in TARGETS[item.sort]:
            for holder, name in slots(data, path):
                holder[name] = self.key(self.index.by_ref[holder[name]])
        return data
