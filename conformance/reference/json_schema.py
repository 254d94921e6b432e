"""The part of JSON Schema 2020-12 that the document schema uses. Any other keyword raises an error."""

import re
from collections.abc import Iterator

from .registry import GROUPS, SCHEMA
from .strict_json import Json

TYPES = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean", type(None): "null"}
# These say nothing by themselves, or are read together with another keyword.
PASSIVE = {"$schema", "$defs", "title", "description", "x-registry", "then"}


def errors(schema: Json, value: Json) -> Iterator[str]:
    if isinstance(schema, bool):
        if not schema:
            yield "SCHEMA_VIOLATION"
        return
    for keyword, argument in schema.items():
        match keyword:
            case "$ref":
                yield from errors(SCHEMA["$defs"][argument.removeprefix("#/$defs/")], value)
            case "allOf":
                for branch in argument:
                    yield from errors(branch, value)
            case "if":
                if matches(argument, value):
                    yield from errors(schema["then"], value)
            case "properties":
                for name, member in value.items() if isinstance(value, dict) else ():
                    yield from errors(argument.get(name, True), member)
            case "additionalProperties":
                for name in value.keys() - schema["properties"].keys() if isinstance(value, dict) else ():
                    yield from errors(argument, value[name])
            case "items":
                for element in value if isinstance(value, list) else ():
                    yield from errors(argument, element)
            case _:
                if keyword not in PASSIVE and not holds(keyword, argument, value):
                    yield "SCHEMA_UNKNOWN_CODE" if is_unknown_code(schema, value) else "SCHEMA_VIOLATION"


def matches(schema: Json, value: Json) -> bool:
    return not any(errors(schema, value))


def is_unknown_code(schema: Json, value: Json) -> bool:
    return "x-registry" in schema and isinstance(value, str) and value not in GROUPS[schema["x-registry"]]


def holds(keyword: str, argument: Json, value: Json) -> bool:
    kind = TYPES[type(value)]
    match keyword:
        case "type":
            return kind in ([argument] if isinstance(argument, str) else argument)
        case "const":
            return type(value) is type(argument) and value == argument
        case "enum":
            return any(holds("const", option, value) for option in argument)
        case "anyOf":
            return any(matches(branch, value) for branch in argument)
        case "minimum":
            return kind != "integer" or value >= argument
        case "minItems":
            return kind != "array" or len(value) >= argument
        case "pattern":
            # Python's `$` also matches before a final newline, which that of ECMA-262 does not.
            return kind != "string" or bool(re.search(re.sub(r"\$$", r"\\Z", argument), value))
        case "required":
            return kind != "object" or all(name in value for name in argument)
        case "dependentRequired":
            return kind != "object" or all(holds("required", argument.get(name, []), value) for name in value)
    raise ValueError(f"the schema keyword {keyword} is not supported")
