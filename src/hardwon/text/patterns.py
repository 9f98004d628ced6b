"""Users' regular expressions, in RE2's syntax. Matching takes linear time, so that no pattern can stall a hook.

RE2 itself has no wheel for many systems. The engine is Rust's, which pydantic brings to all of them. Its syntax differs
in small ways, so each pattern is spelled again as it has to be in order to mean the same.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import cast

_TRIED_TOGETHER = 50
_MOST_REPEATS = 1000
_CLASSES = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_ESCAPE = r"\\(?:[pPx]\{[^}]*\}|[pP].|x..|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
_TOKEN = rf"(?s)\\Q.*?(?:\\E|\Z)|{_ESCAPE}|\[\^?+\]?+(?:\[:\^?\w+:\]|{_ESCAPE}|[^]])*+\]|\{{[0-9]+,?[0-9]*\}}|."
_MEMBER = rf"(?s)\[:\^?\w+:\]|(?=\\[dDsSwWpP]){_ESCAPE}|({_ESCAPE}|.)-({_ESCAPE}|.)|{_ESCAPE}|."


class BadPattern(ValueError):
    """Its message is the cause alone."""


def has(pattern: str, text: str) -> bool:
    return _compiled(_respelled(pattern))(text.encode("utf-8", "replace"))


def found_among(patterns: Sequence[str], text: str, flags: str) -> Iterator[int]:
    """The places of those that match. Most texts match none, so they are tried many at a time."""
    for start in range(0, len(patterns), _TRIED_TOGETHER):
        some = patterns[start : start + _TRIED_TOGETHER]
        with suppress(BadPattern):  # too large together
            if not _compiled(_joined(tuple(some), flags))(text.encode("utf-8", "replace")):
                continue
        yield from (place for place, pattern in enumerate(some, start) if has(f"(?{flags}){pattern}", text))


@lru_cache(maxsize=256)
def _joined(patterns: tuple[str, ...], flags: str) -> str:
    return "|".join(f"(?{flags}:{_respelled(pattern)})" for pattern in patterns)


@lru_cache(maxsize=4096)
def _compiled(spelled: str) -> Callable[[bytes], bool]:
    core, schema = _pydantic_core(), {"type": "str", "pattern": spelled, "regex_engine": "rust-regex"}
    try:
        return cast(Callable[[bytes], bool], core.SchemaValidator(schema).isinstance_python)
    except core.SchemaError as error:
        cause = str(error).rpartition("\n")[2].partition("rror: ")[2]
        raise BadPattern("it is too large" if "size limit" in cause else cause) from None


def _pydantic_core() -> ModuleType:
    """Its compiled part alone. The package around that takes as long to import as the rest of a hook."""
    name = "pydantic_core._pydantic_core"
    if name not in sys.modules and (package := find_spec("pydantic_core")):
        spec = PathFinder.find_spec(name, package.submodule_search_locations)
        if spec and spec.loader:
            spec.loader.exec_module(module := module_from_spec(spec))
            sys.modules.setdefault(name, module)
    return sys.modules.get(name) or import_module(name)


@lru_cache(maxsize=4096)
def _respelled(pattern: str) -> str:
    parts, repeats, last = [], [1], 1  # how often anything repeats in each open group, and in the last piece
    for token in re.findall(_TOKEN, pattern.encode("utf-8", "replace").decode()):
        if is_count := token[0] == "{" and token != "{":
            last *= max(1, *map(int, re.findall("[0-9]+", token)))
            if last > _MOST_REPEATS:
                raise BadPattern(f"it is too large: nothing may repeat over {_MOST_REPEATS} times")
        elif token == "(":
            repeats.append(last := 1)
        elif token == ")" and len(repeats) == 1:
            raise BadPattern("unopened group")
        else:
            last = repeats.pop() if token == ")" else 1
        repeats[-1] = max(repeats[-1], last)
        parts.append(token if is_count else _piece(token))
    return "".join(parts)


def _piece(token: str) -> str:
    if token.startswith("\\Q"):
        return "".join(map(_literal, token[2:].removesuffix("\\E")))
    if token[0] == "[" and token != "[":
        opening = "[^" if token[1] == "^" else "["
        members = re.finditer(_MEMBER, token[len(opening) : -1])
        return opening + "".join("-".join(map(_member, one.groups() if one[1] else [one[0]])) for one in members) + "]"
    if token in ("\\b", "\\B", "\\C"):
        return "(?s:.)" if token == "\\C" else f"(?-u:{token})"
    return _member(token) if token[0] in "\\{" and token != "\\" else token


def _member(token: str) -> str:
    """One character, escape or named class."""
    if len(token) == 1 or (len(token) == 2 and not token[1].isalnum()):
        return _literal(token[-1])
    if token[1].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    if re.fullmatch(r"\\(?:0|[0-7]{2,3})", token):
        return _literal(chr(int(token[1:], 8)))
    return token.replace("\\p{^", "\\P{") if token[1] == "p" else token.replace("\\P{^", "\\p{")


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"
