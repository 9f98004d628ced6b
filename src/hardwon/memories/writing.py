"""Writes and retires memories, keeping the search index true to them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import astuple

from hardwon import wiring
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.sanitise import safe_text
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.loading import load
from hardwon.core.model import CURRENT_STATUSES, DIARY, LEARNED_KINDS, MEMORY_KINDS, digest
from hardwon.core.redact import MASK, PRIVATE_MASK
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.memories import triggers
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Triggers
from hardwon.memories.rows import DraftMemoryRow, MemoryRow, QuoteRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.store import Store, tombstones
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import entities, passages
from hardwon.text.passages import Passage, Role
from hardwon.text.plain import clean, trimmed

MAX_LENGTH = 20_000


def checked_text(text: str) -> str:
    text = trimmed(safe_text(text))
    if not text.replace(MASK, "").replace(PRIVATE_MASK, "").strip():
        raise InvalidInput("There is nothing to remember: the text is empty, or all of it is private or secret.")
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"A memory holds at most {MAX_LENGTH:,} characters, and this has {len(text):,}.")
    return text


def checked_triggers(given: Triggers) -> Triggers:
    found = triggers.checked(given)
    if any(safe_text(value) != value for values in astuple(found) for value in values):
        raise InvalidInput("A trigger holds what looks like a secret. Secrets are never stored, so it could not match.")
    return found


def memory_id(project: str, kind: str, key: str) -> str:
    return "m" + digest(project, kind, " ".join(key.casefold().split()), size=6)


def ids_in(store: Store, project: str, kind: str, keys: Collection[str]) -> list[str]:
    """As `id_in`, for many keys of a project."""
    has_had_others = bool(ProjectQueries(store).earlier_ids(project))
    return [id_in(store, project, kind, key) if has_had_others else memory_id(project, kind, key) for key in keys]


def id_in(store: Store, project: str, kind: str, key: str) -> str:
    """Also for a global memory, which is its person's: two people who say the same have one each.

    A project that has had other ids finds what was stored under them, so that retiring or forgetting it sticks.
    An id whose memory has gone with another project is not used again.
    """
    own = memory_id(project or f"person {store.person}", kind, key)
    if not (earlier := project and ProjectQueries(store).earlier_ids(project)):
        return own
    ids = [own, *(memory_id(one, kind, key) for one in (f"{project} again", *earlier))]
    rows, forgotten = MemoryQueries(store).by_ids(ids), TombstoneQueries(store).among(ids)
    ids = [id for id in ids if id not in rows or rows[id]["project"] == project] or [memory_id(project, kind, own)]
    own = ids[0]

    def rank(id: str) -> tuple[bool, ...]:
        if not (row := rows.get(id)) or row["superseded_by"] in ids:
            return False, id in forgotten, False, False
        return row["author"] == "user", id in forgotten, row["status"] != "active", True

    return max(sorted(ids, key=lambda id: (id != own, id)), key=rank)


def write(
    store: Store,
    *,
    project: str,
    kind: str,
    text: str,
    author: str,
    evidence: Sequence[QuoteRow],
    now: float,
    tags: Sequence[str] = (),
    files: Sequence[str] = (),
    status: str = "active",
    key: str = "",
    quality: float = 1.0,
    parts: Sequence[str] = (),
) -> MemoryRow:
    """Saying the same again adds evidence to the same memory. `project` is '' for a global one.

    `parts` are the values in a `text` that Hardwon composed.
    """
    id = id_in(store, project, kind, key or text)
    with store.transaction():
        old = MemoryQueries(store).by_ids([id]).get(id)
        if author == "agent" and _is_users_to_say(store, id, old) and old:
            return old
        if author == "user" and old:
            old = made_own(store, old)
        elif author == "learned" and old and old["received"]:  # from the user's own thumb
            old = made_own(store, old) | {"author": author}
        labels = [" ".join(safe_text(tag).lower().split()) for tag in tags]
        named = () if kind in LEARNED_KINDS else entities.files_named(text)  # those only mention files in passing
        users = old if old and old["author"] == "user" else None
        draft: DraftMemoryRow = {
            "id": id,
            "project": project,
            "kind": kind,
            "status": status,
            "author": "user" if users else author,
            "tags": joined(*lines(old["tags"] if old else ""), *labels),
            "files": joined(*lines(old["files"] if old else ""), *map(safe_text, files), *named),
            "created_at": old["created_at"] if old else now,
            "updated_at": now,
            "superseded_by": "",
            "quality": max(quality, users["quality"]) if users else quality,
            "text": old["text"] if old and not key and author != "user" else text,  # the user may mend its spelling
            "parts": old["parts"] if old and not parts else json.dumps(parts),
        }
        row: MemoryRow = (
            {**old, **draft, "outgrown": "", "file_gone": 0} if old else MemoryQueries(store).signed(draft, evidence)
        )
        TombstoneQueries(store).lift(id)
        if author == "learned":
            redrawn(store, row)
        if old and draft.items() <= old.items():  # learning says the same again each time that a session grows
            MemoryQueries(store).save(row, evidence)
        else:
            save(store, row, evidence)
    return row


def write_as(
    store: Store,
    actor: Actor,
    project: str,
    kind: str,
    text: str,
    now: float,
    tags: Sequence[str] = (),
    files: Sequence[str] = (),
    status: str = "active",
    *,
    quality: float = 1.0,
    parts: Sequence[str] = (),
) -> MemoryRow:
    """`write`, for what a person or an agent has just stated: their words are the evidence."""
    said: QuoteRow = {"event": "", "session": clean(actor.session.id), "at": now, "quote": text}
    return write(
        store,
        project=project,
        kind=kind,
        text=text,
        author=actor.kind,
        evidence=[said],
        now=now,
        tags=tags,
        files=files,
        # What one repository's text talked an agent into must not reach all the others unasked.
        status=status if project or actor.is_user else "candidate",
        quality=quality,
        parts=parts,
    )


def made_own(store: Store, row: MemoryRow) -> MemoryRow:
    """The user has said a memory's words, which may so far have been only a teammate's."""
    if row["received"]:
        MemoryQueries(store).take_over(row["id"])
    elif store.is_teammates(row):  # one row serves them both
        load(wiring.TRUST_RULE)(store, row["id"])
    return MemoryQueries(store).by_ids([row["id"]])[row["id"]]


def is_users(row: MemoryRow) -> bool:
    """Whether it is the user's word: written by them, or learned from what they typed."""
    return row["author"] == "user" or (row["author"] == "learned" and row["kind"] in MEMORY_KINDS)


def set_status(store: Store, row: MemoryRow, status: str, now: float, superseded_by: str = "") -> MemoryRow:
    retires = row["status"] in CURRENT_STATUSES and status not in CURRENT_STATUSES
    is_retired = row["status"] == status == "archived"  # a second archiving changes nothing
    row = row if is_retired else row | {"status": status, "updated_at": now, "superseded_by": superseded_by}
    with store.transaction():
        if retires:
            StandingQueries(store).note_retirement(row["id"], now)
        save(store, row, ())
        if superseded_by:
            TriggerQueries(store).hand_on(row["id"], superseded_by)
    return row


def redrawn(store: Store, row: DraftMemoryRow) -> None:
    """Learning has found these words in the events that remain, so they are no trace of a forgotten one."""
    TombstoneQueries(store).lift(tombstones.of_words("memories", [row["id"]], "text", row["text"]))


def withdraw(store: Store, ids: Sequence[str]) -> None:
    """Delete memories that may be learned again."""
    PassageQueries(store).delete(ids)
    MemoryQueries(store).delete(ids)


def absorb(store: Store, id: str, into: str) -> None:
    """A learned memory has turned out to say what another does, which takes over its quotes and what people ruled."""
    MemoryQueries(store).add_evidence(into, StandingQueries(store).evidence(id))
    StandingQueries(store).hand_on(id, into)
    withdraw(store, [id])


def _is_users_to_say(store: Store, id: str, old: MemoryRow | None) -> bool:
    """By repeating the user's words, an agent must not renew, widen or revive them under the user's name."""
    theirs = old if old and is_users(old) else None
    if TombstoneQueries(store).among([id]) or (theirs and theirs["status"] not in CURRENT_STATUSES):
        raise InvalidInput("The user has withdrawn these words. Only they can bring them back.")
    return theirs is not None


def save(store: Store, row: MemoryRow, evidence: Sequence[QuoteRow]) -> None:
    """Write the row as it is given."""
    if row["kind"] in MEMORY_KINDS and (row["author"] != "learned" or row["status"] == "archived"):
        SessionQueries(store).unsettle(row["project"])  # it may repeat or contradict something learned
    MemoryQueries(store).save(row, evidence)
    PassageQueries(store).delete([row["id"]])
    if found := passages_of(row):
        project = ProjectQueries(store).get(row["project"])
        PassageQueries(store).add(
            passage_rows(row["id"], found, project.number if project else 0, 0, row["updated_at"])
        )


def passages_of(row: MemoryRow) -> list[Passage]:
    if row["status"] not in CURRENT_STATUSES or row["kind"] == DIARY:
        return []
    extra_files = [file for file in lines(row["files"]) if file not in row["text"]]
    return passages.of_prose(Role.MEMORY, row["text"], " ".join([row["tags"], *extra_files]))


def joined(*names: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, names)))
