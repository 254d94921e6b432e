"""The semantic checks of source texts and spans."""

from collections.abc import Iterator

from .index import Index, Item
from .sources import Sources
from .strict_json import Json, digest


def with_span(index: Index) -> list[Item]:
    return [item for item in index.by_ref.values() if "span" in item]


def source_embedding(index: Index) -> Iterator[str]:
    mode = index.document["header"]["sourceEmbedding"]
    for unit in index.each("unit"):
        if mode == "NONE" and "text" in unit:
            yield "SEMANTIC_SOURCE_EMBEDDING"
        if mode == "ALL" and "digest" in unit and "text" not in unit:
            yield "SEMANTIC_SOURCE_EMBEDDING"


def span_nesting(index: Index) -> Iterator[str]:
    for item in with_span(index):
        span, unit = item["span"], index.unit(item)
        if span["start"] > span["end"] or (unit and "digest" not in unit):
            yield "SEMANTIC_SPAN_NESTING"
        for outer in index.follow(item, "statement"), index.parent(item):
            if outer and "span" in outer and not is_inside(span, outer["span"]):
                yield "SEMANTIC_SPAN_NESTING"


def is_inside(span: Json, outer: Json) -> bool:
    return bool(outer["start"] <= span["start"] and span["end"] <= outer["end"])


def source_texts(index: Index, sources: Sources) -> Iterator[str]:
    texts: dict[Item | None, bytes] = {}
    for unit in index.each("unit"):
        if "text" in unit:
            text = unit["text"].encode()
        elif unit["kind"] == "NAMED" and "digest" in unit:
            text = sources.find(unit["namespace"], unit["name"])
        else:
            continue
        if text is None:
            if sources.required:
                yield "SEMANTIC_SOURCE_UNAVAILABLE"
        elif digest(text) != unit["digest"]:
            yield "SEMANTIC_SOURCE_DIGEST_MISMATCH"
        else:
            texts[unit] = text
    for item in with_span(index):
        text = texts.get(index.unit(item))
        if text is not None and not fits_text(item["span"], text):
            yield "SEMANTIC_SPAN_OUTSIDE_TEXT"


def fits_text(span: Json, text: bytes) -> bool:
    line = 1 + text[: span["start"]].count(b"\n")
    return is_boundary(text, span["start"]) and is_boundary(text, span["end"]) and span["line"] == line


def is_boundary(text: bytes, offset: int) -> bool:
    return offset == len(text) or (offset < len(text) and text[offset] & 0xC0 != 0x80)
