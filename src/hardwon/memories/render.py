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
        *filter(None, [AUTHORS.get(memory.author)]),
        *([f"from {one_line(memory.person)}"] if memory.is_teammates else []),
        *([] if memory.kind in LEARNED_KINDS else [_trust(memory)]),  # those say how often they were seen
        *([f"since then, {one_line(memory.outgrown)}"] if memory.outgrown else []),
        *("#" + tag for tag in memory.tags),
    ]
    return f"{memory.id}  ({', '.join(notes)})  {one_line(memory.text)}"


def triggers(given: Triggers | None) -> str:
    named = asdict(given or Triggers()).items()
    parts = (f"{name} {', '.join(f'`{value}`' for value in values)}" for name, values in named if values)
    return one_line("; ".join(parts)) or "no triggers"


def _trust(memory: Memory) -> str:
    """In a line that also gives the status, "candidate" would be taken for that."""
    return f"{memory.maturity if memory.maturity != 'candidate' else 'confidence'} {memory.confidence:.0%}"
