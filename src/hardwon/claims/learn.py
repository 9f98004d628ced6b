"""The learner: puts forward the plain statements in a session's prompts, and the notes in its agent's replies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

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
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.learning_run import LearningRun
from hardwon.store import Store
from hardwon.text.plain import one_line

_UNSETTLED = "claims to settle"


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    store = run.store
    # A prompt may have turned out to be a scheduler's, or another agent's.
    requests = {event["id"] for event in events if event["kind"] == "request"}
    untyped = [quote for quote in ClaimQueries(store).evidence_in_session(session["id"]) if quote["event"] in requests]
    take_back(store, untyped)
    if ended or untyped or not session["learned"]:
        run.flags.add(_UNSETTLED)
    for claim in claims_in(store, events) if not session["parent"] else ():
        with suppress(InvalidInput):
            consider(store, run.project, claim)


def from_project(run: LearningRun) -> None:
    if _UNSETTLED in run.flags:
        settle(run.store, run.project)


def claims_in(store: Store, events: Sequence[EventRow]) -> Iterator[Claim]:
    commands, prompts = {event["id"]: event["text"] for event in events if event["action"] == "shell"}, []
    for event in (event for event in events if not event["subagent"]):
        if event["kind"] == "prompt":
            prompts.append(event)
            for kind, text, quote in statements.in_prompt(event["text"], commands.get(event["rejects"], "")):
                yield Claim(kind, text, (Quote(event, quote),), "typed", statements.is_for_every_project(text))
        elif event["kind"] == "reply":
            for note in notes.in_reply(event["text"]):
                with suppress(InvalidInput):
                    yield claim_of(store, note, prompts[::-1])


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
