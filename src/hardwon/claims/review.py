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
        files=[file for file in lines(row["files"]) if file not in row["text"]],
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


def restore(store: Store, row: MemoryRow, now: float) -> MemoryRow:
    """Puts it back as it was, with its author, its date and what it had replaced. What replaced it makes way."""
    standings, memories = StandingQueries(store), MemoryQueries(store)
    if row["status"] in CURRENT_STATUSES:
        raise InvalidInput(f"{row['id']} is {row['status']}, so there is nothing to restore.")
    earlier, standing = standings.before_retirement(row), standings.of([row["id"]]).get(row["id"])
    learned = standing["status"] if standing and row["author"] != "user" else None
    if learned == "superseded":
        raise InvalidInput(f"You said otherwise later. `hardwon review --accept {row['id']}` makes it hold again.")
    if (successor := _last_successor(store, row)) and not store.is_teammates(successor):
        writing.set_status(store, successor, "superseded", now, row["id"])
    # Without a record, as on another machine, an agent's note waits for review.
    status, at = learned or ("candidate" if row["author"] == "agent" else "active"), row["updated_at"]
    if was := earlier.pop(row["id"], None):
        status, at = was["status"], was["updated_at"]
    writing.save(store, row := row | {"status": status, "updated_at": at, "superseded_by": ""}, ())
    for id, revived in memories.by_ids([*earlier]).items():
        given = standings.of([id]).get(id)
        if given and revived["author"] != "user" and given["status"] == revived["status"] in CURRENT_STATUSES:
            writing.set_status(store, revived, "superseded", earlier[id]["updated_at"], row["id"])
            standings.save(given | {"status": "superseded"})
    standings.add_verdict(row["id"], "restored", now)
    return row


def _last_successor(store: Store, row: MemoryRow) -> MemoryRow | None:
    """The words that are in force in its place, after any number of edits."""
    passed, id = {row["id"]}, row["superseded_by"]
    while id not in passed and (found := MemoryQueries(store).by_ids([id]).get(id)):
        if found["status"] in CURRENT_STATUSES:
            return found if found["project"] == row["project"] and not _stood_before(store, found, row) else None
        passed, id = passed | {id}, found["superseded_by"]
    return None


def _stood_before(store: Store, successor: MemoryRow, row: MemoryRow) -> bool:
    """An edit may give a memory the words of another, which was in force beside it and stays so."""
    was_written = successor["created_at"] < row["updated_at"] and not successor["restored_at"]
    return was_written and not StandingQueries(store).of([successor["id"]])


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
