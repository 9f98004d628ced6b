"""What `forget` removed, or would."""

from collections.abc import Mapping

from hardwon.core.figures import counted
from hardwon.forgetting.records import Forgotten
from hardwon.text.plain import clean, printable

_ORDER = ("session", "event", "memory", "note", "output", "task", "thread", "checkpoint", "quote")
_NOUNS = {"memory": ("memory", "memories"), "quote": ("quote or log entry", "quotes and log entries")}


def forgotten(gone: Forgotten) -> str:
    subject = f'what matches "{gone.id}"' if gone.kind == "pattern" else f"{gone.kind} {gone.id}"
    amounts = "" if gone.counts == {gone.kind: 1} else _listed(gone.counts)
    if gone.kind == "pattern" and not gone.counts:
        lines = [f'Nothing{" of yours" if gone.teammates else ""} matches "{gone.id}".']
    elif gone.preview:
        lines = [f"This would forget {subject}{amounts and ': '}{amounts}.", *(f"  {one}" for one in gone.examples)]
        if gone.counts.get("event"):
            lines.append("What was learned from those events alone goes with them.")
    else:
        lines = [f"Forgot {subject}{amounts and ': '}{amounts}."]
    if gone.teammates:
        lines.append(f"Left alone, as your teammates' or the team's: {_listed(gone.teammates)}. --everyone takes them.")
    if gone.remains:
        lines += ["It may remain here:", *(f"  {one}" for one in gone.remains)]
    return "\n".join(printable(clean(line)) for line in lines)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(counts[kind], *_NOUNS.get(kind, (kind,))) for kind in _ORDER if counts.get(kind))
