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
from itertools import pairwise
from types import ModuleType
from typing import cast

_TRIED_TOGETHER = 50
_MOST_REPEATS = 1000
_CLASSES = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_ESCAPE = r"\\(?:[pPx]\{[^}]*\}|[pP].|x..|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
_NUMBER = "(?:0|[1-9][0-9]{0,8})"  # with any other, the braces are plain text
_NAMED = rf"\[:\^?\w+:\]|(?=\\[dDsSwWpP]){_ESCAPE}"
_LETTER = rf"(?>{_ESCAPE}|.)"
_MEMBER = rf"(?s){_NAMED}|({_LETTER})-({_LETTER})|{_LETTER}"
_IN_SET = rf"(?>{_NAMED}|{_LETTER}(?:-(?!\]){_LETTER})?)"
_SET = rf"\[\^?+{_IN_SET}+?\]"
_OPENING = r"\(\?P?<\w+>|\(\?[A-Za-z]*(?:-[A-Za-z]+)?[:)]"
_TOKEN = rf"(?s)\\Q.*?(?:\\E|\Z)|{_ESCAPE}|{_SET}|{_OPENING}|\{{{_NUMBER}(?:,{_NUMBER}?)?\}}|."
_SURROGATE = r"(?i)\\x\{0*d[89a-f][0-9a-f]{2}\}"  # no text has one, and the engine refuses to name one
_NOTHING = r"[^\s\S]"
_PROPERTIES = {"C": r"[\p{Cc}\p{Cf}\p{Co}]", "Cs": _NOTHING}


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
    parts: list[str] = []
    repeats, last = [1], 1  # how often anything repeats in each open group, and in the last piece
    flags = ""  # they are held back, since a repetition after them is of the piece before them
    for before, token in pairwise(["", *re.findall(_TOKEN, pattern.encode("utf-8", "replace").decode())]):
        if _is_empty(token):
            flags += f"(?{letters})" if token[0] == "(" and (letters := _flags(token[2:-1])) else ""
            continue
        if is_count := token[0] == "{" and token != "{":
            last *= max(1, *map(int, re.findall("[0-9]+", token)))
            if last > _MOST_REPEATS:
                raise BadPattern(f"it is too large: nothing may repeat over {_MOST_REPEATS} times")
        elif token[0] == "(":
            repeats.append(last := 1)
        elif token == ")" and len(repeats) == 1:
            raise BadPattern("unopened group")
        else:
            last = repeats.pop() if token == ")" else 1
        repeats[-1] = max(repeats[-1], last)
        if is_count or token in "*+?":
            parts.append("{0,1}" if token == "?" and _is_empty(before) else token)  # or it would make one lazy
        else:
            parts.append(flags + _piece(token))
            flags = ""
    return "".join(parts)


def _is_empty(token: str) -> bool:
    return token == "\\Q\\E" or (token.startswith("(?") and token.endswith(")"))


def _flags(written: str) -> str:
    """Each only once."""
    on, _, off = written.partition("-")
    if unknown := set(on + off) - set("imsU"):
        raise BadPattern(f"there is no flag {min(unknown)}")
    return ("".join(sorted(set(on) - set(off))) + "-" + "".join(sorted(set(off)))).rstrip("-")


def _piece(token: str) -> str:
    if token.startswith("\\Q"):
        return "".join(map(_literal, token[2:].removesuffix("\\E")))
    if token.startswith("(?"):  # a group's name is of no use here, and the engine is stricter about names
        return f"(?{_flags(token[2:-1]) if token.endswith(':') else ''}:"
    if token[0] == "[" and token != "[":
        opening = "[^" if token[1] == "^" else "["
        members = re.finditer(_MEMBER, token[len(opening) : -1])
        return opening + "".join(_range(one[1], one[2]) if one[1] else _member(one[0]) for one in members) + "]"
    if token in ("\\b", "\\B", "\\C"):
        return "(?s:.)" if token == "\\C" else f"(?-u:{token})"
    return _member(token) if token[0] in "\\{" and token != "\\" else token


def _range(first: str, last: str) -> str:
    starts_in, ends_in = re.fullmatch(_SURROGATE, first), re.fullmatch(_SURROGATE, last)
    if starts_in and ends_in:
        return _NOTHING
    return _member("\ue000" if starts_in else first) + "-" + _member("\ud7ff" if ends_in else last)


def _member(token: str) -> str:
    """One character, escape or named class."""
    if len(token) == 1 or (len(token) == 2 and not token[1].isalnum()):
        return _literal(token[-1])
    if token[1].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    if re.fullmatch(r"\\(?:0|[0-7]{2,3})", token):
        return _literal(chr(int(token[1:], 8)))
    if named := re.fullmatch(r"\\[pP](?:(\w)|\{\^?(\w+)\})", token):
        name, is_negated = named[1] or named[2], (token[1] == "P") != ("^" in token)
        return "[" + "^" * is_negated + _PROPERTIES.get(name, f"\\p{{{name}}}") + "]"
    return _NOTHING if re.fullmatch(_SURROGATE, token) else token


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"
