"""The array registry: which arrays may occur, and what their kinds demand."""

from collections.abc import Iterator

from .registry import ARRAYS
from .strict_json import Json, canonical


def walk(value: Json, path: str = "") -> Iterator[tuple[Json, list[Json]]]:
    """Every array below `value`, with its registry entry or None."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from walk(member, f"{path}/{name}")
    elif isinstance(value, list):
        yield ARRAYS.get(path), value
        for element in value:
            yield from walk(element, f"{path}/*")


def is_in_order(entry: Json, array: list[Json]) -> bool:
    if entry["kind"] != "SET":
        return True
    # Python orders strings by code point, which is the order of their UTF-8 bytes.
    keys = [[each[name] for name in entry["orderBy"]] for each in array] if "orderBy" in entry else array
    return keys == sorted(keys)


def fits_kind(entry: Json, array: list[Json]) -> bool:
    if entry["kind"] == "SET":
        return len(set(map(canonical, array))) == len(array)
    if entry["kind"] == "SEQUENCE":
        return all(element["ordinal"] == position for position, element in enumerate(array))
    return True
