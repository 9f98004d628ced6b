"""Each project's standing rules, as a snapshot: a tool hook tells them when a session reaches into that project."""

from typing import TYPE_CHECKING

from hardwon.capture.snapshots import Snapshot
from hardwon.model import STANDING_KINDS, Json

if TYPE_CHECKING:
    from hardwon.store import Store

_MOST = 30  # for each project, the newest


def _build(store: "Store") -> Json:
    from hardwon.recall.lessons import waiting_for_triggers
    from hardwon.recall.wording import memory_line

    rows = [row for row in store.memories.listed(None, ["active"], STANDING_KINDS) if row["project"]]
    waiting, lines = waiting_for_triggers(store, rows), dict[str, list[tuple[str, str]]]()
    for row in sorted(rows, key=lambda row: (STANDING_KINDS.index(row["kind"]), row["author"] != "user")):
        if row["id"] not in waiting and len(own := lines.setdefault(row["project"], [])) < _MOST:
            own.append((row["id"], memory_line(store, row)))
    return lines


SNAPSHOT: Snapshot[Json] = Snapshot("standing", _build, dict)
