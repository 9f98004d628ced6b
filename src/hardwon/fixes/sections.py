"""What the brief says of what tool calls have taught."""

import json

from hardwon.core.model import FIX
from hardwon.fixes.remedies import is_unformatted
from hardwon.memories import wording
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.sections import Audience, BriefEntry, Offer, Section
from hardwon.store import Store
from hardwon.text.plain import one_line

# For each kind: how many at most, and the least quality. A fix must have been needed in three sessions.
_KNOW_HOW = (("procedure", 5, 0.0), ("fix", 2, 0.8))
_CONSIDERED = 300  # of each kind, the newest


def _know_how(store: Store, audience: Audience, now: float) -> Offer:
    """The commands, and the errors that keep coming back: the best founded of each."""
    entries = []
    for kind, most, least_quality in _KNOW_HOW:
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_CONSIDERED)
        rows = [row for row in rows if not row["file_gone"] and _saves_a_step(row)]
        rows.sort(key=lambda row: (-row["quality"] * currency(row), row["text"]))
        for row in rows[:most]:
            if row["quality"] >= least_quality:
                words = one_line(row["text"]) + wording.caveat(row)
                entries.append(BriefEntry((row["id"],), f"- {words} [{row['id']}]"))
    return Offer(entries, [])


def _saves_a_step(row: MemoryRow) -> bool:
    """A formatter's complaint names its own cure. Of the checks of chosen files, only a test is of use."""
    parts = json.loads(row["parts"])
    return not parts or (not is_unformatted(parts[0]) if row["kind"] == FIX else parts[0] == "test")


KNOW_HOW = Section("How this project is worked on, as seen in earlier sessions:", 0.2, _know_how, for_subagents=True)
