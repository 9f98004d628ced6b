"""What it takes to tell which projects are one, and to move a part of one to another."""

from collections.abc import Collection

from hardwon.capture.project_queries import HELD, Project
from hardwon.index.queries import PassageQueries
from hardwon.notes.queries import NoteQueries
from hardwon.store.catalogue import columns
from hardwon.store.database import Row, in_batches
from hardwon.store.queries import Queries

_OF_MEMORY = ("evidence", "gates", "triggers", "verdicts")


class RegroupingQueries(Queries):
    def sessions(self, project: str | None = None) -> list[Row]:
        """Not the copies of teammates', whose folders are on other machines."""
        return self.db.rows(
            f"""SELECT id, number, project, root FROM sessions WHERE received = ''
                {"AND project = :project" if project is not None else ""}""",
            project=project,
        )

    def workplaces(self) -> list[tuple[str, str, str, int]]:
        """Project, worktree and branch, with the number of sessions."""
        return self.db.tuples(
            "SELECT project, root, branch, COUNT(*) FROM sessions WHERE received = '' GROUP BY project, root, branch"
        )

    def git_commands(self, project: str, sessions: int) -> list[Row]:
        """Of its latest sessions, in order, with the commands that may have changed the folder."""
        return self.db.rows(
            """SELECT e.id, e.session, e.subagent, e.text, e.tool, e.action, e.status, e.exit_code, e.files,
                      s.folder, s.root
               FROM (SELECT id, folder, root FROM sessions WHERE project = :project AND received = ''
                     ORDER BY last_at DESC LIMIT :limit) s
               JOIN events e ON e.session = s.id
               WHERE e.action = 'shell' AND (e.text LIKE '%git %' OR e.text LIKE '%cd %') ORDER BY e.at, e.seq""",
            project=project,
            limit=sessions,
        )

    def origins(self, project: str) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for item, origin in self.db.tuples("SELECT item, origin FROM origins WHERE project = :id", id=project):
            found.setdefault(item, set()).add(origin)
        return found

    def sources(self, project: str) -> dict[str, set[str]]:
        """For each of its memories, outputs, tasks and threads, the sessions that it is known to come from."""
        found: dict[str, set[str]] = {}
        for item, session in self.db.tuples(
            """SELECT m.id, e.session FROM memories m LEFT JOIN evidence v ON v.memory = m.id
                   LEFT JOIN events e ON e.id = v.event WHERE m.project = :id
               UNION SELECT m.id, s.id FROM memories m JOIN evidence v ON v.memory = m.id
                   JOIN sessions s ON s.native_id = v.session WHERE m.project = :id
               UNION SELECT o.id, e.session FROM outputs o LEFT JOIN events e ON e.id = o.event WHERE o.project = :id
               UNION SELECT id, session FROM tasks WHERE project = :id
               UNION SELECT id, session FROM threads WHERE project = :id""",
            id=project,
        ):
            found.setdefault(item, set()).update([session] if session else [])
        return found

    def move(self, items: Collection[str], old: Project, new: Project) -> None:
        """`items` are ids and keys. The logs of each go with it."""
        passages, ids = PassageQueries(self.db), {"old": old.id, "new": new.id}
        for batch in in_batches(list(items)):
            for table, column in (
                *((table, "id") for table in (*HELD[1:], "project_merges")),
                ("project_keys", "key"),
                ("origins", "item"),
                ("gate_log", "gate"),
                ("feedback", "memory"),
                ("compactions", "item"),
            ):
                self._move(table, f"{column} IN (:items)", items=batch, **ids)
            self.db.execute(
                """UPDATE sessions SET project = :new, moves = moves + 1, revision = revision + 1
                   WHERE project = :old AND id IN (:items)""",
                items=batch,
                **ids,
            )
            update = """UPDATE passages SET project = :new WHERE item IN (
                            SELECT id FROM events WHERE session IN (:items) UNION ALL
                            SELECT id FROM memories WHERE id IN (:items) UNION ALL
                            SELECT id FROM outputs WHERE id IN (:items)) RETURNING seq"""
            passages.changed(self.db.column(update, items=batch, new=new.number), text=True)
        theirs = "session IN (SELECT native_id FROM sessions WHERE project = :new)"
        for table, condition in (
            ("recalls", theirs),
            ("gate_log", f"gate IS NULL AND {theirs}"),
            ("feedback", f"memory IS NULL AND {theirs}"),
            (
                "compactions",
                "item IN (SELECT e.id FROM events e JOIN sessions s ON s.id = e.session WHERE s.project = :new)",
            ),
        ):
            self._move(table, condition, **ids)
        notes = NoteQueries(self.db)  # each reads its own again
        notes.delete_files([row["id"] for row in notes.files(old.id)])

    def cut_ties(self, one: str, other: str) -> None:
        """What was learned in each no longer rests on the other's sessions."""
        across = """EXISTS (SELECT 1 FROM memories m, events e JOIN sessions s ON s.id = e.session
                    WHERE m.id = {0}.memory AND e.id = {0}.event AND s.project <> m.project
                        AND m.project IN (:both) AND s.project IN (:both))"""
        self.db.execute(f"UPDATE claims SET memory = NULL WHERE {across.format('claims')}", both=[one, other])
        for table in ("evidence", "weighed"):
            self.db.execute(f"DELETE FROM {table} WHERE {across.format(table)}", both=[one, other])

    def copy_parts(self, memory: str, copy: str) -> None:
        """Gives the copy of a memory the same evidence, gate and triggers."""
        for table in _OF_MEMORY:
            names = ", ".join(name for name in columns()[table] if name != "memory")
            self.db.execute(
                f"""INSERT INTO {table} (memory, {names}) SELECT :copy, {names} FROM {table} WHERE memory = :memory
                    ON CONFLICT DO NOTHING""",
                memory=memory,
                copy=copy,
            )

    def drop_merge(self, id: str, project: str) -> None:
        self.db.execute("DELETE FROM project_merges WHERE id = :id AND project = :project", id=id, project=project)
        self.db.execute("DELETE FROM origins WHERE origin = :id AND project = :project", id=id, project=project)

    def _move(self, table: str, condition: str, **parameters: object) -> None:
        self.db.execute(f"UPDATE {table} SET project = :new WHERE project = :old AND {condition}", **parameters)
