"""A person's verdict on what was inferred. Learning never undoes one."""

from hardwon.claims.suggestions import Suggestion, suggestion_in
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.store import Store
from hardwon.store.queries import lines


def accept(store: Store, row: MemoryRow, now: float) -> MemoryRow:
    """Makes it the user's own word, in place of whatever it was in conflict with."""
    _check(row)
    if wish := suggestion_in(row):
        return _grant(store, row, wish, now)
    accepted = writing.made_own(store, row) | {
        "author": "user",
        "status": "active",
        "superseded_by": "",
        "updated_at": now,
    }
    writing.save(store, accepted, ())
    StandingQueries(store).add_verdict(row["id"], "accepted", now)
    standing = StandingQueries(store).of([row["id"]]).get(row["id"])
    rivals = [*lines(standing["conflicts"] if standing else ""), row["superseded_by"]]
    for rival in MemoryQueries(store).by_ids(rivals).values():
        # A global memory still holds in the other projects, and a teammate's is theirs to retire.
        if rival["status"] in CURRENT_STATUSES and rival["project"] == row["project"] and not store.is_teammates(rival):
            writing.set_status(store, rival, "superseded", now, row["id"])
    return accepted


def edit(store: Store, row: MemoryRow, text: str, kind: str, now: float) -> MemoryRow:
    """The new words are the user's. They keep the evidence, and the old words stay as history."""
    _check(row)
    own: QuoteRow = {"event": "", "session": "", "at": now, "quote": text}
    new = writing.write(
        store,
        project=row["project"],
        kind=kind,
        text=text,
        author="user",
        evidence=[*StandingQueries(store).evidence(row["id"]), own],
        now=now,
        tags=lines(row["tags"]),
    )
    if new["id"] != row["id"]:
        writing.set_status(store, row, "superseded", now, new["id"])
    StandingQueries(store).add_verdict(row["id"], "edited", now)
    return new


def reject(store: Store, row: MemoryRow, now: float) -> MemoryRow:
    """It is archived and not deleted, because its words are what later rewordings are compared with."""
    rejected = writing.set_status(store, row, "archived", now)
    StandingQueries(store).add_verdict(row["id"], "rejected", now)
    return rejected


def _grant(store: Store, suggestion: MemoryRow, wish: Suggestion, now: float) -> MemoryRow:
    """Accepting an agent's suggestion about one of the user's memories carries it out."""
    target = MemoryQueries(store).by_ids([wish.about]).get(wish.about)
    if not target or target["status"] not in CURRENT_STATUSES:
        raise InvalidInput(f"{suggestion['id']} is about {wish.about}, which is no longer in force. Reject it.")
    writing.set_status(store, suggestion, "archived", now)
    StandingQueries(store).add_verdict(suggestion["id"], "accepted", now)
    if not wish.words:
        return writing.set_status(store, target, "archived", now)
    return edit(store, target, wish.words, target["kind"], now)


def _check(row: MemoryRow) -> None:
    if row["kind"] not in MEMORY_KINDS:
        raise InvalidInput(f"{row['id']} is a {row['kind']}: a record of what happened. It can only be rejected.")
