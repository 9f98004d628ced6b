"""The work ledger, and the anchors that tie memories to code."""

import json
from collections.abc import Mapping, Sequence
from typing import TypedDict

from hardwon.capture.tally_queries import TallyQueries
from hardwon.core.model import CURRENT_STATUSES, DIARY, Json, digest
from hardwon.memories.rows import MemoryRow
from hardwon.store.queries import Queries

_OF_PROJECT = """FROM changes c JOIN events e ON e.id = c.event JOIN sessions s ON s.id = c.session
                 WHERE s.project = :project"""


class TradedRow(TypedDict):
    turn: str
    path: str
    added: str
    removed: str


class BareChangeRow(TradedRow):
    id: str
    session: str
    event: str
    seen: int
    source: str
    kind: str
    old_path: str
    sha_before: str | None
    sha_after: str | None
    prior: str | None
    patch: str


class ChangeRow(BareChangeRow):
    """With its event's and its session's columns."""

    at: float
    seq: int
    subagent: str
    model: str
    tool: str
    action: str
    status: str
    exit_code: int | None
    files: str
    text: str
    agent: str
    native_id: str
    folder: str
    root: str


class ChangedPathRow(TypedDict):
    path: str
    root: str
    branch: str
    last_at: float
    at: float  # of its first change


class SightingRow(TypedDict):
    id: str
    session: str
    data: str


class ToldRow(TypedDict):
    memory: str
    session: str
    at: float


class AnchorRow(TypedDict):
    memory: str
    name: str
    said_at: float
    root: str
    branch: str
    path: str
    lines: str
    stamp: str
    verdict: str


class LedgerQueries(Queries):
    def of_events(self, events: Sequence[str]) -> dict[str, BareChangeRow]:
        rows = self._rows_of("SELECT * FROM changes WHERE event IN (:ids)", BareChangeRow, events)
        return {row["id"]: row for row in rows}

    def interim(self, session: str) -> dict[str, BareChangeRow]:
        """Those that were found while their turn was open."""
        select = "SELECT * FROM changes WHERE session = :session AND seen = 0"
        return {row["id"]: row for row in self.db.rows(select, BareChangeRow, session=session)}

    def count(self, project: str) -> int:
        select = "SELECT COUNT(*) FROM changes WHERE session IN (SELECT id FROM sessions WHERE project = :project)"
        return int(self.db.value(select, project=project))

    def ids_in_order(self, session: str) -> list[str]:
        return self.db.column(
            """SELECT c.id FROM changes c JOIN events e ON e.id = c.event WHERE c.session = :session
               ORDER BY e.at, e.seq, c.id""",
            session=session,
        )

    def paths_of(self, ids: Sequence[str]) -> list[str]:
        return self.db.column("SELECT DISTINCT path FROM changes WHERE id IN (:ids)", ids=ids)

    def renames(self) -> list[tuple[str, str]]:
        """In any project: there are few."""
        return self.db.tuples("SELECT old_path, path FROM changes WHERE old_path <> ''")

    def beside(self, project: str, paths: Sequence[str]) -> list[TradedRow]:
        """The changes of every turn that changed one of these files."""
        select = """SELECT turn, path, added, removed FROM changes
                    WHERE turn IN (SELECT turn FROM changes WHERE path IN (:paths))
                        AND session || '' IN (SELECT id FROM sessions WHERE project = :project)"""
        return self.db.rows(select, TradedRow, project=project, paths=paths)

    def of_project(self, project: str, paths: Sequence[str] = ()) -> list[ChangeRow]:
        """Those of `paths`, or all. The oldest first, each with the facts of its call and its session."""
        return self.db.rows(
            f"""SELECT c.*, e.at, e.seq, e.subagent, e.model, e.tool, e.action, e.status, e.exit_code, e.files, e.text,
                       s.agent, s.native_id, s.folder, s.root
                {_OF_PROJECT} {"AND c.path IN (:paths)" if paths else ""} ORDER BY e.at, e.seq, c.id""",
            ChangeRow,
            project=project,
            paths=paths,
        )

    def paths(self, project: str) -> list[ChangedPathRow]:
        """For each session and file, when it was first changed, and when the session ended."""
        return self.db.rows(
            f"""SELECT c.path, s.root, s.branch, s.last_at, MIN(e.at) AS at {_OF_PROJECT} AND c.kind <> 'delete'
                GROUP BY c.path, s.root, s.branch, s.last_at""",
            ChangedPathRow,
            project=project,
        )

    def replace(self, void: Sequence[str], rows: Sequence[BareChangeRow]) -> None:
        self.delete_rows("changes", "id", [*void, *(row["id"] for row in rows)])
        self.db.insert("changes", rows)

    def add_sightings(self, session: str, sightings: Sequence[Json]) -> None:
        """The session is then due for learning. One that has been forgotten takes none."""
        if self.db.execute("UPDATE sessions SET revision = revision + 1 WHERE id = :id", id=session):
            rows = [
                {"id": digest(session, data), "session": session, "data": data} for data in map(json.dumps, sightings)
            ]
            self.db.insert("sightings", rows, "ON CONFLICT DO NOTHING")
            TallyQueries(self.db).note_change(session)

    def sightings(self, session: str) -> list[SightingRow]:
        return self.db.rows(
            "SELECT * FROM sightings WHERE session = :session ORDER BY id", SightingRow, session=session
        )

    def told(self, project: str, since: float) -> list[ToldRow]:
        """When each memory with files or triggers was first told in each session that changed something."""
        return self.db.rows(
            """SELECT m.id AS memory, s.id AS session, MIN(r.at) AS at
               FROM recalls r JOIN recall_hits h ON h.recall = r.id JOIN memories m ON m.id = h.item
                   JOIN sessions s ON s.native_id = r.session
               WHERE r.at >= :since AND r.text <> '' AND s.project = :project
                   AND (m.files <> '' OR EXISTS (SELECT 1 FROM triggers t WHERE t.memory = m.id))
                   AND EXISTS (SELECT 1 FROM changes c WHERE c.session = s.id)
               GROUP BY m.id, s.id""",
            ToldRow,
            project=project,
            since=since,
        )

    def withdraw_mark(self, id: str) -> None:
        with self.db.transaction():
            self.db.execute("DELETE FROM feedback WHERE id = :id", id=id)

    def current_memories(self, project: str) -> list[MemoryRow]:
        return self.db.rows(
            """SELECT * FROM memories WHERE project = :project AND status IN (:statuses)
                   AND kind <> :diary ORDER BY updated_at DESC""",
            MemoryRow,
            project=project,
            statuses=CURRENT_STATUSES,
            diary=DIARY,
        )

    def anchors(self, project: str) -> list[AnchorRow]:
        return self.db.rows(
            "SELECT a.* FROM anchors a JOIN memories m ON m.id = a.memory WHERE m.project = :project",
            AnchorRow,
            project=project,
        )

    def save_anchors(self, anchors: Sequence[AnchorRow], notes: Mapping[str, tuple[str, bool]]) -> None:
        """With each memory's note goes whether its file is gone."""
        self.db.execute_many("DELETE FROM anchors WHERE memory = :memory AND name = :name", anchors)
        self.db.insert("anchors", anchors)
        noted = [{"id": id, "note": note, "gone": int(is_gone)} for id, (note, is_gone) in notes.items()]
        self.db.execute_many("UPDATE memories SET outgrown = :note, file_gone = :gone WHERE id = :id", noted)
