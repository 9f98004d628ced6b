"""The one way in which a claim becomes a memory, or adds to one."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.capture.sanitise import safe_text
from hardwon.claims import checking
from hardwon.claims.claim import Claim, Quote
from hardwon.claims.forgotten import is_forgotten
from hardwon.claims.neighbours import compare
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.quotes import overlap
from hardwon.claims.relations import Relation
from hardwon.claims.settling import is_ours, last_said, restate, settle
from hardwon.claims.stance import stance_of
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import DraftMemoryRow, MemoryRow, QuoteRow
from hardwon.memories.standing_queries import StandingMemoryRow, StandingQueries
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import entities
from hardwon.text.plain import one_line
from hardwon.text.prompts import topic_terms

_QUOTE = 400


class Outcome(NamedTuple):
    memory: MemoryRow
    is_new: bool


def consider(store: Store, project: str, claim: Claim, *, settles: bool = True) -> Outcome:
    """Raises `InvalidInput` with the cause if the claim is refused. Considering one twice changes nothing.

    Whoever has many claims may leave the settling out, and `settle` the project after the last.
    """
    rows = {row["id"]: row for row in StandingQueries(store).memories(project)}
    twin = _twin(store, project, claim, list(rows.values()))
    if twin and _is_known(store, claim, twin):
        return Outcome(twin, False)
    if is_forgotten(store, project, claim):
        raise InvalidInput("The user had it forgotten.")
    earlier_words = "\n".join(rows[id]["text"] for id in (*claim.merges, *claim.replaces) if id in rows)
    waits = checking.reason_to_wait(store, claim, earlier_words)  # slow, so before the transaction
    with store.transaction():
        rows = {row["id"]: row for row in StandingQueries(store).memories(project)}
        twin = _twin(store, project, claim, list(rows.values()))
        if twin and _is_withdrawn(twin):
            raise InvalidInput(f"The user has rejected or replaced it ({twin['id']}).")
        if twin and not _takes_new_words(claim, twin, waits):
            MemoryQueries(store).add_evidence(id := twin["id"], _evidence(claim.quotes))
            if _exposes_permission(claim, twin):
                restate(store, twin, "candidate", reason=checking.LOOSENS)
        else:
            id = _write(store, "" if claim.is_global else project, claim, twin, waits)
        for other in (rows[one] for one in claim.merges if one != id and one in rows and not waits):
            if is_ours(other) and other["status"] == "active" and twin and is_ours(twin):
                writing.absorb(store, other["id"], id)
        _replace(store, id, [rows[one] for one in claim.replaces if one != id and one in rows])
        id = settle(store, project).get(id, id) if settles else id
        return Outcome(MemoryQueries(store).by_ids([id])[id], not twin)


def retire(store: Store, project: str, id: str, quotes: Sequence[Quote]) -> MemoryRow:
    """The person has taken it back, as a model reads their words. With no quote, it only stops being told."""
    with store.transaction():
        row = next((row for row in StandingQueries(store).memories(project) if row["id"] == id), None)
        if not row or not is_ours(row) or row["is_confirmed"] or row["status"] not in CURRENT_STATUSES:
            raise InvalidInput(f"{one_line(id, 20)} is not for a model to retire.")
        shown = filter(checking.shows_anything, quotes)
        when = max((quote.event["at"] for quote in shown if checking.is_typed(quote)), default=None)
        if when is None and row["source"] == "typed":
            raise InvalidInput(f"The user stated {id} outright. Quote the words that take it back.")
        if when is None:
            restate(store, row, "candidate", reason="a model that read the history found it no longer worth telling")
        elif when > last_said(store, id):
            restate(store, row, "superseded", at=when)
        else:
            raise InvalidInput(f"The user has said {id} again since then.")
        return MemoryQueries(store).by_ids([id])[id]


def _twin(store: Store, project: str, claim: Claim, rows: Sequence[StandingMemoryRow]) -> StandingMemoryRow | None:
    """The memory that already says this. One that is in force comes before one that was."""
    words, terms = claim.text.casefold().rstrip("."), topic_terms(claim.text)
    said = topic_terms(" ".join(quote.words for quote in claim.quotes))
    quoted = {
        item["memory"]
        for item in ClaimQueries(store).evidence_in_project(project)
        if any(item["event"] == quote.event["id"] and overlap(item["quote"], quote.words) for quote in claim.quotes)
    }

    def nearness(row: StandingMemoryRow) -> int:
        is_rejected, theirs = row["status"] == "archived" and not row["tidied_at"], topic_terms(row["text"])
        if row["id"] in claim.merges:
            return 4
        if row["id"] in claim.replaces or (claim.is_global and row["project"] and not is_rejected):
            return 0
        if not (claim.is_global or row["project"]) and row["status"] == "candidate":
            return 0  # it can hold in this project while it waits for the others
        if row["text"].casefold().rstrip(".") == words:
            return 3
        found = compare({"kind": claim.kind, "text": claim.text}, row)
        is_alike = 2 * len(terms & theirs) >= min(len(terms), len(theirs)) and found is not Relation.CONTRARY
        # One quote can hold two statements: each then has words of it that the other lacks. A model that saw the
        # playbook is believed when it says "add".
        is_alike &= not (said & (terms - theirs) and said & (theirs - terms))
        if found is Relation.SAME or (row["id"] in quoted and is_alike and claim.source != "read"):
            return 2
        return int(is_rejected and (row["id"] in quoted or found is Relation.AKIN))

    # What an agent has archived of its own binds nobody.
    binding = [row for row in rows if row["given_status"] or row["is_rejected"] or not _is_spent_note(row)]
    ranked = [(near, row) for row in binding if (near := nearness(row))]
    ranked.sort(key=lambda pair: (pair[1]["status"] not in CURRENT_STATUSES, -pair[0], not pair[1]["project"]))
    twin = ranked[0][1] if ranked else None
    return None if twin and _is_said_anew(store, claim, twin) else twin


def _is_spent_note(row: MemoryRow) -> bool:
    return row["author"] == "agent" and row["status"] not in CURRENT_STATUSES


def _is_said_anew(store: Store, claim: Claim, twin: StandingMemoryRow) -> bool:
    """After it was tidied away as idle, or after a person replaced it with its opposite, it is news."""
    if is_ours(twin) or twin["status"] in CURRENT_STATUSES or _said_at(claim) <= twin["updated_at"]:
        return False
    successor = MemoryQueries(store).by_ids([twin["superseded_by"]]).get(twin["superseded_by"])
    return bool(twin["tidied_at"] or (successor and compare(twin, successor) in (Relation.CONTRARY, Relation.UNCLEAR)))


def _is_withdrawn(twin: StandingMemoryRow) -> bool:
    return twin["status"] not in CURRENT_STATUSES and not is_ours(twin)


def _is_known(store: Store, claim: Claim, twin: StandingMemoryRow) -> bool:
    """A turn is read again when its log arrives, so most claims have been met before."""
    events = {item["event"] for item in StandingQueries(store).evidence(twin["id"])}
    is_met = claim.source != "read" and all(quote.event["id"] in events for quote in claim.quotes)
    is_unchecked = is_ours(twin) and not twin["source"]
    return is_met and not (is_unchecked or claim.replaces or _is_withdrawn(twin) or _exposes_permission(claim, twin))


def _exposes_permission(claim: Claim, twin: StandingMemoryRow) -> bool:
    """A model calls it a permission, and the patterns had let the same words into force."""
    is_open = is_ours(twin) and twin["status"] == "active" and not twin["is_confirmed"]
    is_open = is_open and not stance_of(twin["text"]).unwanted  # models call a ban a permission too
    return claim.loosens and is_open and compare({"kind": claim.kind, "text": claim.text}, twin) is Relation.SAME


def _takes_new_words(claim: Claim, twin: StandingMemoryRow, waits: str) -> bool:
    """A claim that passed the check takes over one that had not, or an agent's own note of the same thing."""
    if not twin["given_status"]:
        return twin["author"] == "agent" and not waits and bool(twin["project"]) and _is_users(claim)
    if not is_ours(twin) or not twin["project"] or (twin["source"] and twin["reason"] == checking.LOOSENS):
        return False
    if twin["is_confirmed"] or (twin["author"] == "learned" and not _is_users(claim)):
        return False
    return not twin["source"] or (not waits and bool(twin["reason"] or claim.merges or twin["author"] == "agent"))


def _is_users(claim: Claim) -> bool:
    return any(map(checking.is_typed, claim.quotes))


def _write(store: Store, owner: str, claim: Claim, twin: StandingMemoryRow | None, waits: str) -> str:
    evidence, memories = _evidence(claim.quotes), MemoryQueries(store)
    id = twin["id"] if twin else writing.id_in(store, owner, claim.kind, claim.text)
    if not twin and TombstoneQueries(store).among([id]):
        raise InvalidInput("The user had it forgotten.")
    if not twin and memories.by_ids([id]):  # a retired memory has these words, or a teammate's has
        id = writing.id_in(store, owner, claim.kind, f"{claim.text} {evidence[0]['event']}")
    is_superseded = bool(twin and twin["status"] == "superseded")  # settling decides whether it comes back
    status = "superseded" if is_superseded else "candidate" if waits else "active"
    row: DraftMemoryRow = {
        "id": id,
        "project": owner,
        "kind": claim.kind,
        "status": status,
        "author": "learned" if _is_users(claim) else "agent",
        "tags": writing.joined(*lines(twin["tags"] if twin else ""), *(safe_text(tag).lower() for tag in claim.tags)),
        "files": writing.joined(
            *lines(twin["files"] if twin and twin["text"] == claim.text else ""),
            *entities.files_named(claim.text),
            *map(safe_text, claim.files),
        ),
        "created_at": twin["created_at"] if twin else _said_at(claim),
        "updated_at": twin["updated_at"] if twin else _said_at(claim),
        "superseded_by": twin["superseded_by"] if twin else "",
        "quality": 0.0,
        "text": claim.text,
        "parts": "[]",
    }
    writing.redrawn(store, row)
    writing.save(store, memories.signed(row, evidence), evidence)
    StandingQueries(store).save(
        {"memory": id, "status": status, "reason": waits, "conflicts": "", "source": claim.source, "is_news": 1}
    )
    return id


def _replace(store: Store, id: str, olds: Sequence[StandingMemoryRow]) -> None:
    """Settling puts it in their place, or holds it back where one of them is the user's own word."""
    standing = StandingQueries(store).of([id]).get(id)
    if standing and (current := [row["id"] for row in olds if row["status"] in CURRENT_STATUSES]):
        StandingQueries(store).save(standing | {"conflicts": "\n".join(current)})


def _evidence(quotes: Sequence[Quote]) -> list[QuoteRow]:
    return [
        {"event": event["id"], "session": event["native_id"], "at": event["at"], "quote": one_line(words, _QUOTE)}
        for event, words in quotes
    ]


def _said_at(claim: Claim) -> float:
    return max(quote.event["at"] for quote in claim.quotes)
