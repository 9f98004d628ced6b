"""Keeps what was learned in order: the latest word holds, and what a person wrote or ruled on is never overridden.

What counts is when a thing was said, so the order in which logs arrive changes nothing.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from hardwon.claims.neighbours import Neighbours
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.relations import Relation
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories import writing
from hardwon.memories.derived import quality_of
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import EvidenceRow, MemoryRow
from hardwon.memories.standing_queries import StandingMemoryRow, StandingQueries
from hardwon.store import Store
from hardwon.store.queries import lines

_UNCHECKED = "an earlier version inferred it from the grammar of a prompt, which was often wrong"


class _Settled(TypedDict):
    status: str
    superseded_by: str
    created_at: float
    updated_at: float
    quality: float


def is_ours(memory: StandingMemoryRow) -> bool:
    """Whether learning made it, and nobody has accepted, retired or replaced it since."""
    return memory["author"] != "user" and memory["status"] == memory["given_status"]


def last_said(store: Store, id: str) -> float:
    return max((quote["at"] for quote in StandingQueries(store).evidence(id)), default=0.0)


@dataclass(eq=False)
class _Line:
    """A memory, and what is to become of it."""

    row: StandingMemoryRow
    quotes: list[EvidenceRow]
    successor: str | None = None  # '' where it was taken back, with nothing in its place
    ended_at: float = 0.0
    conflicts: list[str] = field(default_factory=list)

    @property
    def said(self) -> float:
        """A person's own memory counts from when they last wrote it, or said it again."""
        times = [quote["at"] for quote in self.quotes]
        return max(times) if times and is_ours(self.row) else max([self.row["updated_at"], *times])

    @property
    def reason(self) -> str:
        """Why the check left it to a person."""
        return "" if self.row["is_confirmed"] else (self.row["reason"] or "") if self.row["source"] else _UNCHECKED

    @property
    def is_in_force(self) -> bool:
        if is_ours(self.row):
            return self.successor is None and not (self.reason or self.conflicts)
        return self.successor is None and self.row["status"] == "active"

    @property
    def gives_way(self) -> bool:
        """Whether a later word of the person's may take its place unasked."""
        is_note = self.row["author"] == "agent" and not self.row["is_confirmed"]
        return bool(self.row["project"]) and (is_note or (is_ours(self.row) and not self.row["is_firm"]))

    def give_way(self, later: "_Line") -> None:
        self.successor, self.ended_at = later.row["id"], later.said


def settle(store: Store, project: str) -> dict[str, str]:
    """Returns, for each memory that was folded into another, that one's id."""
    with store.transaction():  # so that a person's review cannot fall between the judging and the writing
        writing.withdraw(store, ClaimQueries(store).strays(project) if project else ())
        folded = dict(_fold_twins(store, project))
        quotes = defaultdict[str, list[EvidenceRow]](list)
        for quote in ClaimQueries(store).evidence_in_project(project):
            quotes[quote["memory"]].append(quote)
        found = {row["id"]: _Line(row, quotes[row["id"]]) for row in StandingQueries(store).memories(project)}
        ours = sorted((line for line in found.values() if is_ours(line.row)), key=lambda line: line.said)
        for line in ours:
            _follow_successor(line, found)
        others = Neighbours(line.row for line in found.values() if not is_ours(line.row) and line.is_in_force)
        for line in (line for line in ours if line.successor is None):
            for id in _opposed(line, others, found):
                if not store.viewer or line.row["person"] == found[id].row["person"]:
                    _resolve(line, found[id])
                elif found[id].said <= line.said:  # nobody's word takes the place of a teammate's unasked
                    line.conflicts.append(id)
            others.add(line.row)
        for line in found.values():
            _write(store, line)
    return folded


def restate(store: Store, row: StandingMemoryRow, status: str, *, at: float = 0.0, reason: str = "") -> None:
    """Learning's own change of status, which it may undo, unlike a person's."""
    writing.set_status(store, _bare(store, row), status, at or row["updated_at"])
    standing = StandingQueries(store).of([row["id"]])[row["id"]]
    StandingQueries(store).save(standing | {"status": status, "reason": reason or standing["reason"]})


def _fold_twins(store: Store, project: str) -> Iterator[tuple[str, str]]:
    """The user has written what was learned, or two projects or stores that had each learned it have become one."""
    every = StandingQueries(store).memories(project)
    rows = [row for row in every if row["status"] in CURRENT_STATUSES]
    rejected = [row for row in every if row["is_rejected"] and row["project"]]  # a rejection in either holds for both
    kept = Neighbours([*(row for row in rows if row["author"] == "user"), *rejected])
    for row in sorted(filter(is_ours, rows), key=lambda row: (row["status"] != "active", row["created_at"], row["id"])):
        twins = (other for other, found in kept.related(row) if found is Relation.SAME)
        twins = (one for one in twins if not (one["is_rejected"] and row["is_confirmed"]))
        if row["project"] and (twin := next((one for one in twins if one["project"] or not is_ours(one)), None)):
            writing.absorb(store, row["id"], twin["id"])
            yield row["id"], twin["id"]
        else:
            kept.add(row)


def _follow_successor(line: _Line, found: dict[str, _Line]) -> None:
    """What was replaced comes back when it is said again, or when its replacement is rejected or forgotten."""
    if line.row["status"] != "superseded":
        return
    id = line.row["superseded_by"]
    successor = found.get(id)
    if not id:
        if line.said <= line.row["updated_at"]:
            line.successor, line.ended_at = "", line.row["updated_at"]
    elif successor and not successor.row["is_rejected"]:
        if line.said <= successor.said:
            line.successor, line.ended_at = id, line.row["updated_at"]
        elif successor.row["status"] == "active":
            line.conflicts.append(id)


def _opposed(line: _Line, others: Neighbours[StandingMemoryRow], found: dict[str, _Line]) -> list[str]:
    """Those that it was said to correct, and those whose words plainly say otherwise."""
    named = [*line.conflicts, *(lines(line.row["conflicts"] or "") if line.row["source"] else ())]
    line.conflicts = []
    events = {quote["event"] for quote in line.quotes}
    for row, relation in others.related(line.row):
        other = found[row["id"]]
        # What is said in one breath is meant to hold together, and a model that read both has let both stand.
        is_meant = events & {quote["event"] for quote in other.quotes} or line.row["source"] == "read" == row["source"]
        if relation is Relation.CONTRARY and not is_meant:
            named.append(row["id"])
    return [id for id in dict.fromkeys(named) if id in found and found[id].is_in_force]


def _resolve(line: _Line, other: _Line) -> None:
    if line.successor is not None:
        return
    if other.said > line.said and other.row["project"]:
        if other.row["author"] != "agent" and line.gives_way:
            line.give_way(other)
    elif other.gives_way and not line.reason and (line.row["author"] == "learned" or other.row["author"] == "agent"):
        other.give_way(line)
    else:
        line.conflicts.append(other.row["id"])


def _write(store: Store, line: _Line) -> None:
    row = line.row
    if not is_ours(row):
        if line.successor:  # an agent's own note
            writing.set_status(store, _bare(store, row), "superseded", line.ended_at, line.successor)
        return
    status = "superseded" if line.successor is not None else "active" if line.is_in_force else "candidate"
    wanted: _Settled = {
        "status": status,
        "superseded_by": line.successor or "",
        "created_at": min((quote["at"] for quote in line.quotes), default=row["created_at"]),
        "updated_at": line.said if line.successor is None else line.ended_at,
        "quality": quality_of(len({quote["session"] for quote in line.quotes})),
    }
    if not wanted.items() <= row.items():
        writing.save(store, {**_bare(store, row), **wanted}, ())
    conflicts = "\n".join(line.conflicts) if line.successor is None else ""
    if (status, line.reason, conflicts) != (row["given_status"], row["reason"], row["conflicts"]):
        standing = StandingQueries(store).of([row["id"]])[row["id"]]
        StandingQueries(store).save(standing | {"status": status, "reason": line.reason, "conflicts": conflicts})


def _bare(store: Store, row: StandingMemoryRow) -> MemoryRow:
    return MemoryQueries(store).by_ids([row["id"]])[row["id"]]
