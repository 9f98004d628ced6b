"""Writes the diary: an entry for each session, and a further one each time that it is taken up again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import DIARY, Json
from hardwon.journal import account, progress
from hardwon.journal.account import Account, AccountLine
from hardwon.journal.errors import STRUGGLE
from hardwon.journal.progress import Progress
from hardwon.memories.derived import DrawnMemory, settle
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import id_in
from hardwon.runtime.learning_run import LearnerTally, LearningRun

_BREAK = 8 * 3600  # a log does not say where a session was resumed, but a night's silence does

_Stretch = tuple[float, list[tuple[str, str, Sequence[str]]]]  # its last event's time, and its lines


@dataclass
class Tally(LearnerTally):
    """A stretch begins with the first request after a long silence, or after the end of a finished entry."""

    finished: list[_Stretch] = field(default_factory=list)
    current: Account = field(default_factory=Account)
    began: float | None = None  # when the current stretch was first asked something
    last_at: float | None = None
    whole: Progress = field(default_factory=Progress)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        if session["parent"]:  # a subagent's work belongs to the session that started it
            return
        entries = FindingQueries(run.store).of_session(session["id"], DIARY).values()
        closings = [entry["closed_at"] for entry in entries if entry["closed_at"]]
        for event in events:
            if event["kind"] in ("prompt", "request") and not event["subagent"]:
                if self.began is None or self.last_at is None:
                    self.began = event["at"]
                elif event["at"] - self.last_at > _BREAK or any(self.began <= at < event["at"] for at in closings):
                    self.finished.append((self.last_at, [*self.current.lines()]))
                    self.current, self.began = Account(), event["at"]
            self.current.add(session, event)
            self.whole.add(event)
            self.last_at = event["at"]

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        if session["parent"]:
            return
        store = run.store
        before = FindingQueries(store).of_session(session["id"], DIARY)
        stretches = [(at, [AccountLine(*line) for line in told]) for at, told in self.finished]
        stretches += [(self.last_at, self.current.lines())] if self.last_at is not None else []
        said_goodbye = ended and session["ended_at"] >= session["live_at"]  # falling silent over lunch is not that
        quoted = EventQueries(store).by_ids([id for _, told in stretches for line in told for id in line.events])
        claims, entries = [], dict[str, Json]()
        for number, (last_at, told) in enumerate(stretches):
            key = f"{session['id']} {number}"
            closed = said_goodbye or number < len(self.finished)
            id = id_in(store, run.project, DIARY, key)
            entries[id] = {"closed_at": before.get(id, {}).get("closed_at") or (last_at if closed else 0)}
            if told:
                quotes = {id: quoted[id]["text"] if id in quoted else "" for line in told for id in line.events}
                labels = {line.label for line in told}
                quality = 0.4 + 0.2 * len(labels & {account.EDITED, account.MILESTONE, account.OUTCOME})
                text, parts = "\n".join(line.text for line in told), account.as_parts(told)
                claims.append(DrawnMemory(key, text, list(quotes.items()), round(quality, 2), parts=parts))
        settle(run, DIARY, claims, MemoryQueries(store).by_ids([*before, *entries]).values())
        run.keep(session, DIARY, entries)
        run.keep(session, STRUGGLE, {id: {} for id in self.whole.errors.won})
        run.keep(session, progress.KIND, {progress.KIND: self.whole.finding()})
