"""Edits one top-level list of strings in a YAML file, in place. PyYAML says where things stand in the text."""

import json
import re
from typing import Any

import yaml

from hardwon.agents.settings.json_spans import line_of
from hardwon.core.errors import ConfigError

_LINE_END = re.compile(r"\r\n?|\n")
_COMMA = re.compile(r"(?:\s|#[^\r\n]*+)*+(,)[ \t]*")


class YamlList:
    """`text` is always the whole document. A single string in the list's place counts as a list of one."""

    def __init__(self, text: str, source: str, key: str) -> None:
        self._source, self._key = source, key
        self._newline = match[0] if (match := _LINE_END.search(text)) else "\n"
        self._load(text)

    def append(self, item: str) -> None:
        quoted, node, root = json.dumps(item, ensure_ascii=False), self._node, self._root
        if not isinstance(root, yaml.MappingNode):
            edit = self._lines_after(len(self.text), f"{self._key}:", f"  - {quoted}")
        elif not node and root.flow_style:
            start = _start(root) + 1
            edit = start, start, f"{self._key}: [{quoted}]{', ' if root.value else ''}"
        elif not node:
            indent, end = " " * root.value[0][0].start_mark.column, _end(root)
            edit = self._lines_after(end, f"{indent}{self._key}:", f"{indent}  - {quoted}")
        elif isinstance(node, yaml.ScalarNode):
            kept = self.text[_start(node) : _end(node)].rstrip()
            if self.items and (not node.style or node.style in "|>") and re.search(r"[\s,\[\]{}:?]", kept):
                kept = json.dumps(self.items[0], ensure_ascii=False)  # it would mean something else in brackets
            listed = f"[{kept}, {quoted}]" if self.items else f"[{quoted}]"
            edit = _start(node), _end(node), listed if kept else " " + listed
        elif node.flow_style:
            end = _end(node.value[-1]) if node.value else _end(node) - 1
            edit = end, end, (", " if node.value else "") + quoted
        else:
            last = node.value[-1]
            column = self._dash(last) - self._line_start(self._dash(last))
            edit = self._lines_after(_end(last), f"{' ' * column}- {quoted}")
        self._splice([*self.items, item], edit)

    def remove(self, index: int) -> None:
        """Comments beside the item stay. The key goes with its last item, unless the file would then have none."""
        rest, node = self.items[:index] + self.items[index + 1 :], self._node
        if isinstance(node, yaml.ScalarNode):
            self._splice(rest, (_start(node), _end(node), "[]"))
            return
        item = node.value[index]
        if node.flow_style:
            self._splice(rest, *self._flow_cuts(node, index))
            return
        edits = [self._cut(self._dash(item), _end(item))]
        if not rest:
            colon = self.text.index(":", _end(self._name)) + 1
            edits.append(self._cut(_start(self._name), colon) if len(self._data) > 1 else (colon, colon, " []"))
        self._splice(rest, *edits)

    def _flow_cuts(self, node: Any, index: int) -> list[tuple[int, int, str]]:
        start, end = _start(node.value[index]), _end(node.value[index])
        if comma := _COMMA.match(self.text, end):
            return [(start, end, ""), (comma.start(1), comma.end(), "")]
        if index and (comma := _COMMA.match(self.text, _end(node.value[index - 1]))):
            return [(start, end, ""), (comma.start(1), comma.end(), "")]
        return [(start, end, "")]

    def _load(self, text: str) -> None:
        try:
            root, data = yaml.compose(text, yaml.SafeLoader), yaml.safe_load(text)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            line = line_of(text, mark.index if mark else getattr(error, "position", 0))
            problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
            raise ConfigError(f"{self._source}, line {line}: not valid YAML: {problem}.") from error
        self.text, self._root, self._data = text, root, {} if data is None else data
        if not isinstance(self._data, dict):
            raise self._error(root, "the whole file should be `key: value` lines")
        pairs: list[Any] = root.value if data else []
        entry: Any = next((pair for pair in reversed(pairs) if pair[0].value == self._key), (None, None))
        self._name, self._node = entry
        value = self._data.get(self._key)
        if isinstance(value, dict):
            raise self._error(self._node, f"{self._key} should be a list")
        self.items: list[Any] = value if isinstance(value, list) else [] if value is None else [value]

    def _splice(self, expected: list[Any], *edits: tuple[int, int, str]) -> None:
        """YAML has more forms than are worth handling, so the result is read back, and must mean what was meant."""
        text, others = self.text, self._data | {self._key: None}
        refusal = self._error(self._name or self._root, f"cannot edit {self._key} in this form. Make it a plain list")
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        try:
            self._load(text)
        except ConfigError:
            raise refusal from None
        if self.items != expected or self._data | {self._key: None} != others:
            raise refusal

    def _error(self, node: Any, problem: str) -> ConfigError:
        return ConfigError(f"{self._source}, line {line_of(self.text, _start(node) if node else 0)}: {problem}.")

    def _lines_after(self, position: int, *lines: str) -> tuple[int, int, str]:
        """New lines at `position` if a line starts there, or else after the line that holds it."""
        if position == self._line_start(position):
            return position, position, "".join(line + self._newline for line in lines)
        end = match.start() if (match := _LINE_END.search(self.text, position)) else len(self.text)
        return end, end, "".join(self._newline + line for line in lines)

    def _cut(self, start: int, end: int) -> tuple[int, int, str]:
        """The whole line, unless it also holds a comment."""
        line_end = _LINE_END.search(self.text, end)
        if self.text[end : line_end.start() if line_end else None].strip():
            return start, end, ""
        start = self._line_start(start)
        if start:  # with the line end before it, which is how `_lines_after` added it
            return start - len(self._newline), line_end.start() if line_end else len(self.text), ""
        return 0, line_end.start() if line_end else len(self.text), ""

    def _dash(self, item: Any) -> int:
        return self.text.rfind("-", 0, _start(item))

    def _line_start(self, position: int) -> int:
        return max(self.text.rfind("\n", 0, position), self.text.rfind("\r", 0, position)) + 1


def _start(node: Any) -> int:
    return int(node.start_mark.index)


def _end(node: Any) -> int:
    return int(node.end_mark.index)
