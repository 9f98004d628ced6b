"""The way in for a statement that an agent or a language model proposes. It meets the same checks as a typed one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import safe_text
from hardwon.claims.forgotten import unforgotten
from hardwon.claims.grammar.quality import flaw
from hardwon.claims.grammar.reading import Statement
from hardwon.claims.grammar.strengths import Strength
from hardwon.claims.making import Meanings, claim
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.settling import settle
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.runtime.learning_run import LearningRun
from hardwon.store import Store
from hardwon.text.plain import one_line, trimmed

_SCORE = 0.7  # three sessions of this just pass the threshold, if nothing speaks against
_MIN_QUOTE = 8


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Literal["refused", "duplicate", "candidate", "active", "superseded"]
    reason: str
    memory: str | None = None


def consider(run: LearningRun, kind: str, text: str, evidence: Sequence[tuple[str, str]]) -> Outcome:
    """`evidence` is (event id, quote): each quote must be in its event, and each event in the run's project.

    A proposal is never in force at once, and never supersedes what a person said. The caller refreshes the snapshot.
    """
    store, text = run.store, one_line(trimmed(safe_text(text)))
    events = EventQueries(store).by_ids([id for id, _ in evidence])
    if kind not in MEMORY_KINDS:
        return Outcome("refused", f"there is no kind {kind!r}")
    if problem := flaw(text) or _unfounded(run, evidence, events):
        return Outcome("refused", problem)
    meanings = Meanings(run)
    claims = [
        claim(events[id], 0, Statement(kind, text, quote, _SCORE, Strength.LIKELY), "proposed", meanings)
        for id, quote in evidence
    ]
    with store.transaction():
        if unforgotten(store, run.project, claims) != claims:
            return Outcome("refused", "the user had it forgotten")
        ClaimQueries(store).add(claims)
        found = settle(store, run.project)
    ours = {one["id"] for one in claims}
    finding = next((one for one in reversed(found) if any(said["id"] in ours for said in one.thread.claims)), None)
    if not finding:
        return Outcome("refused", "it holds only for the moment")
    if finding.home and finding.status not in CURRENT_STATUSES:
        return Outcome("refused", "the user has rejected or replaced it", finding.id)
    if finding.home or finding.thread.is_plain:
        return Outcome("duplicate", "the user has already said so", finding.id)
    if finding.status == "superseded":
        return Outcome("superseded", finding.reason, finding.id)
    return Outcome("active" if finding.status == "active" else "candidate", finding.reason, finding.id)


def _unfounded(run: LearningRun, evidence: Sequence[tuple[str, str]], events: dict[str, EventRow]) -> str | None:
    for id, quote in evidence:
        if id not in events or events[id]["project"] != run.project:
            return f"this project has no event {id!r}"
        if len(one_line(quote)) < _MIN_QUOTE:
            return f"the quote from {id} is too short to show anything"
        if one_line(quote).casefold() not in one_line(_words(run.store, events[id])).casefold():
            return f"event {id} does not hold the quote"
    return None if evidence else "it quotes no event"


def _words(store: Store, event: EventRow) -> str:
    call = EventQueries(store).call(event)
    return "\n".join([event["text"], call.patch, call.output]) if call else event["text"]
