"""Removes secrets and <private> spans. Everything that Hardwon writes anywhere goes through here first.

A rule runs only on text that holds one of its cues, and its patterns are compiled when first needed, since a hook needs
few. Repetitions are bounded, or sure to match, to keep the time linear. Masking twice is the same as masking once.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from hardwon.core.redact import documents, files, logins, names, sentences, shapes
from hardwon.core.redact.cues import Cues
from hardwon.core.redact.looks import MASK as MASK
from hardwon.core.redact.looks import Span

PRIVATE_MASK = "[private]"
PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>]{0,200})?>", re.IGNORECASE)

_ROUNDS = 4  # a mask changes what stands beside the next value, which can then be read as a secret too
_SHORT = 200  # characters
_RULES = (documents, files, logins, names, sentences, shapes)
_CUES = Cues({cue for rule in _RULES for cue in rule.CUES})


def redact(text: str, found: set[str] | None = None) -> str:
    """What was masked is added to `found`."""
    return _redact_short(text) if found is None and len(text) <= _SHORT else _redact(text, found)


@lru_cache(maxsize=8192)
def _redact_short(text: str) -> str:
    """Paths, commands and the names of arguments come again and again."""
    return _redact(text, None)


def _redact(text: str, found: set[str] | None) -> str:
    for _ in range(_ROUNDS):
        if len(text) < 7:
            break
        text = without_private(text) if "<" in text else text
        spans = list(_secrets(text))
        if not spans or (safe := masked(text, spans)) == text:
            break
        if found is not None:
            found.update(text[start:end] for start, end in spans)
        text = safe
    return text


def redact_json(value: Any, name: str = "") -> Any:
    """Redact every string in a JSON value, and the whole of one that is filed under a secret's name."""
    if isinstance(value, str):
        return MASK if name and names.holds_secret(name, value) else redact(value)
    if type(value) is int and name and names.is_password(name):
        return MASK
    if isinstance(value, dict):
        return {redact(key): redact_json(item, _filed_under(value, key, name)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        flags = [item if isinstance(item, str) and item.startswith("--") else name for item in ("", *value)]
        return [redact_json(item, flag) for flag, item in zip(flags, value, strict=False)]
    return value


def masked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def without_private(text: str) -> str:
    pieces, done, depth = [], 0, 0
    for tag in PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if depth == 0:
                pieces += [text[done : tag.start()], PRIVATE_MASK]
            depth += 1
        elif depth:
            depth -= 1
            done = tag.end()
    return "".join(pieces) + ("" if depth else text[done:])


def _secrets(text: str) -> Iterator[Span]:
    lower = text.encode("ascii", "replace").lower().decode()  # of the same length, so that offsets carry over
    words = _CUES.find(lower)
    yield from shapes.long_words(text, lambda unwrapped: redact(unwrapped) != unwrapped)
    yield from shapes.addresses(text) if "@" in text else ()
    yield from names.variables(text)
    yield from sentences.in_other_scripts(text)
    for rule in _RULES if words else ():
        if cues := words.intersection(rule.CUES):
            yield from rule.spans(text, lower, cues)


def _filed_under(entries: dict[str, Any], key: str, name: str) -> str:
    """The name that says what an entry is."""
    if key.lower() == "value":
        return next((label for field in ("name", "Name", "key") if isinstance(label := entries.get(field), str)), name)
    if key in ("data", "stringData") and entries.get("kind") == "Secret":
        return names.ALWAYS
    return name if name == names.ALWAYS else key
