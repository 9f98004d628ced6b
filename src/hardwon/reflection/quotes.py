"""Checks a claim's quotes against the events that it cites. What is kept is the event's wording, not the model's."""

import re

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.claims.grammar import typed
from hardwon.core.errors import InvalidInput
from hardwon.reflection.batches import ProposedClaim
from hardwon.reflection.digest import ARROW, LABEL
from hardwon.store import Store
from hardwon.text.plain import one_line
from hardwon.text.prompts import topic_terms

Quoted = tuple[EventRow, str]

_USERS_KINDS = ("rule", "preference")
_LONGEST = 2000
_SHORTEST_ID = 6
_SAME = str.maketrans("’‘“”", "''\"\"")


def verified(store: Store, claim: ProposedClaim, project: str, session: SessionRow | None) -> list[Quoted]:
    """Raises `InvalidInput` at the first quote that does not hold."""
    evidence = []
    for id, quote in claim.evidence:
        event = _event(store, id)
        if session and event["session"] != session["id"]:
            raise InvalidInput(f"Event {id} is not part of session {session['native_id']}.")
        if event["project"] != project:
            raise InvalidInput(f"Event {id} belongs to another project. Run this there, or give --project.")
        evidence.append((event, _quoted(store, event, quote)))
    if evidence and claim.kind in _USERS_KINDS:
        said = " ".join(quote for event, quote in evidence if is_typed(event, quote))
        if not said:
            raise InvalidInput(
                f"A {claim.kind} must quote words that the user typed. Tool output, pasted text and an agent's "
                "replies can only support a lesson, a decision or a fact."
            )
        if not topic_terms(said) & topic_terms(claim.text):
            raise InvalidInput(f"The user's quoted words are about something else than this {claim.kind}.")
    return evidence


def is_typed(event: EventRow, quote: str) -> bool:
    return event["kind"] == "prompt" and bool(_found(quote, " ".join(typed.sentences(event["text"]))))


def _event(store: Store, id: str) -> EventRow:
    found = EventQueries(store).starting_with(id) if len(id) >= _SHORTEST_ID and id.isascii() and id.isalnum() else []
    if len(found) != 1:
        raise InvalidInput(f"There is no event {one_line(id, 40)!r}. Copy the id from the start of its line.")
    return found[0]


def _quoted(store: Store, event: EventRow, quote: str) -> str:
    if len(quote) > _LONGEST:
        raise InvalidInput(f"The quote from {event['id']} is over {_LONGEST:,} characters. Give the part that matters.")
    call = EventQueries(store).call(event)
    texts = (event["text"], call.output, call.patch) if call else (event["text"],)
    bare = LABEL.sub("", quote)
    if whole := _found(quote, *texts) or _found(bare, *texts):
        return whole
    # The digest's own line for a failure: the command, and an error that may join lines from far apart.
    command, _, error = bare.rpartition(ARROW)
    if call and (not command or _found(command, event["text"])) and _found(error, event["error"], *texts):
        return _found(error, *texts) or one_line(event["text"][:_LONGEST])
    raise InvalidInput(f"Event {event['id']} does not say {one_line(quote, 80)!r}. Copy one stretch of it exactly.")


def _found(quote: str, *texts: str) -> str:
    """Spacing, letter case, the style of quotation marks and Markdown's emphasis may differ. Words may not."""
    pieces = re.findall(r"[^\s*`]+", quote.strip().strip("…").removeprefix("...").rstrip(". ").translate(_SAME))
    pattern = re.compile(r"[\s*`]*+".join(map(re.escape, pieces)), re.IGNORECASE)
    for text in texts if pieces else ():
        if found := pattern.search(text.translate(_SAME)):
            return one_line(text[found.start() : found.end()])
    return ""
