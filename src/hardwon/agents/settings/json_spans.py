"""Parses JSON, with comments and trailing commas, into values that know where they stand in the text."""

import json
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from hardwon.core.errors import ConfigError

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\r\n]|\\.)*"|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null')
_MAX_DEPTH = 100


@dataclass(frozen=True, slots=True)
class JsonNode:
    start: int
    end: int
    value: Any
    items: tuple["JsonItem", ...] = ()

    def item(self, key: str | int) -> "JsonItem | None":
        # Of two members with one name the last counts, as it does for the agents.
        return next((item for item in reversed(self.items) if item.key == key), None)


@dataclass(frozen=True, slots=True)
class JsonItem:
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    node: JsonNode
    comma: int | None  # where the comma after it stands


def parse(text: str, source: str) -> JsonNode | None:
    """None for a text that has only space and comments."""
    parser = _Parser(text, source)
    if not parser.peek():
        return None
    root = parser.node(0)
    if parser.peek():
        parser.fail("expected the end of the file")
    return root


def line_of(text: str, position: int) -> int:
    return len(re.findall(r"\r\n?|\n", text[:position])) + 1


class _Parser:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source, self.at = text, source, 0

    def peek(self) -> str:
        """Move to the next character that matters."""
        if gap := _GAP.match(self.text, self.at):
            self.at = gap.end()
        return self.text[self.at : self.at + 1]

    def fail(self, problem: str) -> NoReturn:
        found = f"found {self.text[self.at]!r}" if self.at < len(self.text) else "the file ends"
        raise ConfigError(f"{self.source}, line {line_of(self.text, self.at)}: not valid JSON: {problem}, but {found}.")

    def node(self, depth: int) -> JsonNode:
        opening, start = self.peek(), self.at
        if opening not in ("{", "["):
            return self.scalar()
        if depth == _MAX_DEPTH:
            self.fail(f"expected at most {_MAX_DEPTH} levels of nesting")
        closing = "}" if opening == "{" else "]"
        items: list[JsonItem] = []
        self.at += 1
        while self.peek() != closing:
            if items and items[-1].comma is None:
                self.fail(f"expected ',' or {closing!r}")
            item_start = self.at
            key = self.key() if opening == "{" else len(items)
            node = self.node(depth + 1)
            comma = self.at if self.peek() == "," else None
            self.at += comma is not None
            items.append(JsonItem(key, item_start, node, comma))
        self.at += 1
        value = {item.key: item.node.value for item in items} if opening == "{" else [item.node.value for item in items]
        return JsonNode(start, self.at, value, tuple(items))

    def key(self) -> str:
        if self.peek() != '"':
            self.fail("expected a name in double quotes")
        name: str = self.scalar().value
        if self.peek() != ":":
            self.fail("expected ':'")
        self.at += 1
        return name

    def scalar(self) -> JsonNode:
        match = _SCALAR.match(self.text, self.at)
        if not match:
            self.fail("expected a string that ends on its line" if self.peek() == '"' else "expected a value")
        try:
            value = json.loads(match[0])
        except ValueError as error:
            self.at += getattr(error, "pos", 0)
            self.fail("expected a plain character or a known escape")
        self.at = match.end()
        return JsonNode(match.start(), match.end(), value)
