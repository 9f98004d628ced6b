"""What learning asks of the memories that came from claims."""

from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.core.model import MEMORY_KINDS
from hardwon.memories.rows import EvidenceRow, MemoryRow
from hardwon.store.queries import Queries, made_here, visible


class ClaimQueries(Queries):
    def evidence_in_project(self, project: str) -> list[EvidenceRow]:
        """The quotes from events, of the project's and the global statements."""
        return self.db.rows(
            """SELECT v.* FROM memories m JOIN evidence v ON v.memory = m.id
               WHERE m.project IN (:project, '') AND m.kind IN (:kinds) AND v.event <> '' ORDER BY v.at, v.event""",
            EvidenceRow,
            project=project,
            kinds=MEMORY_KINDS,
        )

    def evidence_in_session(self, session: str) -> list[EvidenceRow]:
        """Of the memories that were learned from people's words, and that nobody has ruled on."""
        return self.db.rows(
            """SELECT v.* FROM standings s CROSS JOIN memories m CROSS JOIN evidence v CROSS JOIN events e
               WHERE m.id = s.memory AND v.memory = m.id AND e.id = v.event AND e.session = :session
                   AND m.author = 'learned' AND m.status = s.status
                   AND NOT EXISTS (SELECT 1 FROM feedback f WHERE f.memory = m.id AND f.author = 'user')""",
            EvidenceRow,
            session=session,
        )

    def strays(self, project: str) -> list[str]:
        """Its learned statements with no quote left in its own sessions, as after one has moved to another project."""
        return self.db.column(
            """SELECT m.id FROM memories m JOIN standings t ON t.memory = m.id
               WHERE m.project = :project AND m.author <> 'user' AND m.status = t.status AND m.received = ''
                   AND NOT EXISTS (
                       SELECT 1 FROM evidence v JOIN events e ON e.id = v.event JOIN sessions s ON s.id = e.session
                       WHERE v.memory = m.id AND s.project = :project)""",
            project=project,
        )

    def drop_quote(self, quote: EvidenceRow) -> bool:
        """Returns whether its memory has any left."""
        self.db.execute("DELETE FROM evidence WHERE memory = :memory AND event = :event", **quote)
        return bool(self.db.value("SELECT 1 FROM evidence WHERE memory = :memory LIMIT 1", **quote))

    def read_again(self, session: str) -> None:
        self.db.execute("DELETE FROM reflections WHERE session = :session", session=session)

    def latest_prompts(self, project: str, limit: int) -> list[EventRow]:
        ids = self.db.column(
            f"""SELECT e.id FROM sessions s JOIN events e ON e.session = s.id
                WHERE s.project = :project AND s.parent = '' AND e.kind = 'prompt' AND {made_here("s")}
                ORDER BY e.at DESC LIMIT :limit""",
            project=project,
            limit=limit,
        )
        return sorted(EventQueries(self.db).by_ids(ids).values(), key=lambda row: -row["at"])

    def news(self, project: str) -> list[MemoryRow]:
        """What the user has not been told of, the latest first."""
        return self.db.rows(
            f"""SELECT m.* FROM standings s CROSS JOIN memories m
                WHERE s.is_news = 1 AND m.id = s.memory AND m.project IN (:project, '') AND {visible("m")}
                    AND m.person = :person ORDER BY m.updated_at DESC, m.id""",
            MemoryRow,
            project=project,
            person=self.db.identity.person,
        )

    def mark_told(self, memories: Sequence[str]) -> None:
        self.db.execute_many("UPDATE standings SET is_news = 0 WHERE memory = :id", [{"id": id} for id in memories])
