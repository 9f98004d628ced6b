"""The work ledger, and the anchors that tie memories to code."""

import json
from collections.abc import Mapping, Sequence

from hardwon.core.model import CURRENT_STATUSES, DIARY, Json, digest
from hardwon.memories.rows import MemoryRow
from hardwon.store.database import Row, in_batches
from hardwon.store.queries import Queries

_OF_PROJECT = """FROM changes c JOIN events e ON e.id = c.event JOIN sessions s ON s.id = c.session
                 WHERE s.project = :project"""


class LedgerQueries(Queries):
    def of_session(self, session: str) -> list[Row]:
        return self.db.rows("SELECT * FROM changes WHERE session = :session", session=session)

    def ids_in_order(self, session: str) -> list[str]:
        return self.db.column(
            """SELECT c.id FROM changes c JOIN events e ON e.id = c.event WHERE c.session = :session
               ORDER BY e.at, e.seq, c.id""",
            session=session,
        )

    def of_project(self, project: str) -> list[Row]:
        """The oldest first, each with the facts of its call and its session."""
        return self.db.rows(
            f"""SELECT c.*, e.at, e.seq, e.subagent, e.model, e.tool, e.action, e.status, e.exit_code, e.files, e.text,
                       s.agent, s.native_id, s.folder, s.root
                {_OF_PROJECT} ORDER BY e.at, e.seq, c.id""",
            project=project,
        )

    def paths(self, project: str) -> list[Row]:
        """For each session and file, when it was first changed, and when the session ended."""
        return self.db.rows(
            f"""SELECT c.path, s.root, s.branch, s.last_at, MIN(e.at) AS at {_OF_PROJECT} AND c.kind <> 'delete'
                GROUP BY c.path, s.root, s.branch, s.last_at""",
            project=project,
        )

    def replace(self, void: Sequence[str], rows: Sequence[Row]) -> None:
        for batch in in_batches([*void, *(row["id"] for row in rows)]):
            self.db.execute("DELETE FROM changes WHERE id IN (:ids)", ids=batch)
        self.db.insert("changes", rows)

    def add_sightings(self, session: str, sightings: Sequence[Json]) -> None:
        """The session is then due for learning. One that has been forgotten takes none."""
        if self.db.execute("UPDATE sessions SET revision = revision + 1 WHERE id = :id", id=session):
            rows = [
                {"id": digest(session, data), "session": session, "data": data} for data in map(json.dumps, sightings)
            ]
            self.db.insert("sightings", rows, "ON CONFLICT DO NOTHING")

    def sightings(self, session: str) -> list[Row]:
        return self.db.rows("SELECT * FROM sightings WHERE session = :session ORDER BY id", session=session)

    def drop_sightings(self, ids: Sequence[str]) -> None:
        for batch in in_batches(ids):
            self.db.execute("DELETE FROM sightings WHERE id IN (:ids)", ids=batch)

    def told(self, project: str, since: float) -> list[Row]:
        """When each memory with files or triggers was first told in each session that changed something."""
        return self.db.rows(
            """SELECT m.id AS memory, s.id AS session, MIN(r.at) AS at
               FROM recalls r JOIN recall_hits h ON h.recall = r.id JOIN memories m ON m.id = h.item
                   JOIN sessions s ON s.native_id = r.session
               WHERE r.at >= :since AND r.text <> '' AND s.project = :project
                   AND (m.files <> '' OR EXISTS (SELECT 1 FROM triggers t WHERE t.memory = m.id))
                   AND EXISTS (SELECT 1 FROM changes c WHERE c.session = s.id)
               GROUP BY m.id, s.id""",
            project=project,
            since=since,
        )

    def withdraw_mark(self, id: str) -> None:
        with self.db.transaction():
            self.db.execute("DELETE FROM feedback WHERE id = :id", id=id)

    def tied_memories(self, project: str) -> list[MemoryRow]:
        return self.db.rows(
            """SELECT * FROM memories WHERE files <> '' AND project = :project AND status IN (:statuses)
                   AND kind <> :diary ORDER BY updated_at DESC""",
            MemoryRow,
            project=project,
            statuses=CURRENT_STATUSES,
            diary=DIARY,
        )

    def anchors(self, project: str) -> list[Row]:
        return self.db.rows(
            "SELECT a.* FROM anchors a JOIN memories m ON m.id = a.memory WHERE m.project = :project", project=project
        )

    def save_anchors(self, anchors: Sequence[Row], notes: Mapping[str, str]) -> None:
        self.db.execute_many("DELETE FROM anchors WHERE memory = :memory AND name = :name", anchors)
        self.db.insert("anchors", anchors)
        noted = [{"id": id, "note": note} for id, note in notes.items()]
        self.db.execute_many("UPDATE memories SET outgrown = :note WHERE id = :id", noted)
