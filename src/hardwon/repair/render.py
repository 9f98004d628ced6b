"""What a repair found and did."""

from hardwon.core.figures import counted
from hardwon.repair.records import Repaired, Salvaged
from hardwon.text.plain import printable

_NOUNS = {
    "sessions": ("session",),
    "events": ("event",),
    "memories": ("memory", "memories"),
    "outputs": ("output",),
    "tasks": ("task",),
    "threads": ("thread",),
}


def repaired(done: Repaired) -> str:
    lines = _salvaged(done.salvaged) if done.salvaged else ["The store needed no salvage."]
    wrong = "" if done.salvaged else f" ({counted(done.reindexed, 'item')} needed it)"
    lines.append(f"Rebuilt the index{wrong}, and learned again from {counted(done.sessions, 'session')}.")
    return printable("\n".join(lines))


def _salvaged(done: Salvaged) -> list[str]:
    found = [counted(done.recovered[table], *noun) for table, noun in _NOUNS.items() if table in done.recovered]
    lines = [
        f"The store was damaged: {done.damage}.",
        f"It is kept as it was in {done.kept_in}.",
        f"Recovered into a new store: {', '.join(found) or 'nothing'}.",
    ]
    if done.incomplete:
        lines.append(f"Not recovered: some or all of the rows of {', '.join(done.incomplete)}.")
    if done.cut:
        lines.append(f"Recovered without all of their text or output: {done.cut:,}.")
    if "log" in done.damage:
        lines.append("Some of the latest changes may be lost.")
    elif not (done.incomplete or done.cut):
        lines.append("No row was found to be missing.")
    if "forgotten" in done.incomplete:
        lines.append("Tombstones are among them, so an import may bring back what you have forgotten.")
    return [*lines, "`hardwon import` brings back what the agents' logs still hold. Vectors return in the background."]
