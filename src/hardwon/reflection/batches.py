"""Reads changes to the playbook as models write them: a JSON array, JSON Lines, or an object with `memories`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hardwon.core.decoding import text_of
from hardwon.core.errors import InvalidInput
from hardwon.core.model import MEMORY_KINDS
from hardwon.memories.writing import checked_text
from hardwon.text.plain import clean, one_line

_CHANGES = ("add", "merge", "replace", "retire")
_FIELDS = ("do", "ids", "loosens", "text", "kind", "tags", "files", "session", "evidence")
_DECODER = json.JSONDecoder(strict=False)  # models put raw line breaks inside strings
_FENCE_LINE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_SPACE = re.compile(r"(?:[\s,\ufeff\x1a]|(?://|#).*)*")  # and comments
_TRAILING_COMMA = re.compile(r",\s*[\]}]")
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class BatchEntry(NamedTuple):
    value: Any  # an `InvalidInput` where it could not be read
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Change:
    do: str
    ids: tuple[str, ...]  # of the lines that it changes
    loosens: bool
    text: str
    kind: str  # '' for that of the lines that it changes
    tags: tuple[str, ...]
    files: tuple[str, ...]
    session: str
    evidence: tuple[tuple[str, str], ...]  # event id, quote
    ignored: tuple[str, ...]  # fields that mean nothing here


def in_batch(data: str | bytes) -> list[BatchEntry]:
    """A broken line is one bad entry. A broken array is an error, since nothing says where its next entry starts."""
    text = _FENCE_LINE.sub("", _decoded(data).replace("\r\n", "\n").replace("\r", "\n"))
    entries, start = [], _after_space(text, 0)
    if start == len(text):
        raise InvalidInput("The batch is empty. It takes a JSON array or JSON Lines: see `hardwon remember --help`.")
    while start < len(text):
        line = text.count("\n", 0, start) + 1
        try:
            value, end = _value_at(text, start)
            entries += (
                [BatchEntry(item) for item in items]
                if (items := _items(value)) is not None
                else [BatchEntry(value, line)]
            )
        except (ValueError, RecursionError) as error:
            where = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
            if not entries and re.match(r'\[|\{\s*"memories"', text[start : start + 100], re.IGNORECASE):
                raise InvalidInput(f"The batch is not valid JSON{where}. Nothing was stored.") from None
            entries.append(BatchEntry(InvalidInput(f"It is not valid JSON{where}."), line))
            end = _next_entry(text, start)
        start = _after_space(text, end)
    return entries


def in_answer(text: str) -> list[BatchEntry]:
    """All or nothing. Models wrap their JSON in fences, courtesies and reasoning."""
    text, answers = _THINKING.sub("", text), []
    # An array counts only at the margin: one further in may be the evidence of an answer that was cut off.
    for opening in re.finditer(r'(?=\{\s*"memories")|\A\s*(?:```\w*\s*)?(?=[\[{])|\n(?=\[\s*\{)', text, re.IGNORECASE):
        try:
            value, end = _value_at(text, opening.end())
        except (ValueError, RecursionError):
            continue
        if (items := _items(value)) == [] or any(isinstance(item, dict) for item in items or ()):
            answers.append((end - opening.end(), items or []))
    if not answers:
        raise InvalidInput("it is not the JSON that was asked for")
    return [BatchEntry(item) for item in max(answers, key=lambda one: one[0])[1]]  # the others repeat the empty form


def change(entry: BatchEntry) -> Change:
    if isinstance(entry.value, InvalidInput):
        raise entry.value
    given = _fields(entry.value, "An entry", '{"text": "..."}')
    do, ids = _choice(given, "do") or "add", _strings(given, "ids")
    if do not in _CHANGES:
        raise InvalidInput(f"`do` must be one of: {', '.join(_CHANGES)}.")
    if do != "add" and not ids:
        raise InvalidInput(f"To {do}, give the `ids` of the lines.")
    text = unicodedata.normalize("NFC", _string(given, "text"))
    if "text" not in given and do in ("add", "replace"):
        raise InvalidInput("It has no `text`.")
    kind = _choice(given, "kind")
    kind = "preference" if kind == "habit" else kind  # the instructions speak of habits
    if kind and kind not in MEMORY_KINDS:
        raise InvalidInput(f"There is no kind {one_line(kind, 40)!r}. Choose from: {', '.join(MEMORY_KINDS)}.")
    cited = given.get("evidence") or []
    shape = '{"event": "...", "quote": "..."}'
    evidence = [
        _fields({"quote": item} if isinstance(item, str) else item, "Evidence", shape)
        for item in (cited if isinstance(cited, list | tuple) else [cited])
        if item != {"event": "", "quote": ""}  # as the form has it
    ]
    return Change(
        do,
        ids,
        str(given.get("loosens") or "false").lower() not in ("false", "no"),
        checked_text(text) if text or do in ("add", "replace") else "",
        kind or ("fact" if do == "add" else ""),
        _strings(given, "tags"),
        _strings(given, "files"),
        _string(given, "session"),
        tuple((clean(str(item.get("event", ""))).strip("[] ").lower(), _string(item, "quote")) for item in evidence),
        tuple(one_line(name, 40) for name in given if name not in _FIELDS),
    )


def _value_at(text: str, start: int) -> tuple[Any, int]:
    """With where it ends. Blanking a trailing comma only where the decoder trips on one leaves strings alone."""
    while True:
        try:
            return _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            comma = text.rfind(",", start, error.pos + 1)
            found = _TRAILING_COMMA.match(text, comma) if comma >= 0 else None
            if not found or found.end() <= error.pos:
                raise
            text = f"{text[:comma]} {text[comma + 1 :]}"


def _decoded(data: str | bytes) -> str:
    if isinstance(data, str):
        return data
    try:
        return text_of(data)
    except InvalidInput as error:
        raise InvalidInput(f"Cannot read the batch: {error}. Nothing was stored.") from None


def _after_space(text: str, start: int) -> int:
    return space.end() if (space := _SPACE.match(text, start)) else start


def _next_entry(text: str, start: int) -> int:
    """The next line that is indented no further than this one, and does not merely close it."""
    indent = start - text.rfind("\n", 0, start) - 1
    found = re.compile(rf"\n[ \t]{{0,{indent}}}(?=[^\s\]}}])").search(text, start)
    return found.end() if found else len(text)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        value = next((item for name, item in value.items() if name.strip().lower() == "memories"), None)
    return value if isinstance(value, list) else None


def _fields(value: Any, what: str, shape: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{what} must be an object, as in {shape}.")
    return {clean(str(name)).strip().lower(): item for name, item in value.items() if item is not None}


def _string(given: Mapping[str, Any], name: str) -> str:
    if not isinstance(value := given.get(name, ""), str):
        raise InvalidInput(f"`{name}` must be a string.")
    return clean(value).strip()


def _choice(given: Mapping[str, Any], name: str) -> str:
    return unicodedata.normalize("NFKC", _string(given, name)).lower().rstrip(".")


def _strings(given: Mapping[str, Any], name: str) -> tuple[str, ...]:
    value = given.get(name, [])
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise InvalidInput(f"`{name}` must be a list of strings.")
    return tuple(filter(None, (one_line(clean(item)) for item in items)))
