"""How a page showed something. Its buttons send this back, so that a change made meanwhile is noticed."""

from hardwon.capture.records import KnownProject
from hardwon.claims.records import Belief
from hardwon.core.model import digest
from hardwon.memories.records import Gate, Memory

FIELD = "seen:"  # and the id


def stamp(shown: Memory | Belief | Gate | KnownProject) -> str:
    if isinstance(shown, Gate):
        return digest(shown.rule, shown.state, shown.understood or "")
    if isinstance(shown, KnownProject):
        return digest(shown.name, *sorted(part.id for part in shown.merged))
    return digest(shown.text, shown.kind, shown.status, shown.author)
