"""canonical-json-v1: the strict reader and the canonical writer."""

import hashlib
import json
import re
from typing import Any

Json = Any

MAX_DEPTH = 128
MAX_INTEGER = 2**53 - 1

SPACE = re.compile(r"[ \t\n\r]*")
STRING = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"')
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
SHORT_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,15}")
SURROGATE = re.compile(r"[\ud800-\udfff]")
LITERALS = {"true": True, "false": False, "null": None}


class ReadError(Exception):
    """The bytes give no JSON value, for the reason that `code` names."""

    def __init__(self, code: str = "SCHEMA_INVALID_JSON") -> None:
        super().__init__(code)
        self.code = code


def read(data: bytes) -> Json:
    # Bad bytes become lone surrogates, so that they are refused at the place where they stand.
    reader = Reader(data.decode("utf-8", "surrogateescape"))
    value = reader.value(depth=0)
    reader.skip_space()
    if reader.position < len(reader.text):
        raise ReadError
    if reader.deferred:
        raise ReadError(reader.deferred[0])
    return value


class Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        # These wait for the end of the text, because a later syntax error outranks them.
        self.deferred: list[str] = []

    def value(self, depth: int) -> Json:
        self.skip_space()
        if self.text.startswith(("{", "["), self.position) and depth == MAX_DEPTH:
            raise ReadError("INPUT_LIMIT_EXCEEDED")
        if self.accept("{"):
            return self.members(depth + 1)
        if self.accept("["):
            return self.elements(depth + 1)
        if self.text.startswith('"', self.position):
            return self.string()
        for word, literal in LITERALS.items():
            if self.accept(word):
                return literal
        return self.number()

    def members(self, depth: int) -> dict[str, Json]:
        members: dict[str, Json] = {}
        while not self.accept("}"):
            if members:
                self.expect(",")
            key = self.string()
            if key in members:
                self.deferred.append("SCHEMA_DUPLICATE_KEY")
            self.expect(":")
            members[key] = self.value(depth)
        return members

    def elements(self, depth: int) -> list[Json]:
        elements: list[Json] = []
        while not self.accept("]"):
            if elements:
                self.expect(",")
            elements.append(self.value(depth))
        return elements

    def string(self) -> str:
        token = self.token(STRING)
        decoded: str = json.loads(token)
        if SURROGATE.search(token) or SURROGATE.search(decoded):
            raise ReadError
        return decoded

    def number(self) -> int:
        token = self.token(NUMBER)
        if SHORT_INTEGER.fullmatch(token) and abs(int(token)) <= MAX_INTEGER:
            return int(token)
        self.deferred.append("SCHEMA_NON_INTEGER_NUMBER")
        return 0

    def token(self, pattern: re.Pattern[str]) -> str:
        self.skip_space()
        match = pattern.match(self.text, self.position)
        if not match:
            raise ReadError
        self.position = match.end()
        return match.group()

    def accept(self, word: str) -> bool:
        self.skip_space()
        found = self.text.startswith(word, self.position)
        if found:
            self.position += len(word)
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise ReadError

    def skip_space(self) -> None:
        if match := SPACE.match(self.text, self.position):
            self.position = match.end()


def canonical(value: Json) -> str:
    """RFC 8785 for values without fractions. It also serves to compare values, as `True == 1` in Python."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write(document: Json) -> bytes:
    return (canonical(document) + "\n").encode()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
