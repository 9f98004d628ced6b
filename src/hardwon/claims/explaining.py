"""Says why a memory is believed: its evidence on both sides, and what has happened to it."""

from collections.abc import Sequence

from hardwon.claims.records import Belief, Happening, Why
from hardwon.core.model import CURRENT_STATUSES
from hardwon.core.times import iso
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Evidence
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.store.queries import lines

_ORIGINS = {"user": "written by the user", "agent": "written by an agent", "learned": "learned from the sessions"}


def beliefs(store: Store, rows: Sequence[MemoryRow]) -> list[Belief]:
    standings = StandingQueries(store).of([row["id"] for row in rows])
    found = []
    for row, memory in zip(rows, MemoryQueries(store).described(rows), strict=True):
        standing, weighed = standings.get(row["id"]), StandingQueries(store).weighed(row["id"])
        sides = [
            tuple(Evidence(one["native_id"], one["quote"], one["event"]) for one in weighed if one["supports"] == side)
            for side in (0, 1)
        ]
        undecided = standing if standing and row["author"] != "user" and row["status"] == standing["status"] else None
        rivals = MemoryQueries(store).by_ids(lines(undecided["conflicts"] if undecided else "")).values()
        found.append(
            Belief(
                id=memory.id,
                kind=memory.kind,
                text=memory.text,
                status=memory.status,
                author=memory.author,
                reason=(undecided and undecided["reason"]) or _reason(store, row),
                quality=memory.quality,
                confidence=memory.confidence,
                maturity=memory.maturity,
                support=standing["support"] if standing else None,
                sessions=len({one.session for one in memory.evidence if one.session}),
                evidence=memory.evidence + sides[1],
                against=sides[0],
                conflicts=tuple(
                    MemoryQueries(store).described([one for one in rivals if one["status"] in CURRENT_STATUSES])
                ),
            )
        )
    return found


def why(store: Store, row: MemoryRow) -> Why:
    belief = beliefs(store, [row])[0]
    changes = [change for one in _lineage(store, row) for change in _changes(store, one)]
    history = tuple(Happening(iso(at), *rest) for at, *rest in sorted(changes, key=lambda change: change[0]))
    return Why(
        **{name: getattr(belief, name) for name in Belief.__slots__},
        superseded_by=row["superseded_by"] or None,
        history=history,
    )


def _reason(store: Store, row: MemoryRow) -> str:
    if row["status"] == "superseded":
        return f"replaced by {row['superseded_by']}" if row["superseded_by"] else "replaced"
    verdicts = [one["verdict"] for one in StandingQueries(store).verdicts(row["id"])]
    if row["status"] == "archived":
        return "rejected in review" if verdicts[-1:] == ["rejected"] else "archived"
    return "accepted in review" if "accepted" in verdicts else _ORIGINS[row["author"]]


def _lineage(store: Store, row: MemoryRow) -> list[MemoryRow]:
    """The memory, all that it replaced, and all that replaced it."""
    found, fresh = {row["id"]: row}, [row]
    while fresh:
        kin = [*StandingQueries(store).replaced_by([one["id"] for one in fresh])]
        kin += MemoryQueries(store).by_ids([one["superseded_by"] for one in fresh]).values()
        fresh = [one for one in kin if one["id"] not in found]
        found |= {one["id"]: one for one in fresh}
    return list(found.values())


def _changes(store: Store, row: MemoryRow) -> list[tuple[float, str, str, str]]:
    verdicts = StandingQueries(store).verdicts(row["id"])
    inferred = row["author"] == "learned" or (row["author"] == "user" and StandingQueries(store).of([row["id"]]))
    changes = [(row["created_at"], "learned" if inferred else "written")]
    first_in_session = {one["session"]: one["at"] for one in reversed(StandingQueries(store).evidence(row["id"]))}
    changes += [(at, "confirmed") for at in first_in_session.values() if at > row["created_at"]]
    changes += [(one["at"], one["verdict"]) for one in verdicts]
    if row["status"] == "superseded":
        successor = MemoryQueries(store).by_ids([row["superseded_by"]]).get(row["superseded_by"], row)
        said = [one["at"] for one in StandingQueries(store).evidence(successor["id"]) if one["at"] >= row["updated_at"]]
        changes.append((min(said, default=row["updated_at"]), "superseded"))
    elif row["status"] == "archived" and not any(one["at"] == row["updated_at"] for one in verdicts):
        changes.append((row["updated_at"], "archived"))
    return [(at, change, row["id"], row["text"]) for at, change in changes]
