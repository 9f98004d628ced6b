"""Tasks and threads. Rows come with the `agent`, `native_id`, `live_at` and `ended_at` of their last session."""

from collections.abc import Sequence

from hardwon.store.database import Row, in_batches
from hardwon.store.queries import Queries, prefix_range

NO_SESSION = {"agent": "", "native_id": "", "live_at": 0.0, "ended_at": 0.0}


class _Work(Queries):
    _table: str

    def get(self, id: str) -> Row | None:
        return next(iter(self._select("w.id = :id", id=id)), None)

    def starting_with(self, prefix: str) -> list[Row]:
        return self._select("w.id BETWEEN :low AND :high LIMIT 5", **prefix_range(prefix))

    def listed(self, project: str | None, states: Sequence[str] = ()) -> list[Row]:
        """The oldest first."""
        owner = "w.project = :project AND" if project is not None else ""
        return self._select(
            f"{owner} (:any OR w.state IN (:states)) ORDER BY w.created_at, w.id",
            project=project,
            any=not states,
            states=states,
        )

    def save(self, row: Row) -> None:
        own = {name: value for name, value in row.items() if name not in NO_SESSION}
        changes = ", ".join(f"{name} = excluded.{name}" for name in own)
        self.db.insert(self._table, [own], f"ON CONFLICT (id) DO UPDATE SET {changes}")

    def delete(self, ids: Sequence[str]) -> None:
        for batch in in_batches(ids):
            self.db.execute(f"DELETE FROM {self._table} WHERE id IN (:ids)", ids=batch)

    def _select(self, condition: str, **parameters: object) -> list[Row]:
        return self.db.rows(
            f"""SELECT w.*, COALESCE(s.agent, '') AS agent, COALESCE(s.native_id, '') AS native_id,
                       COALESCE(s.live_at, 0) AS live_at, COALESCE(s.ended_at, 0) AS ended_at
                FROM {self._table} w LEFT JOIN sessions s ON s.id = w.session WHERE {condition}""",
            **parameters,
        )


class TaskQueries(_Work):
    _table = "tasks"

    def todos_of(self, session: str) -> list[str]:
        return self.db.column("SELECT id FROM tasks WHERE author = 'todo' AND session = :session", session=session)


class ThreadQueries(_Work):
    _table = "threads"
