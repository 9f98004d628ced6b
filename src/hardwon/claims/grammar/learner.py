"""The learner: records the claims in each new prompt, then lets the project's claims settle into memories."""

from collections.abc import Iterator, Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.claims.grammar import classifier, reading
from hardwon.claims.making import Meanings, claim
from hardwon.claims.queries import BareClaimRow, ClaimQueries, PromptReadRow
from hardwon.claims.settling import settle
from hardwon.core.model import digest
from hardwon.runtime.learning_run import LearningRun

_UNSETTLED = "claims to settle"


def from_session(study: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    fresh = list(unread(study, session, events))
    # Most growth of a live session holds no statement. Its calls are weighed when it ends.
    if ended or not session["learned"] or any(claims for _, _, claims in fresh):
        study.flags.add(_UNSETTLED)
    if fresh:
        with study.store.transaction():
            present = EventQueries(study.store).by_ids(
                [event["id"] for event, _, _ in fresh]
            )  # some may be forgotten by now
            for event, mark, claims in fresh:
                if event["id"] in present:
                    ClaimQueries(study.store).replace(mark, claims)


def from_project(study: LearningRun) -> None:
    if _UNSETTLED in study.flags:
        settle(study.store, study.project)


def unread(
    study: LearningRun, session: SessionRow, events: Sequence[EventRow]
) -> Iterator[tuple[EventRow, PromptReadRow, list[BareClaimRow]]]:
    """Each prompt that is new, or can now be read better: with the mark of this reading, and its claims."""
    marks, meanings = ClaimQueries(study.store).marks(session["id"]), Meanings(study)
    embed = meanings.of if classifier.takes_vectors_of(meanings.model) else lambda text: None
    commands = {event["id"]: event["text"] for event in events if event["action"] == "shell"}
    reply = ""
    for event in events:
        if event["subagent"] or session["parent"]:
            continue
        if event["kind"] == "reply":
            reply = event["text"]
        elif event["kind"] == "prompt":
            # A hook reports a prompt at once, and the turn before it may come later, from the log.
            refused = commands.get(event["rejects"], "")
            context, old = digest(reading.VERSION, event["project"], reply, refused), marks.get(event["id"])
            if not old or old["context"] != context or meanings.model not in ("", old["model"]):
                claims = [
                    claim(event, position, found, "habit" if found.is_habit else "typed", meanings)
                    for position, found in enumerate(reading.read(event["text"], reply, refused, embed))
                ]
                yield event, {"event": event["id"], "context": context, "model": meanings.model}, claims
            reply = ""
