"""Reads JSON, with comments and trailing commas, into values that know where they stand in the text."""

import json
import re
from functools import cached_property
from typing import NamedTuple

from hardwon.core.errors import ConfigError

# The first group of each is what only looks like it.
_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[\[{{]\s*,)|,(?=\s*[\]}}])")
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class JsonItem(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    node: "JsonNode"
    comma: int | None  # where the comma after it stands


class JsonNode:
    def __init__(self, bare: str, strict: str, start: int) -> None:
        """`bare` is the text with spaces in place of its comments, and `strict` also of its trailing commas."""
        self._bare, self._strict, self.start = bare, strict, start
        self.value, self.end = _DECODER.raw_decode(strict, start)

    @cached_property
    def items(self) -> list[JsonItem]:
        items, bare = list[JsonItem](), self._bare
        at = _after_space(bare, self.start + 1)
        while isinstance(self.value, dict | list) and at < self.end - 1:
            start, key = at, len(items)
            if isinstance(self.value, dict):
                key, at = _DECODER.raw_decode(bare, at)
                at = _after_space(bare, bare.index(":", at) + 1)
            node = JsonNode(bare, self._strict, at)
            at = _after_space(bare, node.end)
            items.append(JsonItem(key, start, node, at if bare[at] == "," else None))
            at = _after_space(bare, at + 1)
        return items

    def item(self, key: str | int) -> JsonItem | None:
        # Of two members with one name the last counts, as it does for the agents.
        return next((item for item in reversed(self.items) if item.key == key), None)


def parse(text: str, source: str) -> JsonNode | None:
    """None for a text that has only space and comments."""
    strict = _blanked(_TRAILING_COMMA, bare := _blanked(_COMMENT, text))
    if (start := _after_space(bare, 0)) == len(text):
        return None
    try:
        json.loads(strict.replace("NaN", "N  ").replace("Infinity", "I       "))  # only Python takes these for numbers
    except (ValueError, RecursionError) as error:
        line, cause = line_of(text, getattr(error, "pos", 0)), getattr(error, "msg", "it is too deep or too long")
        raise ConfigError(f"{source}, line {line}: not valid JSON: {cause.removesuffix(' at')}.") from None
    return JsonNode(bare, strict, start)


def line_of(text: str, position: int) -> int:
    return len(re.findall(r"\r\n?|\n", text[:position])) + 1


def _blanked(unwanted: re.Pattern[str], text: str) -> str:
    return unwanted.sub(lambda found: found[1] or " " * len(found[0]), text)


def _after_space(text: str, start: int) -> int:
    return space.end() if (space := _SPACE.match(text, start)) else start
