"""The line in which an agent notes what the person has said: how it is asked for, and how it is read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.text.note_line import MARK, NOTE_LINE

INSTRUCTION = (
    "Rarely, the user states, even in passing, something to hold in later sessions on other tasks: a standing rule, "
    "preference, project fact, or a correction of one. Not a task, bug, one-off wish or design choice for this task. "
    "Only then, end your reply with this line, in their language:\n"
    'Hardwon KIND: one self-contained sentence — "their exact words"\n'
    "KIND: rule, preference, decision, fact or permission. To correct a note: KIND (replaces ID)."
)

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
# Asked for a line in the user's language, models translate the kind too. A permission comes first, as it must wait.
_KINDS = {
    "permission": "permis|erlaub|berechtig|autori|разреш|許可|许可|权限|權限|허가|권한",
    "rule": "rule|regel|r[eè]g[lr]|regola|правил|规则|規則|ルール|규칙",
    "preference": "pr[eéä]f[eé]r|предпочт|偏好|好み|선호",
    "decision": "d[eé]cis|entscheid|решени|决定|決定|决策|결정",
    "lesson": "lesson",
    "fact": "fa[ck]t|fait|fat+o|hecho|correction|факт|事实|事實|事実|사실",
}
_EMPHASIS = re.compile(r"^([*_]{1,2})(?=\w)(.+)\1$|(?<=[\w.])\*\*$")  # and not the stars of `*.log` or `gen_*`
_BETWEEN_QUOTES = re.compile(r"""["”] ?(?:[,;/]|and) ?["“]""")
_ID = re.compile(r"\bm[0-9a-f]{4,}\b")


class Note(NamedTuple):
    kind: str  # a memory's, or "permission"
    text: str
    quote: str
    replaces: tuple[str, ...]  # ids, or their beginnings
    is_global: bool


def in_reply(reply: str) -> Iterator[Note]:
    lines = NOTE_LINE.finditer(_FENCED.sub("", reply).replace("\xa0", " ")) if MARK in reply.lower() else ()
    for found in (line for line in lines if line["quote"]):
        details = "".join(filter(None, found.group("details", "more", "last")))
        text, quote = _EMPHASIS.sub(r"\2", found["text"].strip()), _BETWEEN_QUOTES.sub(" … ", found["quote"].strip())
        if kind := next((kind for kind, names in _KINDS.items() if re.search(names, found["kind"].lower())), None):
            yield Note(kind, text, quote, tuple(_ID.findall(details)), "global" in f"{details} {found['kind']}".lower())
