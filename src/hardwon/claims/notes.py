"""The line in which an agent notes what the person has said: how it is asked for, and how it is read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.core.model import MEMORY_KINDS

MARK = "hardwon"
INSTRUCTION = (
    "Rarely, the user states, even in passing, something to hold in later sessions on other tasks: a standing rule, "
    "preference, project fact, or a correction of one. Not a task, bug, one-off wish or design choice for this task. "
    "Only then, end your reply with this line, in their language:\n"
    'Hardwon KIND: one self-contained sentence — "their exact words"\n'
    "KIND: rule, preference, decision, fact or permission. To correct a note: KIND (replaces ID)."
)

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_NOTE = re.compile(
    rf"""^[^\w\n]{{0,8}}{MARK}[ ]+(?P<kind>{"|".join(MEMORY_KINDS)}|permission)[*_ ]*
        (?:[(（](?P<details>[^()\n]{{1,120}})[)）])?[*_ ]*[:：][*_ ]*
        (?P<text>[^\n]{{4,600}}?)[ *_]*(?:[—–―]+|[ ]-{{1,2}}[ ])[ *_]*
        ["“„«「『](?P<quote>[^\n]{{2,2000}})["”“»」』][^\w\n]*$""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ID = re.compile(r"\bm[0-9a-f]{4,}\b")


class Note(NamedTuple):
    kind: str  # a memory's, or "permission"
    text: str
    quote: str
    replaces: tuple[str, ...]  # ids, or their beginnings
    is_global: bool


def in_reply(reply: str) -> Iterator[Note]:
    for found in _NOTE.finditer(_FENCED.sub("", reply)) if MARK in reply.lower() else ():
        details = found["details"] or ""
        yield Note(
            found["kind"].lower(), found["text"], found["quote"], tuple(_ID.findall(details)), "global" in details
        )
