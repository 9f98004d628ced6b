"""Writes the diary: an entry for each session, and a further one each time that it is taken up again."""

from collections.abc import Collection, Sequence

from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import DIARY, Json
from hardwon.journal import account, progress
from hardwon.memories.derived import DrawnMemory, settle
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import id_in
from hardwon.runtime.learning_run import LearningRun

_BREAK = 8 * 3600  # a log does not say where a session was resumed, but a night's silence does


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    if session["parent"]:  # a subagent's work belongs to the session that started it
        return
    store = run.store
    before = FindingQueries(store).of_session(session["id"], DIARY)
    closings = {entry["closed_at"] for entry in before.values() if entry["closed_at"]}
    stretches = _stretches(events, closings)
    said_goodbye = ended and session["ended_at"] >= session["live_at"]  # falling silent over lunch is not that
    claims, entries = [], dict[str, Json]()
    for number, stretch in enumerate(stretches):
        key = f"{session['id']} {number}"
        closed = said_goodbye or stretch is not stretches[-1]
        id = id_in(store, run.project, DIARY, key)
        entries[id] = {"closed_at": before.get(id, {}).get("closed_at") or (stretch[-1]["at"] if closed else 0)}
        if told := account.of(session, stretch):
            quotes = {event["id"]: event["text"] for line in told for event in line.events}
            labels = {line.label for line in told}
            quality = 0.4 + 0.2 * len(labels & {account.EDITED, account.MILESTONE, account.OUTCOME})
            text, parts = "\n".join(line.text for line in told), account.as_parts(told)
            claims.append(DrawnMemory(key, text, list(quotes.items()), round(quality, 2), parts=parts))
    settle(run, DIARY, claims, MemoryQueries(store).by_ids([*before, *entries]).values())
    FindingQueries(store).replace(session["id"], DIARY, entries)
    FindingQueries(store).replace(session["id"], progress.KIND, {progress.KIND: progress.of(events)})


def _stretches(events: Sequence[EventRow], closings: Collection[float]) -> list[list[EventRow]]:
    """A new one begins with the first request after a long silence, or after the end of a finished entry."""
    stretches: list[list[EventRow]] = []
    began: float | None = None  # when the current stretch was first asked something
    for event in events:
        asks = event["kind"] in ("prompt", "request") and not event["subagent"]
        resumed = (
            asks
            and began is not None
            and (event["at"] - stretches[-1][-1]["at"] > _BREAK or any(began <= at < event["at"] for at in closings))
        )
        if resumed or not stretches:
            stretches.append([])
        if asks and (resumed or began is None):
            began = event["at"]
        stretches[-1].append(event)
    return stretches
