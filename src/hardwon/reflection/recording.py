"""Stores a model's claims, each by itself: a bad one is reported, and the rest go in."""

from collections.abc import Callable, Sequence

from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.sanitise import safe_text
from hardwon.claims.grammar.quality import flaw
from hardwon.claims.making import wording
from hardwon.claims.proposals import consider
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.reflection import batches, quotes
from hardwon.reflection.batches import BatchEntry, ProposedClaim
from hardwon.reflection.records import Batch, Rejected, Stored
from hardwon.runtime.ids import resolve
from hardwon.runtime.learning_run import LearningRun
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import one_line


def from_agent(run: LearningRun, entries: Sequence[BatchEntry]) -> Batch:
    def write(claim: ProposedClaim) -> tuple[str, str]:
        session = session_named(run.store, claim.session) if claim.session else None
        return _proposed(run, claim, session) if claim.evidence else _noted(run, claim, session)

    return _each(run, entries, write)


def from_llm(run: LearningRun, entries: Sequence[BatchEntry], session: SessionRow) -> Batch:
    """It has seen one session, so it can cite no other, and must cite that one."""
    return _each(run, entries, lambda claim: _proposed(run, claim, session))


def session_named(store: Store, name: str) -> SessionRow:
    try:
        kind, row = resolve(store, name)
        if kind == "session":
            session: SessionRow = row
            return session
    except NotFound:
        pass
    raise NotFound(f"There is no session {one_line(name, 80)!r}. `hardwon onboard sample` lists unread ones.")


def _each(run: LearningRun, entries: Sequence[BatchEntry], write: Callable[[ProposedClaim], tuple[str, str]]) -> Batch:
    store, stored, rejected, ignored = run.store, [], [], set[str]()
    seen = {row["id"] for row in _current(run)}
    for position, entry in enumerate(entries, 1):
        try:
            ignored.update((claim := batches.claim(entry)).ignored)
            id, reason = write(claim)
        except (InvalidInput, NotFound) as error:
            rejected.append(Rejected(position, entry.line, safe_text(str(error))))
            continue
        stored.append(
            Stored(position, id not in seen, reason, MemoryQueries(store).described([_labelled(run, id, claim)])[0])
        )
        seen.add(id)
    return Batch(tuple(stored), tuple(rejected), tuple(sorted(ignored)))


def _proposed(run: LearningRun, claim: ProposedClaim, session: SessionRow | None) -> tuple[str, str]:
    evidence = quotes.verified(run.store, claim, run.project, session)
    outcome = consider(run, claim.kind, claim.text, [(event["id"], quote) for event, quote in evidence])
    if outcome.verdict == "refused" or not outcome.memory:
        raise InvalidInput(f"Refused, because {outcome.reason}.")
    return outcome.memory, outcome.reason


def _noted(run: LearningRun, claim: ProposedClaim, session: SessionRow | None) -> tuple[str, str]:
    """A candidate that nothing promotes, so that leaving the evidence out gains nothing."""
    if problem := flaw(claim.text):
        raise InvalidInput(f"Refused, because {problem}.")
    store, words = run.store, wording(run.project, claim.text)
    with store.transaction():
        rows = MemoryQueries(store).listed(run.project, MEMORY_STATUSES, MEMORY_KINDS)
        same = [row for row in rows if wording(run.project, row["text"]) == words]
        if current := next((row for row in same if row["status"] in CURRENT_STATUSES), None):
            return current["id"], "it was known already"
        if same or TombstoneQueries(store).among([words]):
            raise InvalidInput("Refused, because these words were withdrawn. Only the user can bring them back.")
        said: QuoteRow = {
            "event": "",
            "session": session["native_id"] if session else "",
            "at": run.now,
            "quote": claim.text,
        }
        row = writing.write(
            store,
            project=run.project,
            kind=claim.kind,
            text=claim.text,
            author="agent",
            evidence=[said],
            now=run.now,
            status="candidate",
            quality=0.5,
        )
    return row["id"], "it quotes no event, so only `hardwon review` can put it in force"


def _labelled(run: LearningRun, id: str, claim: ProposedClaim) -> MemoryRow:
    """With the claim's tags and files, unless it is the user's word, which a model may not widen."""
    store, project = run.store, ProjectQueries(run.store).get(run.project)
    root = project.root if project else ""
    with store.transaction():
        row = MemoryQueries(store).by_ids([id])[id]
        if row["author"] == "agent" and (claim.tags or claim.files):
            tags = [safe_text(tag).lower() for tag in claim.tags]
            files = [places.relative(safe_text(file), root, root) for file in claim.files]
            row["tags"] = "\n".join(dict.fromkeys([*lines(row["tags"]), *filter(None, tags)]))
            row["files"] = "\n".join(dict.fromkeys([*lines(row["files"]), *filter(None, files)]))
            writing.save(store, row, ())
    return row


def _current(run: LearningRun) -> list[MemoryRow]:
    return MemoryQueries(run.store).listed(run.project, CURRENT_STATUSES, MEMORY_KINDS)
