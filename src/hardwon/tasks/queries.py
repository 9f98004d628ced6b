"""Tasks and threads."""

from collections.abc import Sequence
from typing import Generic, TypedDict, TypeVar, final

from hardwon.capture.row_types import LivenessRow
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, prefix_range


class LastSessionRow(LivenessRow):
    agent: str
    native_id: str


class _BareWorkRow(TypedDict):
    id: str
    project: str
    state: str
    author: str
    session: str
    created_at: float
    updated_at: float
    next_action: str
    received: str


class BareTaskRow(_BareWorkRow):
    title: str
    blocker: str
    depends_on: str
    notes: str
    file: str
    file_version: str
    other_keys: str


class BareThreadRow(_BareWorkRow):
    root: str
    question: str
    conclusion: str
    hypotheses: str


@final
class TaskRow(BareTaskRow, LastSessionRow):
    pass


@final
class ThreadRow(BareThreadRow, LastSessionRow):
    pass


NO_SESSION: LastSessionRow = {"agent": "", "native_id": "", "live_at": 0.0, "ended_at": 0.0}
Work = TypeVar("Work", TaskRow, ThreadRow)


class WorkQueries(Queries, Generic[Work]):
    kind: str
    _table: str
    _shape: type[Work]

    def get(self, id: str) -> Work | None:
        return next(iter(self._select("w.id = :id", id=id)), None)

    def starting_with(self, prefix: str) -> list[Work]:
        return self._select("w.id BETWEEN :low AND :high LIMIT 5", **prefix_range(prefix))

    def listed(self, project: str | None, states: Sequence[str] = ()) -> list[Work]:
        """The oldest first."""
        owner = "w.project = :project AND" if project is not None else ""
        return self._select(
            f"{owner} (:any OR w.state IN (:states)) ORDER BY w.created_at, w.id",
            project=project,
            any=not states,
            states=states,
        )

    def save(self, row: Work) -> None:
        own = {name: value for name, value in row.items() if name not in NO_SESSION}
        changes = ", ".join(f"{name} = excluded.{name}" for name in own)
        self.db.insert(self._table, [own], f"ON CONFLICT (id) DO UPDATE SET {changes}")

    def delete(self, ids: Sequence[str]) -> None:
        for batch in in_batches(ids):
            self.db.execute(f"DELETE FROM {self._table} WHERE id IN (:ids)", ids=batch)

    def _select(self, condition: str, **parameters: object) -> list[Work]:
        return self.db.rows(
            f"""SELECT w.*, COALESCE(s.agent, '') AS agent, COALESCE(s.native_id, '') AS native_id,
                       COALESCE(s.live_at, 0) AS live_at, COALESCE(s.ended_at, 0) AS ended_at
                FROM {self._table} w LEFT JOIN sessions s ON s.id = w.session WHERE {condition}""",
            self._shape,
            **parameters,
        )


class TaskQueries(WorkQueries[TaskRow]):
    kind, _table, _shape = "task", "tasks", TaskRow

    def todos_of(self, session: str) -> list[str]:
        return self.db.column("SELECT id FROM tasks WHERE author = 'todo' AND session = :session", session=session)


class ThreadQueries(WorkQueries[ThreadRow]):
    kind, _table, _shape = "thread", "threads", ThreadRow
