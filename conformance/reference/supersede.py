"""Outdated units, and what is left of an input without them."""

from .index import SECTIONS, TARGETS, Item
from .merge_keys import Input
from .strict_json import Json, canonical

DEFINED_KINDS = ("TABLE", "VIEW", "MATERIALIZED_VIEW", "EXTERNAL_TABLE")


def series(each: Input, unit: Item) -> str:
    index = each.index
    context = index.by_ref[unit["context"]]
    outputs = {
        index.by_ref[write["target"]]["id"]
        for write in index.each("write")
        if each.owner(write) is unit
        and index.by_ref[write["statement"]]["kind"] == "JOB"
        and "statement" not in index.by_ref[write["target"]]
    }
    setting = [context.get(name) for name in ("dialect", "instance", "defaultCatalog", "defaultSchema")]
    return canonical([unit["namespace"], unit["name"], setting, sorted(outputs)])


def outdated_units(inputs: list[Input]) -> list[tuple[Input, Item, int]]:
    """Each outdated unit, with the number of the last input that has its series."""
    named = [(each, unit) for each in inputs for unit in each.index.each("unit") if unit["kind"] == "NAMED"]
    last = {series(each, unit): each.number for each, unit in named}
    current = {each.key(unit) for each, unit in named if last[series(each, unit)] == each.number}
    return [(each, unit, last[series(each, unit)]) for each, unit in named if each.key(unit) not in current]


def writes_of(each: Input, units: set[Item]) -> list[Item]:
    return [write for write in each.index.each("write") if each.owner(write) in units]


def needs(each: Input, units: set[Item]) -> set[Item]:
    index = each.index
    needed = units | {item for item in index.items if each.owner(item) in units}
    defined = {write["target"] for write in writes_of(each, units) if write["mode"] in ("CREATE", "ALTER")}
    for endpoint in index.each("relation", "column"):
        relation = index.root(endpoint)
        assert relation
        if index.unit(relation) in units or (relation["ref"] in defined and "DDL" in endpoint["bases"]):
            needed.add(endpoint)
    while True:
        named = {
            other for item in needed for path in TARGETS[item.sort] for other in index.referents(item, path)
        }
        if named <= needed:
            return needed
        needed |= named


def without(each: Input, going: set[Item]) -> Input:
    index = each.index
    staying = set(index.each("unit")) - going
    if not going:
        return each
    gone = needs(each, going) - needs(each, staying) if staying else set(index.items)
    while more := {
        item
        for item in index.each("column", "annotation")
        if item not in gone and (index.follow(item, "owner") or index.follow(item, "subject")) in gone
    }:
        gone |= more
    released = {write["target"] for write in writes_of(each, going)}
    released -= {write["target"] for write in writes_of(each, staying)}

    def data(item: Item) -> Json:
        is_released = item["ref"] in released and item["kind"] in DEFINED_KINDS
        return item.data | {"kind": "RELATION"} if is_released else item.data

    left = [item for item in index.items if item not in gone]
    sections = {name: [data(item) for item in left if item.section == name] for name in SECTIONS}
    return Input(each.number, index.document | sections)
