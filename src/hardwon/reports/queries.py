"""Long lists, a page at a time, and totals over a span. A `project` of None is every project."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from hardwon.capture.row_types import SessionRow
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, RUNNING_FOR, Json
from hardwon.core.paging import Page, Paging
from hardwon.gates.rows import GateLogRow
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.outputs.compaction_queries import CompactionRow
from hardwon.store.database import Shape
from hardwon.store.queries import Queries, lines, made_here, own, scoped, visible
from hardwon.told.queries import RecallQueries, RecallRow

FOREVER = 1e12
FAILURES = ("failed", "rejected")

# `|| ''` keeps SQLite on `events_by_time`. Going session by session, it would read every event's row.
_EVENTS = """FROM events WHERE at >= :since AND at < :until AND (:everyone OR session || '' IN (
                 SELECT id FROM sessions WHERE (:all OR project = :project) AND (:agent = '' OR agent = :agent)))"""
_RECALLS = f"FROM recalls r WHERE (:all OR project = :project) AND at >= :since AND {own('r')}"
_ANSWERED = "EXISTS (SELECT 1 FROM recall_hits h WHERE h.recall = r.id)"
_OPENED = "EXISTS (SELECT 1 FROM recall_hits h WHERE h.recall = r.id AND h.opened = 1)"
_GATE_LOG = f"FROM gate_log l LEFT JOIN memories m ON m.id = l.gate WHERE (m.id IS NULL OR {visible('m')})"
_RECALLED = """source IN ('prompt', 'file', 'lesson') AND text <> ''
    AND EXISTS (SELECT 1 FROM recall_hits h WHERE h.recall = r.id AND h.rank = 0 AND substr(h.item, 1, 1) <> 'x')"""
_MEMORIES = f"""FROM memories m LEFT JOIN standings s ON s.memory = m.id
    WHERE (:all OR m.project IN (:project, '')) AND m.status IN (:statuses) AND m.kind IN (:kinds) AND {visible("m")}"""
_UNRULED = f"{_MEMORIES} AND m.author <> 'user' AND m.received = ''"
_REVIEW_ORDER = """CASE WHEN s.conflicts <> '' AND s.status = m.status THEN 0 ELSE 1 END,
    CASE m.status WHEN 'active' THEN 0 ELSE 1 END, m.quality DESC,"""
_PROJECT_OF = " UNION ALL ".join(
    [
        *(f"SELECT project FROM {table} WHERE id = :id" for table in ("memories", "tasks", "threads", "outputs")),
        "SELECT project FROM sessions WHERE id = (SELECT session FROM events WHERE id = :id)",
        *(f"SELECT project FROM {table} WHERE id = :id" for table in ("recalls", "gate_log")),
    ]
)


class MemoryFilter(NamedTuple):
    statuses: Sequence[str]
    kinds: Sequence[str]
    author: str
    words: str


class ActivityRow(TypedDict):
    session: str
    at: float
    prompts: int
    calls: int
    failures: int
    agent: str
    project: str


class TellingRow(TypedDict):
    id: str
    at: float


class ShorteningRow(CompactionRow):
    text: str | None  # its command


@dataclass(frozen=True, slots=True)
class Within:
    project: str | None
    since: float = 0
    until: float = FOREVER
    agent: str = ""

    @property
    def parameters(self) -> Json:
        bounds = {"since": self.since, "until": self.until, "agent": self.agent}
        return bounds | scoped(self.project) | {"everyone": self.project is None and not self.agent}


class BrowsingQueries(Queries):
    def memories(self, project: str | None, wanted: MemoryFilter, paging: Paging, *, unruled: bool) -> Page[MemoryRow]:
        """The latest first. For review: conflicts, then what is in force, then the best founded."""
        source = f"{_UNRULED if unruled else _MEMORIES} AND (:author = '' OR m.author = :author)"
        order = f"{_REVIEW_ORDER if unruled else ''} m.updated_at DESC, m.id"
        filters = scoped(project) | wanted._asdict()
        if words := wanted.words.casefold().split():  # SQLite folds only ASCII
            rows = self.db.tuples(f"SELECT m.id, m.text {source} ORDER BY {order}", **filters)
            ids = paging.of([id for id, text in rows if all(word in text.casefold() for word in words)])
        else:
            ids = self._ids("m.id", source, order, paging, filters)
        return ids.looked_up(MemoryQueries(self.db).by_ids)

    def count_unruled(self, project: str | None) -> int:
        select = f"SELECT COUNT(*) {_UNRULED}"
        return int(self.db.value(select, statuses=CURRENT_STATUSES, kinds=MEMORY_KINDS, **scoped(project)))

    def events(self, within: Within, kind: str, paging: Paging) -> Page[str]:
        """Ids, the latest first. `kind` may also be "failure"."""
        wanted = "status IN (:failures)" if kind == "failure" else "(:kind = '' OR kind = :kind)"
        source, filters = f"{_EVENTS} AND {wanted}", within.parameters | {"kind": kind, "failures": FAILURES}
        seqs = self._ids("seq", source, "at DESC, seq DESC", paging, filters)
        ids = self.db.column("SELECT id FROM events WHERE seq IN (:seqs) ORDER BY at DESC, seq DESC", seqs=seqs.items)
        return paging.holding(ids, seqs.total)

    def sessions(self, within: Within, paging: Paging) -> Page[SessionRow]:
        """Those with an event in the span, the latest first."""
        source = """FROM sessions s WHERE (:all OR project = :project) AND (:agent = '' OR agent = :agent)
                        AND EXISTS (SELECT 1 FROM events e WHERE e.session = s.id AND at >= :since AND at < :until)"""
        return self._rows("*", source, "last_at DESC, number DESC", paging, within.parameters, SessionRow)

    def running(self, project: str | None, now: float) -> list[SessionRow]:
        select = """SELECT * FROM sessions WHERE (:all OR project = :project) AND live_at > :since
                    AND live_at > ended_at AND parent = '' ORDER BY live_at DESC"""
        return self.db.rows(select, SessionRow, since=now - RUNNING_FOR, **scoped(project))

    def activity(self, within: Within) -> list[ActivityRow]:
        """Counts for each session, the earliest first."""
        return self.db.rows(
            f"""SELECT counted.*, s.agent, s.project FROM (
                    SELECT session, MIN(at) AS at, COUNT(*) FILTER (WHERE kind = 'prompt') AS prompts,
                           COUNT(*) FILTER (WHERE kind = 'tool') AS calls,
                           COUNT(*) FILTER (WHERE status IN (:failures)) AS failures
                    {_EVENTS} GROUP BY session
                ) counted JOIN sessions s ON s.id = counted.session ORDER BY counted.at, s.id""",
            ActivityRow,
            failures=FAILURES,
            **within.parameters,
        )

    def project_of(self, id: str) -> str | None:
        """Of anything that a list shows. '' for a global memory."""
        found: str | None = self.db.value(f"{_PROJECT_OF} LIMIT 1", id=id)
        return found

    def edited(self, session: str) -> dict[str, str]:
        """The last call that edited each file."""
        select = """SELECT files, id FROM events WHERE session = :id AND action = 'edit' AND status NOT IN (:failures)
                    ORDER BY at, seq"""
        calls = self.db.tuples(select, id=session, failures=FAILURES)
        return {file: id for files, id in calls for file in lines(files)}

    def errors(self, within: Within) -> list[tuple[str, str, float, str]]:
        """(event, session, time, error line), the latest first. A host's own tools only say how they were misused."""
        select = f"""SELECT id, session, at, error {_EVENTS} AND status = 'failed' AND error <> ''
                     AND (action = 'shell' OR substr(tool, 1, 3) = 'mcp')"""
        return self.db.tuples(f"{select} ORDER BY at DESC, seq DESC", **within.parameters)

    def gate_log(self, within: Within, gate: str, actions: Sequence[str], paging: Paging) -> Page[GateLogRow]:
        source = f"""{_GATE_LOG} AND (:all OR l.project IN (:project, ''))
                     AND (:gate = '' OR l.gate = :gate) AND l.at >= :since
                        AND (:any OR l.action IN (:actions))"""
        filters = within.parameters | {"gate": gate, "any": not actions, "actions": actions}
        return self._rows("l.*, m.text", source, "l.at DESC, l.id", paging, filters, GateLogRow)

    def gate_actions(self, gate: str) -> dict[str, int]:
        return dict(self.db.tuples("SELECT action, COUNT(*) FROM gate_log WHERE gate = :id GROUP BY action", id=gate))

    def gated_in(self, session: SessionRow) -> list[GateLogRow]:
        return self.db.rows(
            f"SELECT l.*, m.text {_GATE_LOG} AND l.session = :native_id AND l.agent = :agent", GateLogRow, **session
        )

    def told_in(self, session: SessionRow) -> list[TellingRow]:
        """The `id` and `at` of each recall that put text before this session, or answered its search."""
        return self.db.rows(
            f"""SELECT id, at FROM recalls r WHERE session = :native_id AND agent = :agent
                    AND (text <> '' OR {_ANSWERED}) AND {own("r")}""",
            TellingRow,
            **session,
        )

    def recalls(self, within: Within, source: str, only: str, item: str, paging: Paging) -> Page[RecallRow]:
        """The latest first. `only` is "answered", "opened", "recalled" or ''."""
        conditions = [_RECALLS, "(:source = '' OR source = :source)"]
        conditions += {"answered": [_ANSWERED], "opened": [_OPENED], "recalled": [_RECALLED], "": []}[only]
        conditions += ["id IN (SELECT recall FROM recall_hits WHERE item = :item)"] if item else []
        filters = within.parameters | {"source": source, "item": item}
        ids = self._ids("id", " AND ".join(conditions), "at DESC, id", paging, filters)
        return ids.looked_up(RecallQueries(self.db).by_ids)

    def shortenings(self, within: Within, item: str, paging: Paging) -> Page[ShorteningRow]:
        columns = """c.*, COALESCE((SELECT text FROM events WHERE id = c.item),
                                   (SELECT command FROM outputs WHERE id = c.item)) AS text"""
        source = f"""FROM compactions c WHERE (:all OR project = :project) AND at >= :since
                     {"AND item = :item" if item else ""}"""
        return self._rows(columns, source, "at DESC, id", paging, within.parameters | {"item": item}, ShorteningRow)

    def last_heard(self) -> dict[str, float]:
        """When a hook of each agent last reported."""
        select = f"SELECT agent, MAX(live_at) FROM sessions s WHERE live_at > 0 AND {made_here('s')} GROUP BY agent"
        return dict(self.db.tuples(select))

    def _rows(
        self, columns: str, source: str, order: str, paging: Paging, filters: Json, shape: type[Shape]
    ) -> Page[Shape]:
        total = int(self.db.value(f"SELECT COUNT(*) {source}", **filters))
        select = f"SELECT {columns} {source} ORDER BY {order} LIMIT :size OFFSET :first"
        return paging.holding(
            self.db.rows(select, shape, size=paging.size, first=paging.first(total), **filters), total
        )

    def _ids(self, column: str, source: str, order: str, paging: Paging, filters: Json) -> Page[Any]:
        """Sorting ids alone is far quicker than sorting rows."""
        page = self._rows(f"{column} AS id", source, order, paging, filters, dict[str, Any])
        return paging.holding([row["id"] for row in page.items], page.total)
