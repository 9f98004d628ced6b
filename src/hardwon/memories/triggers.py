"""Checks triggers, and matches hundreds of them in one pass.

Plain keywords are looked up by word. All else is a pattern, whose time is linear in the text.
"""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from fnmatch import fnmatchcase
from functools import cache

from hardwon.core import globs
from hardwon.core.errors import InvalidInput
from hardwon.memories.records import Triggers
from hardwon.text.patterns import BadPattern, found_among, has
from hardwon.text.plain import clean

FIELDS = tuple(field.name for field in fields(Triggers))

_MAX_LENGTH = 500
_HEAD, _TAIL = 1500, 2000  # characters of a long text that are looked at
_SPACES = bytes(32 if byte > 127 or chr(byte) in string.punctuation else byte for byte in range(256))
# One lesson serves every agent, whatever each calls its tools.
_ACTIONS = {"bash": "shell", "patch": "edit", "save": "edit", "append": "edit", "write": "edit"}


def checked(given: Triggers) -> Triggers:
    return Triggers(*(checked_values(name, getattr(given, name)) for name in FIELDS))


def checked_values(field: str, values: Iterable[str]) -> tuple[str, ...]:
    cleaned = (clean(value) for value in ([values] if isinstance(values, str) else values))
    kept = tuple(dict.fromkeys(value if field == "patterns" else " ".join(value.split()) for value in cleaned))
    for value in kept:
        if not value.strip(" *" if field == "keywords" else None):
            raise InvalidInput(f"One of the {field} is empty, or matches everything: {value!r}.")
        if len(value) > _MAX_LENGTH:
            raise InvalidInput(f"One of the {field} has {len(value):,} characters. The limit is {_MAX_LENGTH}.")
        if field == "patterns":
            _check_pattern(value, value)
        elif field == "files":
            globs.check(value)
            _check_pattern(value, glob_pattern(value))
        elif field == "keywords" and not _anchor(value):
            _check_pattern(value, _keyword_pattern(value))
    return kept


def from_json(data: Mapping[str, Sequence[str]]) -> Triggers:
    return Triggers(*(tuple(data.get(name, ())) for name in FIELDS))


def glob_pattern(glob: str) -> str:
    return "|".join(map(globs.regex, globs.alternatives(glob)))


class Matcher:
    """Each method returns the keys of the triggers that match."""

    def __init__(self, triggers: Mapping[str, Triggers], compiled: Mapping[str, str] | None = None) -> None:
        """`compiled` has the `glob_pattern` of globs, where a snapshot holds it."""
        self._keywords: dict[bytes, list[tuple[str, str]]] = {}
        self._tools: dict[str, set[str]] = {}
        patterns, files, compiled = [], [], compiled or {}
        for key, one in triggers.items():
            for keyword in one.keywords:
                if anchor := _anchor(keyword):
                    self._keywords.setdefault(anchor, []).append((key, keyword))
                else:
                    patterns.append((key, _keyword_pattern(keyword)))
            patterns += [(key, pattern) for pattern in one.patterns]
            files += [(key, compiled.get(glob) or glob_pattern(glob)) for glob in one.files]
            for tool in (_ACTIONS.get(name.lower(), name.lower()) for name in one.tools):
                # Nearly every session runs a shell. Beside something sharper, naming it only says where to look.
                if tool != "shell" or not (one.keywords or one.patterns or one.files):
                    self._tools.setdefault(tool, set()).add(key)
        self._patterns, self._globs = _PatternSet(patterns), _PatternSet(files)
        self._tool_globs = [tool for tool in self._tools if "*" in tool]

    def in_text(self, text: str) -> set[str]:
        text = window(text)
        found = self._patterns.matching(text)
        for anchor in self._keywords.keys() & _words(text) if self._keywords else ():
            found.update(key for key, keyword in self._keywords[anchor] if _has_phrase(text, keyword))
        return found

    def in_call(self, tool: str, action: str, subject: str, files: Iterable[str]) -> set[str]:
        found, tool = self.in_text(subject), tool.lower()
        for name in (tool, action, *(glob for glob in self._tool_globs if fnmatchcase(tool, glob))):
            found.update(self._tools.get(name, ()))
        return found.union(*(self._globs.matching(file.removeprefix("/")) for file in files))


def window(text: str) -> str:
    return text if len(text) <= _HEAD + _TAIL + 1 else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


class _PatternSet:
    def __init__(self, keyed: Sequence[tuple[str, str]]) -> None:
        self._keys, self._patterns = [key for key, _ in keyed], [pattern for _, pattern in keyed]

    def matching(self, text: str) -> set[str]:
        return {self._keys[place] for place in found_among(self._patterns, text, "mi")}


def _check_pattern(written: str, pattern: str) -> None:
    try:
        has("(?mi)" + pattern, "")
    except BadPattern as error:
        raise InvalidInput(
            f"`{written}` is not a usable pattern ({error}). The syntax is RE2's: no look-around or back-references."
        ) from error


def _words(text: str) -> list[bytes]:
    return text.encode("utf-8", "replace").lower().translate(_SPACES).split()


def _anchor(keyword: str) -> bytes:
    """A word that any text with this keyword in it has too, if there is one."""
    return b"" if "*" in keyword or not keyword.isascii() else max(_words(keyword), key=len, default=b"")


def _has_phrase(text: str, keyword: str) -> bool:
    return bool(_phrase(keyword).search(text))


@cache
def _phrase(keyword: str) -> re.Pattern[str]:
    start, end = "(?<![a-z0-9])" * keyword[0].isalnum(), "(?![a-z0-9])" * keyword[-1].isalnum()
    return re.compile(start + r"[\s\xa0]++".join(map(re.escape, keyword.split())) + end, re.IGNORECASE | re.ASCII)


def _keyword_pattern(keyword: str) -> str:
    """Word ends are asked for only beside ASCII letters: Chinese and Japanese have no spaces."""
    body = r"[\s\xa0]+".join(re.escape(word).replace(r"\*", r"[\w\x{80}-\x{10FFFF}]*") for word in keyword.split())
    start, end = (r"\b" * (edge.isascii() and edge.isalnum()) for edge in (keyword[0], keyword[-1]))
    return start + body + end
