"""What the brief says of what tool calls have taught."""

from hardwon.memories import wording
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.sections import Audience, BriefEntry, Offer, Section
from hardwon.store import Store
from hardwon.text.plain import one_line

# For each kind: how many at most, and the least quality. A fix must have been needed in three sessions.
_KNOW_HOW = (("procedure", 6, 0.0), ("fix", 2, 0.8))
_CONSIDERED = 300  # of each kind, the newest


def _know_how(store: Store, audience: Audience, now: float) -> Offer:
    """The commands, and the errors that keep coming back: the best founded of each."""
    entries = []
    for kind, most, least_quality in _KNOW_HOW:
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_CONSIDERED)
        rows = [row for row in rows if not row["file_gone"]]
        rows.sort(key=lambda row: (-row["quality"] * currency(row), row["text"]))
        for row in rows[:most]:
            if row["quality"] >= least_quality:
                words = one_line(row["text"]) + wording.caveat(row)
                entries.append(BriefEntry((row["id"],), f"- {words} [{row['id']}]"))
    return Offer(entries, [])


KNOW_HOW = Section("How this project is worked on, as seen in earlier sessions:", 0.2, _know_how, for_subagents=True)
