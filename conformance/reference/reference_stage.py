"""The REFERENCE stage."""

from collections.abc import Iterator

from .index import TARGETS, Index, slots


def check(index: Index) -> set[str]:
    return {*duplicates(index), *targets(index), *cycles(index)}


def duplicates(index: Index) -> Iterator[str]:
    if len(index.by_ref) < len(index.items):
        yield "REF_DUPLICATE"


def targets(index: Index) -> Iterator[str]:
    for item in index.items:
        for path, sorts in TARGETS[item.sort].items():
            for holder, key in slots(item.data, path):
                if holder[key] not in index.by_ref:
                    yield "REF_DANGLING"
                elif not index.resolve(holder[key], *sorts):
                    yield "REF_WRONG_TARGET"


def cycles(index: Index) -> Iterator[str]:
    for sort, name in ("column", "owner"), ("scope", "parent"):
        if any(index.chain_end(item, name) is None for item in index.each(sort)):
            yield "REF_OWNER_CYCLE"
