"""Carries out a model's changes to the playbook, each by itself: a bad one is reported, and the rest go in."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.sanitise import safe_text
from hardwon.claims import checking, considering, explaining
from hardwon.claims.claim import Claim, Quote, Source
from hardwon.claims.forgotten import is_forgotten
from hardwon.claims.neighbours import compare
from hardwon.claims.quotes import found_in
from hardwon.claims.relations import Relation
from hardwon.claims.settling import is_ours, restate
from hardwon.claims.stance import content_of
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, MEMORY_STATUSES, SessionRef
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.memories.standing_queries import StandingQueries
from hardwon.reflection import batches
from hardwon.reflection.batches import BatchEntry, Change
from hardwon.reflection.digest import ARROW
from hardwon.reflection.guide import MOST_LINES
from hardwon.reflection.records import Batch, Rejected, Stored
from hardwon.runtime.ids import resolve
from hardwon.store import Store
from hardwon.text.plain import one_line

_SHORTEST_ID = 6
_LABEL = re.compile(
    r"^(?:\[\w+\] )?(?:user(?:, rejecting a call)?|task|agent|command|edit|worked|(?:failed|rejected)(?: \S+)?): "
)


def from_agent(store: Store, project: str, entries: Sequence[BatchEntry], now: float) -> Batch:
    def carry_out(change: Change) -> MemoryRow:
        session = session_named(store, change.session) if change.session else None
        if not change.evidence and change.do == "add":
            return _unfounded(store, project, change, session, now)
        quotes = [_quote(store, _event(store, id, project, session), words) for id, words in change.evidence]
        return _changed(store, project, change, quotes, "noted")

    return _each(store, project, entries, carry_out)


def from_llm(store: Store, project: str, entries: Sequence[BatchEntry], sent: Mapping[str, EventRow]) -> Batch:
    """`sent` has the events that it was shown, by their numbers. It can quote no other."""

    def carry_out(change: Change) -> MemoryRow:
        quotes, fault = [], None
        for number, words in change.evidence:
            # Small models miscount, and one slip of the pen must not cost a line that other quotes bear out.
            bare = _LABEL.sub("", words)
            others = (event for event in sent.values() if found_in(bare, event["text"], event["error"]))
            cited = sent.get(number)
            event = cited if cited and _words_in(store, cited, words) else next(others, None)
            if event:
                quotes.append(_quote(store, event, words))
            else:
                fault = InvalidInput(f"Nothing that was read says {one_line(words, 80)!r}.")
        if fault and not quotes:
            raise fault
        return _changed(store, project, change, quotes, "read")

    return _each(store, project, entries, carry_out)


def session_named(store: Store, name: str) -> SessionRow:
    with suppress(NotFound):
        kind, row = resolve(store, name)
        if kind == "session":
            return cast(SessionRow, row)
    raise NotFound(f"There is no session {one_line(name, 80)!r}. `hardwon onboard sample` lists unread ones.")


def _each(store: Store, project: str, entries: Sequence[BatchEntry], carry_out: Callable[[Change], MemoryRow]) -> Batch:
    done, rejected, ignored = [], [], set[str]()
    seen = {row["id"] for row in MemoryQueries(store).listed(project, MEMORY_STATUSES, MEMORY_KINDS)}
    for position, entry in enumerate(entries, 1):
        try:
            ignored.update((change := batches.change(entry)).ignored)
            for one in [replace(change, ids=(id,)) for id in change.ids] if change.do == "retire" else [change]:
                id = carry_out(one)["id"]
                done.append((position, id not in seen, id))
                seen.add(id)
        except (InvalidInput, NotFound) as error:
            rejected.append(Rejected(position, entry.line, safe_text(str(error))))
    _keep_short(store, project, [id for _, _, id in done])
    rows = MemoryQueries(store).by_ids([id for _, _, id in done])
    stored = tuple(
        Stored(position, is_new, explaining.reason_of(store, rows[id]), MemoryQueries(store).described([rows[id]])[0])
        for position, is_new, id in done
        if id in rows
    )
    return Batch(stored, tuple(rejected), tuple(sorted(ignored)))


def _changed(store: Store, project: str, change: Change, quotes: Sequence[Quote], source: Source) -> MemoryRow:
    named = (MemoryQueries(store).starting_with(id) for id in change.ids if len(id) >= _SHORTEST_ID and id.isalnum())
    olds = [rows[0] for rows in named if len(rows) == 1 and rows[0]["project"] in (project, "")]
    if change.do == "retire":
        return considering.retire(store, project, olds[0]["id"] if olds else change.ids[0], quotes)
    if change.do == "merge" and not olds:
        raise InvalidInput(f"The playbook has no line {one_line(change.ids[0], 20)}.")
    kind = (change.text and change.kind) or (olds[0]["kind"] if olds else "fact")
    ids = tuple(row["id"] for row in olds if change.do != "merge" or _carries_on(change.text or row["text"], row))
    if change.do == "merge" and not (ids or quotes):
        raise InvalidInput("The merged text does not say what those lines do.")
    if change.do == "merge" and not quotes:  # lines that repeat each other bring their own
        said = [one for id in ids for one in StandingQueries(store).evidence(id)]
        events = EventQueries(store).by_ids([one["event"] for one in said])
        quotes = [Quote(events[one["event"]], one["quote"]) for one in said if one["event"] in events]
    claim = Claim(
        kind,
        one_line(change.text) or olds[0]["text"],
        tuple(quotes),
        source,
        tags=change.tags,
        files=_files(store, project, change),
        loosens=change.loosens,
        replaces=ids if change.do == "replace" else (),
        merges=ids if change.do == "merge" else (),
    )
    return considering.consider(store, project, claim).memory


def _carries_on(text: str, old: MemoryRow) -> bool:
    """A merge overwrites a line, so a wrong id must not cost one that is about something else, or says the opposite."""
    is_opposite = compare({"kind": old["kind"], "text": text}, old) is Relation.CONTRARY
    return text == old["text"] or (bool(content_of(text) & content_of(old["text"])) and not is_opposite)


def _keep_short(store: Store, project: str, just_given: Sequence[str]) -> None:
    """What was said most often stays in force, then what the model put first, then the latest."""
    with store.transaction():
        rows = [
            row
            for row in StandingQueries(store).memories(project)
            if is_ours(row) and (row["status"], row["source"]) == ("active", "read") and not row["is_confirmed"]
        ]
        order = {id: position for position, id in reversed(list(enumerate(just_given)))}
        rows.sort(key=lambda row: (-row["quality"], order.get(row["id"], len(order)), -row["updated_at"]))
        for row in rows[MOST_LINES:]:
            restate(
                store,
                row,
                "candidate",
                reason=f"the playbook has {MOST_LINES} lines that were said more often or later",
            )


def _event(store: Store, id: str, project: str, session: SessionRow | None) -> EventRow:
    found = EventQueries(store).starting_with(id) if len(id) >= _SHORTEST_ID and id.isascii() and id.isalnum() else []
    if len(found) != 1:
        raise InvalidInput(f"There is no event {one_line(id, 40)!r}. Copy the id from the start of its line.")
    if session and found[0]["session"] != session["id"]:
        raise InvalidInput(f"Event {id} is not part of session {session['native_id']}.")
    if found[0]["project"] != project:
        raise InvalidInput(f"Event {id} belongs to another project. Run this there, or give --project.")
    return found[0]


def _quote(store: Store, event: EventRow, words: str) -> Quote:
    if not (found := _words_in(store, event, words)):
        raise InvalidInput(f"Event {event['id']} does not say {one_line(words, 80)!r}. Copy one stretch of it exactly.")
    return Quote(event, found)


def _words_in(store: Store, event: EventRow, words: str) -> str:
    call = EventQueries(store).call(event)
    texts = (event["text"], event["error"], call.output, call.patch) if call else (event["text"],)
    bare = _LABEL.sub("", words)
    # The line for a failure joins the command and its error.
    command, _, error = bare.rpartition(ARROW)
    joined = call and command and found_in(command, event["text"]) and found_in(error, *texts)
    return found_in(words, *texts) or found_in(bare, *texts) or joined or ""


def _unfounded(store: Store, project: str, change: Change, session: SessionRow | None, now: float) -> MemoryRow:
    """A candidate that nothing promotes, so that leaving the evidence out gains nothing."""
    checking.require_sound(change.text)
    with store.transaction():
        rows = MemoryQueries(store).listed(project, MEMORY_STATUSES, MEMORY_KINDS)
        same = [row for row in rows if row["text"].casefold().split() == change.text.casefold().split()]
        if current := next((row for row in same if row["status"] in CURRENT_STATUSES), None):
            return current
        if same or is_forgotten(store, project, Claim(change.kind, change.text, (), "noted")):
            raise InvalidInput("These words were withdrawn. Only the user can bring them back.")
        agent = Actor("agent", SessionRef("", session["native_id"] if session else ""))
        files = _files(store, project, change)
        return writing.write_as(
            store, agent, project, change.kind, change.text, now, change.tags, files, "candidate", quality=0.5
        )


def _files(store: Store, project: str, change: Change) -> tuple[str, ...]:
    root = found.root if (found := ProjectQueries(store).get(project)) else ""
    return tuple(places.relative(file, root, root) for file in change.files)
