"""What the brief says of commands and fixes: how to run the tests, and what an agent would otherwise get wrong."""

import json

from hardwon.core.model import FIX
from hardwon.memories import wording
from hardwon.memories.confidence import currency
from hardwon.memories.derived import quality_of
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Offer, Section
from hardwon.store import Store
from hardwon.text.plain import one_line

_MOST = {"procedure": 3, FIX: 2}
_OFTEN = 3  # sessions in which a fix was needed
_CONSIDERED = 300  # of each kind, the newest


def _know_how(store: Store, audience: Audience, now: float) -> Offer:
    """Every fix is told when its error recurs, and every command by `hardwon list`, so little is lost by silence."""
    offer = Offer([], [])
    for kind, most in _MOST.items():
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_CONSIDERED)
        rows.sort(key=lambda row: (-row["quality"] * currency(row), row["text"]))
        told: list[str] = []
        for row in (row for row in rows if not row["file_gone"]):
            if (news := _news(row)) and news not in told and len(told) < most:
                told.append(news)
                words = one_line(row["text"]) + wording.caveat(row)
                offer.entries.append(BriefEntry((row["id"],), f"- {words} [{row['id']}]"))
            elif kind != FIX:
                reason = "the project's files or another line show it, or it was run in only one session"
                offer.left_out.append(LeftOut(row["id"], one_line(row["text"], 100), reason))
    return offer


def _news(row: MemoryRow) -> str:
    """What it would tell an agent, if anything. Several commands may all tell of one launcher."""
    if row["author"] != "learned":  # someone took the trouble to word it
        return row["id"]
    match json.loads(row["parts"]):
        case [_error, _remedy, obstacle] if row["kind"] == FIX:
            return str(obstacle) if row["quality"] >= quality_of(_OFTEN) else ""
        case [_command, news] if row["kind"] != FIX:
            return str(news)
    return ""  # an earlier release's, until it is learned again


KNOW_HOW = Section("How this project is worked on, as seen in earlier sessions:", 0.2, _know_how, for_subagents=True)
