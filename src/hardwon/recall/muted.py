"""What the user has called wrong, as a snapshot for hooks. No line that quotes any of it is told."""

from typing import TYPE_CHECKING

from hardwon.core.model import Json
from hardwon.runtime.snapshots import Snapshot

if TYPE_CHECKING:
    from hardwon.store import Store


def muted_ids(store: "Store") -> frozenset[str]:
    """A commit gets another id when its project is merged or split, and stays muted."""
    from hardwon.commits.messages import lasting_id
    from hardwon.commits.queries import CommitQueries
    from hardwon.told.queries import RecallQueries

    ids = RecallQueries(store).muted()
    commits = (row["id"] for id in ids if id[0] == "r" for row in CommitQueries(store).starting_with(lasting_id(id)))
    return frozenset([*ids, *commits])


def _build(store: "Store") -> Json:
    return {"ids": sorted(muted_ids(store))}


SNAPSHOT: Snapshot[frozenset[str]] = Snapshot("muted", _build, lambda found: frozenset(found.get("ids", ())))
