"""Sums over what a project's brief is made from. While they stay the same, its ready copy is good."""

from typing import Any

from hardwon.core.model import RUNNING_FOR
from hardwon.store.queries import Queries, made_here, visible

_WHILE_RUNNING = 120  # seconds: a session that is at work changes with every call, and need not be read as often


class BriefQueries(Queries):
    def memories(self, kinds: tuple[str, ...] = ()) -> dict[str, tuple[Any, ...]]:
        """By project. First comes when the user's latest was written."""
        return self._by_project(
            f"""SELECT project, MAX(CASE WHEN {made_here("memories")} THEN updated_at ELSE 0 END),
                       COUNT(*), SUM(updated_at), SUM(quality), SUM(length(text) + length(outgrown))
                FROM memories WHERE status = 'active' AND {visible("memories")} AND (:all OR kind IN (:kinds))
                GROUP BY project""",
            all=not kinds,
            kinds=kinds,
        )

    def sessions(self, now: float) -> dict[str, tuple[Any, ...]]:
        """By project. First comes when the user's latest began, and then whether any has been learned from."""
        running = "live_at > ended_at AND live_at > :since"
        return self._by_project(
            f"""SELECT project, MAX(CASE WHEN {made_here("sessions")} THEN started_at ELSE 0 END),
                       MAX(CASE WHEN learned > 0 THEN 1 ELSE 0 END), COUNT(*),
                       SUM(CASE WHEN {running} THEN 0 ELSE revision + learned END),
                       SUM(CASE WHEN {running} THEN CAST(last_at / {_WHILE_RUNNING} AS BIGINT) ELSE 0 END)
                FROM sessions WHERE EXISTS (SELECT 1 FROM events WHERE session = sessions.id) GROUP BY project""",
            since=now - RUNNING_FOR,
        )

    def work(self) -> dict[str, tuple[Any, ...]]:
        """Tasks and threads, by project."""
        return self._by_project(
            """SELECT project, COUNT(*), SUM(updated_at) FROM (
                   SELECT project, updated_at FROM tasks UNION ALL SELECT project, updated_at FROM threads
               ) work GROUP BY project"""
        )

    def _by_project(self, sql: str, **parameters: Any) -> dict[str, tuple[Any, ...]]:
        return {row[0]: row[1:] for row in self.db.tuples(sql, **parameters)}
