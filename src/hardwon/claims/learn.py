"""The learner: puts forward the plain statements in a session's prompts, and the notes in its agent's replies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hardwon.capture.event_queries import EventQueries, position
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.sanitise import safe_text
from hardwon.claims import notes, statements
from hardwon.claims.checking import is_typed
from hardwon.claims.claim import Claim, Quote
from hardwon.claims.considering import consider
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.quotes import found_in
from hardwon.claims.settling import settle
from hardwon.claims.unlearning import take_back
from hardwon.core.errors import InvalidInput
from hardwon.core.model import digest
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.store import Store
from hardwon.text.plain import one_line

_UNSETTLED = "claims to settle"
_TAKEN = "note"  # the kind of finding: the Stop hook has considered it


@dataclass
class Tally(LearnerTally):
    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        store = run.store
        # A prompt may have turned out to be a scheduler's, or another agent's.
        requests = {event["id"] for event in events if event["kind"] == "request"}
        quotes = ClaimQueries(store).evidence_in_session(session["id"]) if requests else []
        if untyped := [quote for quote in quotes if quote["event"] in requests]:
            take_back(store, untyped)
            run.changes.add(_UNSETTLED)
        for claim in _claims_in(store, events) if not session["parent"] else ():
            if not _is_taken(store, claim):
                run.changes.add(_UNSETTLED)
                with suppress(InvalidInput):
                    consider(store, run.project, claim, settles=False)


def from_project(run: LearningRun) -> None:
    if run.has_changed(_UNSETTLED):
        settle(run.store, run.project)


def take_note(store: Store, session: SessionRow, note: notes.Note) -> None:
    """At the end of its turn, ahead of the learner. Raises `InvalidInput` if it is refused."""
    claim, memory = claim_of(store, note, EventQueries(store).prompts(session["id"])), ""
    refusal = None
    try:
        memory = consider(store, session["project"], claim).memory["id"]
    except InvalidInput as error:
        refusal = error
    with store.transaction():
        taken = FindingQueries(store).of_session(session["id"], _TAKEN)
        FindingQueries(store).replace(session["id"], _TAKEN, taken | {_key(claim): {"memory": memory}})
    if refusal:
        raise refusal


def _is_taken(store: Store, claim: Claim) -> bool:
    """Unless its memory has been lost since, as in a damaged store."""
    taken = FindingQueries(store).of_session(claim.during["session"], _TAKEN).get(_key(claim)) if claim.during else None
    return bool(taken and (not taken["memory"] or MemoryQueries(store).by_ids([taken["memory"]])))


def _key(claim: Claim) -> str:
    return digest(claim.kind, claim.text, claim.quotes[0].event["id"])


def _claims_in(store: Store, events: Sequence[EventRow]) -> Iterator[Claim]:
    queries = EventQueries(store)
    for event in (event for event in events if not event["subagent"]):
        if event["kind"] == "prompt":
            refused = queries.by_ids([event["rejects"]]).values() if event["rejects"] else ()
            command = "".join(call["text"] for call in refused if call["action"] == "shell")
            for kind, text, quote in statements.in_prompt(event["text"], command):
                yield Claim(kind, text, (Quote(event, quote),), "typed", statements.is_for_every_project(text))
        elif event["kind"] == "reply":
            for note in notes.in_reply(event["text"]):
                with suppress(InvalidInput):
                    yield claim_of(store, note, queries.prompts(event["session"], position(event)))


def claim_of(store: Store, note: notes.Note, prompts: Sequence[EventRow]) -> Claim:
    """`prompts` are those that it may quote, the latest first. Raises `InvalidInput` if it quotes none."""
    quotes = [Quote(prompt, words) for prompt in prompts if (words := found_in(note.quote, prompt["text"]))]
    if not quotes:
        raise InvalidInput(f"The user did not type {one_line(note.quote, 80)!r}. Copy their words exactly.")
    corrected = [MemoryQueries(store).starting_with(id) for id in note.replaces]
    return Claim(
        "rule" if note.kind == "permission" else note.kind,
        one_line(safe_text(note.text)),
        (next(filter(is_typed, quotes), quotes[0]),),
        "noted",
        is_global=note.is_global or statements.is_for_every_project(note.text),
        loosens=note.kind == "permission",
        during=prompts[0],
        replaces=tuple(rows[0]["id"] for rows in corrected if len(rows) == 1),
    )
