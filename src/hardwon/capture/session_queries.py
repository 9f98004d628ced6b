"""Sessions."""

from collections.abc import Collection, Sequence

from hardwon.capture.records import Session
from hardwon.capture.row_types import LivenessRow, SessionRow
from hardwon.core.model import RUNNING_FOR
from hardwon.core.times import iso
from hardwon.store.queries import Queries, made_here
from hardwon.text.authorship import headline, is_wrapper
from hardwon.text.plain import one_line


def blank_session(id: str) -> SessionRow:
    """For `SessionQueries.add`, once it is filled in."""
    return SessionRow(
        id=id,
        number=0,
        agent="",
        native_id="",
        project="",
        folder="",
        root="",
        branch="",
        title="",
        parent="",
        person="",
        machine="",
        started_at=0,
        last_at=0,
        live_at=0,
        ended_at=0,
        revision=1,
        learned=0,
        closed=0,
        moves=0,
        received="",
    )


def is_running(row: LivenessRow, now: float) -> bool:
    return row["live_at"] > max(row["ended_at"], now - RUNNING_FOR)


class SessionQueries(Queries):
    def get(self, session: str) -> SessionRow | None:
        return self.db.row("SELECT * FROM sessions WHERE id = :id", SessionRow, id=session)

    def named(self, native_id: str) -> list[SessionRow]:
        """By the agent's own id, or the start of one."""
        return self.db.rows("SELECT * FROM sessions WHERE native_id = :id", SessionRow, id=native_id) or self.db.rows(
            "SELECT * FROM sessions WHERE length(:id) >= 4 AND substr(native_id, 1, length(:id)) = :id LIMIT 5",
            SessionRow,
            id=native_id,
        )

    def add(self, row: SessionRow) -> SessionRow:
        identity = self.db.identity
        row = {**row, "person": identity.person, "machine": identity.machine, "number": self._reserve("sessions")}
        self.db.insert("sessions", [row])
        return row

    def update(self, row: SessionRow) -> None:
        self.db.execute(
            """UPDATE sessions SET agent = :agent, native_id = :native_id,
                   project = :project, folder = :folder, root = :root, branch = :branch, title = :title,
                   parent = :parent, started_at = :started_at, last_at = :last_at,
                   live_at = :live_at, ended_at = :ended_at, received = '', revision = revision + 1,
                   moves = moves + CASE WHEN project = :project THEN 0 ELSE 1 END
               WHERE id = :id""",
            **row,
        )

    def recent(
        self, project: str | None, limit: int, agent: str = "", *, top_level: bool = False, mine: bool = False
    ) -> list[SessionRow]:
        return self.db.rows(
            f"""SELECT * FROM sessions WHERE {"project = :project AND" if project is not None else ""}
                {made_here("sessions") + " AND" if mine else ""}
                (:agent = '' OR agent = :agent) AND (NOT :top_level OR parent = '')
                AND EXISTS (SELECT 1 FROM events WHERE session = sessions.id)
                ORDER BY last_at DESC, number DESC LIMIT :limit""",
            SessionRow,
            project=project,
            agent=agent,
            top_level=top_level,
            limit=limit,
        )

    def numbers_of_agent(self, agent: str) -> list[int]:
        return self.db.column("SELECT number FROM sessions WHERE agent = :agent", agent=agent)

    def running(self, project: str | None, now: float) -> list[SessionRow]:
        return self.db.rows(
            f"""SELECT * FROM sessions WHERE {"project = :project AND" if project is not None else ""}
                last_at > :day_ago AND live_at > :since AND live_at > ended_at""",
            SessionRow,
            project=project,
            day_ago=now - 86_400,
            since=now - RUNNING_FOR,
        )

    def unlearned(self, now: float, limit: int, project: str = "", but: Collection[str] = ()) -> list[SessionRow]:
        """Those that have changed, or have ended, since they were last learned from. The oldest first.

        One that is live on another machine is left to that machine, which has its files.
        """
        return self.db.rows(
            """SELECT * FROM sessions WHERE (learned < revision OR closed = 0)
                   AND (learned < revision OR live_at <= ended_at OR live_at <= :since)
                   AND (received = '' AND (:alone OR machine = :machine) OR live_at <= ended_at OR live_at <= :since)
                   AND :project IN (project, '') AND project NOT IN (:but)
               ORDER BY started_at, id LIMIT :limit""",
            SessionRow,
            since=now - RUNNING_FOR,
            project=project,
            but=["", *but],
            alone=not self.db.shared,
            machine=self.db.identity.machine,
            limit=limit,
        )

    def unsettle(self, project: str = "") -> None:
        """Have the next learning run weigh a project's claims again, or every project's, by offering it one session."""
        self.db.execute(
            """UPDATE sessions SET learned = 0 WHERE id IN (
                   SELECT MIN(s.id) FROM standings c CROSS JOIN evidence v CROSS JOIN events e CROSS JOIN sessions s
                   WHERE v.memory = c.memory AND e.id = v.event AND s.id = e.session AND :project IN (s.project, '')
                   GROUP BY s.project)""",
            project=project,
        )

    def offer_again(self, project: str | None, latest: int = 2**31) -> None:
        """Have the latest sessions of a project, or of all, learned from once more."""
        self.db.execute(
            """UPDATE sessions SET revision = revision + 1 WHERE id IN (
                   SELECT id FROM sessions WHERE :all OR project = :project ORDER BY last_at DESC LIMIT :limit)""",
            all=project is None,
            project=project or "",
            limit=latest,
        )

    def mark_learned(self, rows: Sequence[SessionRow]) -> None:
        with self.db.transaction():
            self.db.execute_many("UPDATE sessions SET learned = :revision, closed = :closed WHERE id = :id", rows)

    def count_by_agent(self, project: str | None) -> dict[str, int]:
        return dict(
            self.db.tuples(
                "SELECT agent, COUNT(*) FROM sessions WHERE :all OR project = :project GROUP BY agent ORDER BY agent",
                all=project is None,
                project=project or "",
            )
        )

    def described(self, rows: Sequence[SessionRow], now: float) -> list[Session]:
        return [self._described(row, now) for row in rows]

    def _described(self, row: SessionRow, now: float) -> Session:
        counts = dict(
            self.db.tuples("SELECT kind, COUNT(*) FROM events WHERE session = :id GROUP BY kind", id=row["id"])
        )
        title = "" if is_wrapper(row["title"]) else row["title"]  # an agent may take the start of a prompt for one
        title = title or self.db.value(
            "SELECT text FROM events WHERE session = :id AND kind IN ('prompt', 'request') ORDER BY at, seq LIMIT 1",
            id=row["id"],
        )
        return Session(
            session=row["native_id"],
            agent=row["agent"],
            project=self.db.value("SELECT name FROM projects WHERE id = :id", id=row["project"]),
            title=one_line(headline(title or ""), 120),
            folder=row["folder"],
            branch=row["branch"],
            started_at=iso(row["started_at"]),
            last_at=iso(row["last_at"]),
            running=is_running(row, now),
            parent=row["parent"] or None,
            prompts=counts.get("prompt", 0),
            tool_calls=counts.get("tool", 0),
            person=row["person"],
            machine=row["machine"],
            is_teammates=self.db.is_teammates(row),
        )

    def delete(self, session: str) -> None:
        self.db.execute("DELETE FROM sessions WHERE id = :id", id=session)
