"""Removes a selection from the store, with all that quotes it, and leaves the tombstones that keep it out."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from hardwon.capture import reindex
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.log_queries import LogQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.session_queries import SessionQueries, blank_session
from hardwon.capture.tally_queries import TallyQueries
from hardwon.checkpoints.queries import CheckpointQueries
from hardwon.claims import forgotten
from hardwon.claims.settling import settle
from hardwon.commits.queries import CommitQueries
from hardwon.core.model import LEARNED_KINDS
from hardwon.forgetting import removing, traces, work
from hardwon.forgetting.selection import Selection
from hardwon.forgetting.traces import Cell, TraceQueries, cells_of
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.notes import sync
from hardwon.notes.queries import NoteQueries
from hardwon.outputs import storing
from hardwon.outputs.queries import OutputQueries
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks.queries import TaskQueries, ThreadQueries
from hardwon.tasks.work import forget_work
from hardwon.tidying.queries import TidyingQueries
from hardwon.told.logging import QUERY_KEPT
from hardwon.told.queries import RecallQueries


class Eraser:
    def __init__(self, store: Store, now: float) -> None:
        self._store, self._now = store, now
        self._unsettled: set[str] = set()  # projects
        self.counts: Counter[str] = Counter()
        self.sessions: dict[str, SessionRow] = {}  # those that lost something
        self.projects: list[str] = []  # the roots of those that went

    def erase(self, selection: Selection, *, as_elsewhere: bool = False) -> None:
        """`as_elsewhere` repeats what another store did, whose tombstones already say all that went."""
        store, ids = self._store, selection.ids
        with store.transaction():
            recalls, before = TraceQueries(store).recall_ids(), self._memories()
            self._wipe([cell for cell in selection.cells if cell.table == "sightings"])  # or the ledger takes them in
            named = [] if as_elsewhere else sorted(ids["memory"])
            for row in MemoryQueries(store).with_earlier_wordings(named):
                ids["memory"].add(row["id"])
                forgotten.mark(store, row, self._now)
            self._events(list(EventQueries(store).by_ids(sorted(ids["event"])).values()))
            self._sessions(list(filter(None, map(SessionQueries(store).get, sorted(ids["session"])))))
            self._items(selection)
            self._wipe(selection.cells)
            self._strays()
            LogQueries(store).drop_places()
            TallyQueries(store).drop()
            for project in sorted(self._unsettled):  # what rested on it must not wait for the next learning run
                settle(store, project)
            for one in filter(None, map(ProjectQueries(store).get, ids["project"])):
                if TraceQueries(store).drop_project(one.id):
                    TombstoneQueries(store).add([one.id], self._now)
                    self.projects.append(one.root)
                    self.counts["project"] += 1
            TombstoneQueries(store).add(sorted(recalls - TraceQueries(store).recall_ids()), self._now)
            self._entomb_versions(before)

    def _events(self, events: Sequence[EventRow]) -> None:
        store, by_session = self._store, defaultdict[str, list[EventRow]](list)
        for event in events:
            by_session[event["session"]].append(event)
        for key, own in by_session.items():
            work.before_event(store, own[0])
            session = self.sessions[key] = SessionQueries(store).get(key) or blank_session(key)
            texts = "\n".join(" ".join(f"{event['text']} {event['files']}".split()) for event in own)
            for entry in TraceQueries(store).of_sessions("gate_log", [session["native_id"]]):
                if _is_from(entry["subject"], texts):
                    self._wipe(cells_of("gate_log", entry))
            if _is_from(session["title"], texts):
                self._wipe([traces.cell("sessions", session, "title")])
            for query in {event[name][:QUERY_KEPT] for event in own for name in ("text", "error") if event[name]}:
                RecallQueries(store).delete_asked_in(session["native_id"], query)
        self._remove(events)

    def _sessions(self, sessions: Sequence[SessionRow]) -> None:
        store, names = self._store, [session["native_id"] for session in sessions]
        for session in sessions:
            TombstoneQueries(store).add([session["id"], *TaskQueries(store).todos_of(session["id"])], self._now)
        self._remove([event for session in sessions for event in EventQueries(store).of_session(session["id"])])
        said = TraceQueries(store).of_sessions("evidence", names)  # by an agent, through `remember`
        self._wipe([traces.cell("evidence", row, "quote") for row in said])
        self._forget_memories(TraceQueries(store).unfounded([row["memory"] for row in said]))
        for table in ("gate_log", "feedback"):  # what people ruled still counts, without its words
            self._wipe([cell for row in TraceQueries(store).of_sessions(table, names) for cell in cells_of(table, row)])
        for session in sessions:
            RecallQueries(store).delete_asked_in(session["native_id"])
            self.counts["task"] += work.work_of(store, session)
            SessionQueries(store).delete(session["id"])
            self.sessions[session["id"]] = session
        for project in {session["project"] for session in sessions}:  # to draw its fixes again from the others
            SessionQueries(store).offer_again(project, 1)
        self.counts["session"] += len(sessions)

    def _remove(self, events: Sequence[EventRow]) -> None:
        store = self._store
        if not events:
            return
        self.counts["event"] += len(events)
        self.counts["output"] += len(OutputQueries(store).of_events([event["id"] for event in events]))
        removing.forget(store, self._now, events=events)
        for project in {event["project"] for event in events}:
            earliest = min(event["at"] for event in events if event["project"] == project)
            TraceQueries(store).drop_summaries(project, earliest)
            self._unsettled.add(project)

    def _items(self, selection: Selection) -> None:
        """After the events: a fix or a diary that only quoted them has gone by now, and may be drawn again."""
        store, ids, now = self._store, selection.ids, self._now
        self._forget_memories(sorted(ids["memory"]))
        for id in sorted(ids["note"]):
            for row in NoteQueries(store).by_ids([id]).values():
                self.counts["note"] += sync.forget(store, row, now)
        if sections := sorted(ids["section"]):  # unlike a note, a section leaves its copies in other projects
            TombstoneQueries(store).add(sections, now)
            RecallQueries(store).delete_quoting(sections)
            NoteQueries(store).delete(sections)
            self.counts["note"] += len(sections)
        self.counts["commit"] += CommitQueries(store).forget(sorted(ids["commit"]), now)
        self.counts["output"] += len(OutputQueries(store).by_ids(sorted(ids["output"])))
        storing.forget(store, sorted(ids["output"]), now)
        for kind, table in (("task", TaskQueries(store)), ("thread", ThreadQueries(store))):
            for one in filter(None, map(table.get, sorted(ids[kind]))):
                self.counts[kind] += forget_work(store, kind, one, now)
        for id in ids["checkpoint"]:
            for checkpoint in CheckpointQueries(store).starting_with(id):
                self.counts["checkpoint"] += 1
                session = SessionQueries(store).get(checkpoint["session"])
                TraceQueries(store).drop_summaries(session["project"] if session else "", checkpoint["at"])
            CheckpointQueries(store).delete(id)
        TombstoneQueries(store).add(sorted(ids["checkpoint"]), now)
        TraceQueries(store).delete_rows("recalls", "id", ids["recall"])

    def _forget_memories(self, ids: Sequence[str]) -> None:
        if rows := MemoryQueries(self._store).by_ids(ids):
            self._unsettled.update(row["project"] for row in rows.values())
            take_back = TidyingQueries(self._store).take_back
            reindex.items(self._store, [kept for id in rows for kept in take_back(id, self._now)])
            removing.forget(self._store, self._now, memories=list(rows))

    def _wipe(self, cells: Sequence[Cell]) -> None:
        store = self._store
        TombstoneQueries(store).add([cell.tombstone for cell in cells], self._now)
        drawn = MemoryQueries(store).by_ids([cell.key[0] for cell in cells if cell.table == "memories"])
        self._redraw({id: row["project"] for id, row in drawn.items()})
        TraceQueries(store).wipe([cell for cell in cells if cell.table != "memories"])

    def _strays(self) -> None:
        """An old export can bring a memory without the event that it quotes."""
        store, quoting = self._store, TraceQueries(self._store).quoting_the_forgotten()
        drawn = [row for row in quoting if row["author"] == "learned" and row["kind"] in LEARNED_KINDS]
        self._redraw({row["memory"]: row["project"] for row in drawn})
        self._forget_memories(MemoryQueries(store).drop_evidence([row["event"] for row in quoting]))

    def _redraw(self, projects: Mapping[str, str]) -> None:
        """`projects` gives that of each memory."""
        writing.withdraw(self._store, list(projects))
        for project in set(projects.values()):
            SessionQueries(self._store).offer_again(project)

    def _memories(self) -> dict[str, Cell]:
        return {row["id"]: traces.cell("memories", row, "text") for row in TraceQueries(self._store).rows("memories")}

    def _entomb_versions(self, before: dict[str, Cell]) -> None:
        """A learned memory that may be drawn again keeps its id, so only these words of it get a tombstone."""
        store, after = self._store, self._memories()
        changed = {id: cell for id, cell in before.items() if after.get(id) != cell}
        for_good = TombstoneQueries(store).among(list(changed))
        TombstoneQueries(store).add([cell.tombstone for id, cell in changed.items() if id not in for_good], self._now)
        self.counts["memory"] += len(before.keys() - after.keys())


def _is_from(excerpt: str, text: str) -> bool:
    return bool(start := " ".join(excerpt.split()).rstrip("….")) and start in text
