"""Edits JSON and JSONC in place. New text follows the file's indentation, line ends and trailing commas.

A place in the document is a path of member names and array indexes: `("hooks", "Stop", 0)`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from hardwon.agents.settings.json_spans import JsonNode, line_of, parse
from hardwon.core.errors import ConfigError

Keys = Sequence[str | int]

_SPACE = " \t\r\n"
_LINE_END = re.compile(r"\r\n?|\n")


class JsonDocument:
    """`text` is always the whole document. `source` names it in errors."""

    def __init__(self, text: str, source: str) -> None:
        self.text, self._source = text, source
        self._root = parse(text, source)
        self._newline = match[0] if (match := _LINE_END.search(text)) else "\n"
        first = self._root.items[0].start if self._root and self._root.items else None
        self._one_line = self._root is not None and first is not None and not self._spans_lines(self._root)
        self._tight = self._one_line and '": ' not in text
        self._step = self._indent_at(first) if first is not None and self._starts_line(first) else "  "
        if self._root:
            self._expect(self._root, dict, ())

    def get(self, keys: Keys, kind: type | None = None) -> Any:
        """The value, or None if it is missing. With `kind`, any other type but null is an error."""
        node = self._find(keys)
        if node and kind and node.value is not None:
            self._expect(node, kind, keys)
        return node.value if node else None

    def set(self, keys: Keys, value: Any) -> None:
        """Give a member a value, making the objects that lead to it."""
        if not self._root:
            self._start_document()
        if node := self._find(keys):
            if node.value != value or type(node.value) is not type(value):
                indent = None if self._one_line else self._indent_at(node.start)
                self._splice((node.start, node.end, self._render(value, indent)))
        elif (parent := self._find(keys[:-1])) and parent.value is not None:
            self._expect(parent, dict, keys[:-1])
            self._add(parent, self._render(keys[-1], None) + (":" if self._tight else ": "), value)
        else:
            self.set(keys[:-1], {keys[-1]: value})

    def append(self, keys: Keys, value: Any) -> None:
        """Add an element at the end of an array, which is made if it is missing."""
        if (node := self._find(keys)) and node.value is not None:
            self._expect(node, list, keys)
            self._add(node, "", value)
        else:
            self.set(keys, [value])

    def remove(self, keys: Keys) -> None:
        """Take out a member or an element, if it is there. Comments beside it stay."""
        parent = self._find(keys[:-1])
        if not parent or not (item := parent.item(keys[-1])):
            return
        text, start, end = self.text, item.start, item.node.end
        cuts = []
        if item.comma is not None and not text[end : item.comma].strip(_SPACE):
            end = item.comma + 1
        elif item.comma is not None:
            cuts.append((item.comma, item.comma + 1, ""))
        elif len(parent.items) > 1 and (comma := parent.items[-2].comma) is not None:
            cuts.append((comma, comma + 1, ""))
        before, after = len(text[:start].rstrip(_SPACE)), end + _leading(text[end:], " \t")
        if before == parent.start + 1 and not text[end : parent.end - 1].strip(_SPACE):
            start, end = before, parent.end - 1
        elif self._starts_line(start) and text[after] in "\r\n":
            start = self._line_start(start)
            start, end = start - (2 if text.endswith("\r\n", 0, start) else 1), after
        elif item is parent.items[-1] and not self._may_end_in_comment(before):
            start = before
        else:
            end = after
        self._splice((start, end, ""), *cuts)

    def prune(self, keys: Keys) -> None:
        """Remove the value if it is an empty object or array with no comment in it."""
        node = self._find(keys)
        if node and node.value in ({}, []) and not self.text[node.start + 1 : node.end - 1].strip(_SPACE):
            self.remove(keys)

    def _find(self, keys: Keys) -> JsonNode | None:
        node = self._root
        for key in keys:
            item = node.item(key) if node else None
            node = item.node if item else None
        return node

    def _expect(self, node: JsonNode, kind: type, keys: Keys) -> None:
        if not isinstance(node.value, kind):
            name = ".".join(map(str, keys)) or "the whole file"
            shape = "an object, in { }" if kind is dict else "a list, in [ ]" if kind is list else f"a {kind.__name__}"
            raise ConfigError(f"{self._source}, line {line_of(self.text, node.start)}: {name} should be {shape}.")

    def _start_document(self) -> None:
        gap = self._newline if self.text and self.text[-1] not in "\r\n" else ""
        self._splice((len(self.text), len(self.text), gap + "{}" + self._newline))

    def _add(self, parent: JsonNode, label: str, value: Any) -> None:
        text, closing = self.text, parent.end - 1
        last = parent.items[-1] if parent.items else None
        at = len(text[:closing].rstrip(_SPACE))  # after any comments, which belong to what came before
        if at == parent.start + 1 and not self._one_line:
            outer = self._indent_at(parent.start)
            entry = label + self._render(value, outer + self._step)
            self._splice((at, closing, f"{self._newline}{outer}{self._step}{entry}{self._newline}{outer}"))
            return
        own_lines = last is not None and self._starts_line(last.start)
        if line_end := _LINE_END.search(text, at, closing):
            at = line_end.start()
        if own_lines or line_end:
            indent = self._indent_at(last.start) if last and own_lines else self._indent_at(parent.start) + self._step
            entry = self._newline + indent + label + self._render(value, indent)
        else:
            entry = ("" if self._tight or at == parent.start + 1 else " ") + label + self._render(value, None)
        if last and last.comma is None:
            self._splice((at, at, entry), (last.node.end, last.node.end, ","))
        else:
            self._splice((at, at, entry + ("," if last else "")))

    def _render(self, value: Any, indent: str | None) -> str:
        """On one line, or on several for a line that has this indent."""
        if indent is None:
            return json.dumps(value, ensure_ascii=False, separators=(",", ":") if self._tight else None)
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", self._newline + indent)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(edits, key=lambda edit: -edit[0]):
            text = text[:start] + new + text[end:]
        self._root, self.text = parse(text, self._source), text

    def _line_start(self, position: int) -> int:
        return max(self.text.rfind("\n", 0, position), self.text.rfind("\r", 0, position)) + 1

    def _indent_at(self, position: int) -> str:
        line = self.text[self._line_start(position) : position]
        return line[: _leading(line, " \t")]

    def _starts_line(self, position: int) -> bool:
        return not self.text[self._line_start(position) : position].strip(" \t")

    def _spans_lines(self, node: JsonNode) -> bool:
        return self._line_start(node.end) > node.start

    def _may_end_in_comment(self, position: int) -> bool:
        """Whether text that was joined on at this position could become part of a `//` comment."""
        ends_line = self.text[position:].lstrip(" \t")[0] in "\r\n"
        return ends_line and "//" in self.text[self._line_start(position) : position]


def _leading(text: str, characters: str) -> int:
    return len(text) - len(text.lstrip(characters))
