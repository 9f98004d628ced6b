"""A memory as one line."""

from dataclasses import asdict

from hardwon.core.model import LEARNED_KINDS
from hardwon.memories.records import Memory, Triggers
from hardwon.text.plain import one_line

AUTHORS = {"agent": "by an agent", "learned": "inferred"}


def memory_line(memory: Memory) -> str:
    notes = [
        memory.kind,
        *(["global"] if memory.scope == "global" else []),
        *([memory.status] if memory.status != "active" else []),
        *filter(None, [origin(memory)]),
        *([f"from {one_line(memory.person)}"] if memory.is_teammates else []),
        *([f"confidence {memory.confidence:.0%}"] if memory.is_rated else []),
        *([f"since then, {one_line(memory.outgrown)}"] if memory.outgrown else []),
        *("#" + tag for tag in memory.tags),
    ]
    return f"{memory.id}  ({', '.join(notes)})  {one_line(memory.text)}"


def triggers(given: Triggers | None) -> str:
    named = asdict(given or Triggers()).items()
    parts = (f"{name} {', '.join(f'`{value}`' for value in values)}" for name, values in named if values)
    return one_line("; ".join(parts)) or "no triggers"


def origin(memory: Memory) -> str:
    """Whose it is, unless the user wrote it."""
    if memory.author == "learned" and memory.kind not in LEARNED_KINDS and not memory.is_teammates:
        return said_in(len({quote.session for quote in memory.evidence if quote.session}))
    return AUTHORS.get(memory.author, "")


def said_in(sessions: int) -> str:
    return f"you said it in {sessions} sessions" if sessions > 1 else "you said it once"
