"""Turns an event or a memory into passages, the units that search ranks."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from hardwon.core.model import ToolCall
from hardwon.text import entities
from hardwon.text.terms import distinct_terms, pack, terms

CHUNK = 1000  # characters: about what a small embedding model reads
_OUTPUT_CHUNK = 16_000
DIGEST = -1  # in place of a chunk's number: an output's command and digest
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_SHOWS_FILES = re.compile(
    r"\s*(?:cd [^;&|]+&& *)?(?:cat|sed|nl|head|tail|rg|grep|ls|find|wc|git (?:diff|show|blame|grep))\s"
)


class Role(IntEnum):
    """What a passage is part of. The numbers are stored."""

    MEMORY = 1
    PROMPT = 2
    REQUEST = 3
    REPLY = 4
    CALL = 5
    EDIT = 6
    FAILURE = 7
    OUTPUT = 8
    NOTE = 9
    COMMIT = 10
    NARRATION = 11  # a reply that only says what the agent does next


# Higher is embedded sooner. All else is found by its words and entities alone, as is the rest of a long message.
VALUE = {Role.MEMORY: 4, Role.NOTE: 3, Role.PROMPT: 3, Role.REQUEST: 2, Role.REPLY: 2, Role.COMMIT: 2}


class Passage(NamedTuple):
    role: Role
    start: int  # into the item's text; for OUTPUT, into its output
    stop: int
    terms: bytes
    entities: bytes
    value: int


def of_prose(role: Role, text: str, labels: str = "") -> list[Passage]:
    """`labels` (tags, a heading) are searched as if they stood in every chunk."""
    passages = []
    for start, stop in chunks(text, CHUNK):
        part = f"{text[start:stop]} {labels}"
        value = VALUE.get(role, 0) if not start or role in (Role.MEMORY, Role.NOTE) else 0
        passages.append(Passage(role, start, stop, terms(part), _packed(entities.in_prose(part)), value))
    return passages


def of_call(call: ToolCall, error: str) -> list[Passage]:
    role = Role.FAILURE if error else Role.EDIT if call.action == "edit" and call.status == "ok" else Role.CALL
    words = terms(f"{call.subject} {error} {call.tool if call.action == 'other' else ''}")
    passages = [Passage(role, 0, len(call.subject), words, _packed(call_entities(call, error)), 0)]
    body = searchable_output(call)
    for start, stop in chunks(body, _OUTPUT_CHUNK):
        if found := distinct_terms(body[start:stop]):
            passages.append(Passage(Role.OUTPUT, start, stop, found, b"", 0))
    return passages


def of_output(chunk: int, text: str) -> Iterator[Passage]:
    """For one chunk of an output that is stored apart. `start` is the chunk's number, and `stop` the part's in it."""
    for number, part in enumerate(output_parts(text)):
        if found := distinct_terms(part):
            yield Passage(Role.OUTPUT, chunk, number, found, b"", 0)


def output_parts(text: str) -> list[str]:
    return [text[start:stop] for start, stop in chunks(text, _OUTPUT_CHUNK)]


def call_entities(call: ToolCall, error: str) -> list[str]:
    found = entities.of_files(call.files) + entities.in_error(error) + entities.in_patch(call.patch)
    return found + entities.in_command(call.subject) if call.action == "shell" else found


def searchable_output(call: ToolCall) -> str:
    """What an edit wrote or a call printed. Files that were merely read are left to the repository."""
    if call.status == "failed":
        return call.output
    if call.action == "edit":
        return "\n".join([line[1:] for line in call.patch.split("\n") if line[:1] == "+" and line[:4] != "+++ "])
    if call.action in ("read", "search") or (call.action == "shell" and _SHOWS_FILES.match(call.subject)):
        return ""
    return call.output


def chunks(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Spans of about `size`, cut at the best break on offer. A short remainder joins the span before it."""
    start = 0
    while len(text) - start > size * 1.3:
        cuts = (text.rfind(mark, start + size // 2, start + size) for mark in _BREAKS)
        stop = next((cut + 1 for cut in cuts if cut >= 0), start + size)
        yield start, stop
        start = stop
    if start < len(text):
        yield start, len(text)


def _packed(names: list[str]) -> bytes:
    return pack(dict.fromkeys(names))
