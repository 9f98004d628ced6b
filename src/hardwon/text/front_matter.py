"""YAML front matter, read as nodes, not values: they know their lines, and `no` and `1.10` stay what was typed.

An error's message starts with the line.
"""

import re
from collections.abc import Collection
from typing import Any

import yaml

from hardwon.core.errors import InvalidInput
from hardwon.text.markdown import CLOSING, OPENING

_NULL = "tag:yaml.org,2002:null"
# A line up to its value. Text pasted from a page has no-break spaces there, which YAML does not take for spaces.
_LAYOUT = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)?(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)


def read(document: str, example: str) -> tuple["FrontMatter", int]:
    """The keys, and where the text under them starts. `document` has LF line ends, and `example` is one good line."""
    if not (opening := OPENING.match(document)):
        raise InvalidInput("line 1: it does not start with front matter, between two lines of `---`.")
    above = opening[0].count("\n")
    if not (closing := CLOSING.search(document, opening.end())):
        raise InvalidInput(f"line {above}: the front matter that opens here is never closed by `---`.")
    text = _LAYOUT.sub(lambda found: found[0].replace("\xa0", " "), document[opening.end() : closing.start()])
    node = compose("\n" * above + text)
    return FrontMatter(node, "the front matter", example), closing.end()


class FrontMatter:
    """A mapping whose keys are taken one by one, in any letter case."""

    def __init__(self, node: Any, name: str, example: str) -> None:
        self.left: dict[str, tuple[Any, Any]] = {}
        if is_empty(node):
            return
        if not isinstance(node, yaml.MappingNode):
            raise at(node, f"{name} must hold `key: value` lines, such as `{example}`.")
        for key, value in node.value:
            if (said := str(key.value).lower()) in self.left:
                raise at(key, f"`{key.value}` is given twice.")
            self.left[said] = key, value

    def take(self, key: str) -> Any:
        return self.left.pop(key, (None, None))[1]

    def rest(self) -> str:
        return serialised(yaml.MappingNode("tag:yaml.org,2002:map", list(self.left.values()))) if self.left else ""


def compose(text: str) -> Any:
    try:
        return yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        # What was left open is nearer to the slip than where the reader gave up.
        unclosed = error.context_mark if re.search("flow|quoted|simple key", error.context or "") else None
        line = mark.line + 1 if (mark := unclosed or error.problem_mark) else 1
        hint = "Indent with spaces, and put patterns and globs in single quotes."
        raise InvalidInput(f"line {line}: the front matter is not valid YAML: {error.problem}. {hint}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidInput(f"line {line}: the front matter holds a control character.") from error
    except RecursionError as error:
        raise InvalidInput("line 1: the front matter is nested too deeply.") from error


def serialised(node: Any) -> str:
    return str(yaml.serialize(node, allow_unicode=True, width=1000))


def pairs(text: str) -> list[Any]:
    return list(compose(text).value) if text else []


def word(node: Any, name: str, choices: Collection[str]) -> str:
    """The first choice is the default."""
    if is_empty(node):
        return next(iter(choices))
    if (said := str(node.value).strip().lower()) not in choices:
        raise at(node, f"`{name}` must be one of: {', '.join(choices)}.")
    return said


def is_empty(node: Any) -> bool:
    return node is None or node.tag == _NULL


def at(node: Any, message: str) -> InvalidInput:
    return InvalidInput(f"line {node.start_mark.line + 1}: {message}")
