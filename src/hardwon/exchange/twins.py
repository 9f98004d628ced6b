"""One thing that two stores know by different ids."""

from collections.abc import Sequence

from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.rows import SEEN_IN_LOG, SEEN_LIVE
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, MEMORY_STATUSES, Json
from hardwon.exchange.queries import ExchangeQueries
from hardwon.forgetting import removing
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.store.database import UntypedRow
from hardwon.store.tombstones import TombstoneQueries
from hardwon.store.versions import A_MOMENT


def of_events(store: Store, incoming: Sequence[Json]) -> dict[str, UntypedRow]:
    """For each event whose id is new here, the stored report of it: one store had a hook's, and one the log's."""
    known = ExchangeQueries(store).present("events", [row["id"] for row in incoming])
    new = [row for row in incoming if row["id"] not in known]
    having = ExchangeQueries(store).having
    by_alias = {row["alias"]: row for row in having("events", "alias", [row["id"] for row in new])}
    by_id = {row["id"]: row for row in having("events", "id", [row["alias"] for row in new if row["alias"]])}
    lone = [row for row in new if row["fingerprint"] and row["seen"] in (SEEN_LIVE, SEEN_IN_LOG)]
    waiting: dict[tuple[str, int], list[UntypedRow]] = {}
    for row in having("events", "fingerprint", {row["fingerprint"] for row in lone}):
        if row["id"] not in known and row["id"] not in by_id:
            waiting.setdefault((row["fingerprint"], row["seen"]), []).append(row)
    found = {}
    for row in new:
        twin = by_alias.get(row["id"]) or by_id.get(row["alias"])
        if not twin and (others := waiting.get((row["fingerprint"], SEEN_LIVE + SEEN_IN_LOG - row["seen"]))):
            others.remove(twin := min(others, key=lambda other: abs(other["at"] - row["at"])))
        if twin:
            found[row["id"]] = twin
    return found


def fold_memories(store: Store, project: str, now: float) -> None:
    """Words that were remembered in both stores, while the project had two ids. The later ruling stands for both."""
    if not (former := ProjectQueries(store).former_ids(project)):
        return
    groups: dict[tuple[str, ...], list[MemoryRow]] = {}
    for row in MemoryQueries(store).listed(project, MEMORY_STATUSES, MEMORY_KINDS):
        ids = tuple(writing.memory_id(one, row["kind"], row["text"]) for one in (project, *former))
        if row["id"] in ids and row["superseded_by"] not in ids:
            groups.setdefault(ids, []).append(row)
    revived = ExchangeQueries(store).revivals()
    for ids, rows in groups.items():
        if TombstoneQueries(store).among(ids) and not any(id in revived for id in ids):
            removing.forget(store, now, memories=[row["id"] for row in rows])
            continue
        *others, latest = sorted(rows, key=lambda row: (row["author"] == "user", row["updated_at"], row["id"]))
        for row in others:
            StandingQueries(store).hand_on(row["id"], latest["id"])
            if row["status"] in CURRENT_STATUSES:
                writing.set_status(store, row, "superseded", row["updated_at"] + A_MOMENT, latest["id"])
