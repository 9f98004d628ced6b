"""Each project's standing rules, as a snapshot: a tool hook tells them when a session reaches into that project."""

from typing import TYPE_CHECKING

from hardwon.core.model import STANDING_KINDS, Json
from hardwon.runtime.snapshots import Snapshot

if TYPE_CHECKING:
    from hardwon.store import Store

_MOST = 30  # for each project, the newest


def _build(store: "Store") -> Json:
    from hardwon.lessons.snapshot import waiting_for_triggers
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.wording import memory_line

    rows = [row for row in MemoryQueries(store).listed(None, ["active"], STANDING_KINDS) if row["project"]]
    waiting, lines = waiting_for_triggers(store, rows), dict[str, list[tuple[str, str]]]()
    for row in sorted(rows, key=lambda row: (STANDING_KINDS.index(row["kind"]), row["author"] != "user")):
        if row["id"] not in waiting and len(own := lines.setdefault(row["project"], [])) < _MOST:
            own.append((row["id"], memory_line(store, row)))
    return lines


SNAPSHOT: Snapshot[Json] = Snapshot("standing", _build, dict)
