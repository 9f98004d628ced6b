"""Finds the memories that an agent has anyway, from CLAUDE.md, AGENTS.md or the like."""

import re
from collections.abc import Sequence

from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.notes.relevance import NoteFilter
from hardwon.runtime.sections import Audience, LeftOut
from hardwon.store import Store
from hardwon.text import likeness
from hardwon.text.plain import one_line

_BOUNDARY = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|[-*#|] |\d+\. )")
_EMPHASIS = re.compile(r"(?i)\b(?:always|please|important|must|should)\b")
_COMMAND = re.compile(r"`([^`]+)`")


def known_to_host(store: Store, audience: Audience, ids: Sequence[str]) -> dict[str, LeftOut]:
    """Some hosts give a subagent none of those files."""
    if audience.is_subagent or not (audience.agent and audience.place.root):
        return {}
    rows = MemoryQueries(store).by_ids([id for id in ids if id[0] == "m"]).values()
    loaded = "\n\n".join(NoteFilter(audience.agent, audience.place).loaded_texts()) if rows else ""
    sentences = [_wording(sentence) for sentence in _BOUNDARY.split(loaded)]
    return {
        row["id"]: LeftOut(row["id"], one_line(row["text"], 100), "the agent's own instruction files say it")
        for row in rows
        if loaded and _is_said(row, loaded, sentences)
    }


def _is_said(row: MemoryRow, loaded: str, sentences: Sequence[likeness.Wording]) -> bool:
    if row["kind"] == "procedure":
        commands = _COMMAND.findall(row["text"])
        return bool(commands) and all(re.search(rf"{re.escape(one)}(?![\w:/-])", loaded) for one in commands)
    # A rule that is left out by mistake costs more than one that is told twice, so only the same words count.
    own = [_wording(sentence) for sentence in _BOUNDARY.split(row["text"])]
    return all(one.words and any(likeness.repeats(one, said, closely=True) for said in sentences) for one in own)


def _wording(sentence: str) -> likeness.Wording:
    return likeness.wording(_EMPHASIS.sub("", sentence))
