"""Says why a memory is believed: its evidence on both sides, and what has happened to it."""

from collections.abc import Sequence

from hardwon.claims.records import Belief, Happening, Why
from hardwon.core.model import CURRENT_STATUSES
from hardwon.core.times import iso
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.store.queries import lines

_ORIGINS = {"user": "written by the user", "agent": "written by an agent", "learned": "learned from the sessions"}
_SOURCES = {
    "typed": "plainly stated as lasting",
    "noted": "noted by the agent in the session",
    "read": "found by a model that read the history",
    "": "inferred by an earlier version, and confirmed",
}


def beliefs(store: Store, rows: Sequence[MemoryRow]) -> list[Belief]:
    memories, standings = MemoryQueries(store), StandingQueries(store).of([row["id"] for row in rows])
    found = []
    for row, memory in zip(rows, memories.described(rows), strict=True):
        standing = standings.get(row["id"])
        is_undecided = standing and row["author"] != "user" and row["status"] == standing["status"]
        rivals = memories.by_ids(lines(standing["conflicts"] if standing and is_undecided else "")).values()
        conflicts = memories.described([one for one in rivals if one["status"] in CURRENT_STATUSES])
        opposed = [*conflicts, *memories.described(list(memories.by_ids([row["superseded_by"]]).values()))]
        against = tuple(one for other in opposed for one in other.evidence if one not in memory.evidence)
        sessions, doubts = (len({one.session for one in side if one.session}) for side in (memory.evidence, against))
        found.append(
            Belief(
                id=memory.id,
                kind=memory.kind,
                text=memory.text,
                status=memory.status,
                author=memory.author,
                reason=reason_of(store, row),
                quality=memory.quality,
                confidence=memory.confidence,
                maturity=memory.maturity,
                support=round(sessions / (sessions + doubts + 1), 2) if standing else None,
                sessions=sessions,
                evidence=memory.evidence,
                against=against,
                conflicts=tuple(conflicts),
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


def reason_of(store: Store, row: MemoryRow) -> str:
    """Why it has its status."""
    if row["status"] == "superseded":
        return f"replaced by {row['superseded_by']}" if row["superseded_by"] else "taken back"
    standing = StandingQueries(store).of([row["id"]]).get(row["id"])
    if standing and row["author"] != "user" and row["status"] == standing["status"]:
        if standing["reason"] or standing["conflicts"]:
            return standing["reason"] or f"it goes against {', '.join(lines(standing['conflicts']))}"
        return _SOURCES[standing["source"]]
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
