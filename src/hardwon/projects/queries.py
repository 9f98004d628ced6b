"""Moves a part of one project to another."""

from collections.abc import Collection

from hardwon.capture.project_queries import Project
from hardwon.index.queries import PassageQueries
from hardwon.store import catalogue
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


class PartingQueries(Queries):
    def origins(self, project: str) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for item, origin in self.db.tuples("SELECT item, origin FROM origins WHERE project = :id", id=project):
            found.setdefault(item, set()).add(origin)
        return found

    def sources(self, project: str) -> dict[str, set[str]]:
        """For all that it holds besides sessions, the sessions that each is known to come from."""
        selects = [
            """SELECT m.id, e.session FROM memories m JOIN evidence v ON v.memory = m.id
                   JOIN events e ON e.id = v.event WHERE m.project = :id""",
            """SELECT m.id, s.id FROM memories m JOIN evidence v ON v.memory = m.id
                   JOIN sessions s ON s.native_id = v.session WHERE m.project = :id""",
        ]
        for table in (table for table in catalogue.held() if table.name != "sessions"):
            of_event = "(SELECT session FROM events WHERE id = t.event)" if "event" in table.needs else "''"
            session = "t.session" if "session" in table.columns else of_event
            selects.append(f"SELECT t.id, {session} FROM {table.name} t WHERE t.project = :id")
        found: dict[str, set[str]] = {}
        for item, session in self.db.tuples(" UNION ".join(selects), id=project):
            found.setdefault(item, set()).update([session] if session else [])
        return found

    def move(self, items: Collection[str], old: Project, new: Project) -> None:
        """`items` are ids and keys. The records of each go with it."""
        passages, ids = PassageQueries(self.db), {"old": old.id, "new": new.id}
        for batch in in_batches(list(items)):
            self.db.execute(
                """UPDATE sessions SET project = :new, moves = moves + 1, revision = revision + 1
                   WHERE project = :old AND id IN (:items)""",
                items=batch,
                **ids,
            )
            for indexed in (":items", "SELECT id FROM events WHERE session IN (:items)"):
                update = f"UPDATE passages SET project = :new WHERE item IN ({indexed}) RETURNING seq"
                passages.changed(self.db.column(update, items=batch, new=new.number), text=True)
            for table in catalogue.tables():
                if table.has_project and not table.reread:
                    going = table.follows or "id IN (:items)"
                    update = f"UPDATE {table.name} SET project = :new WHERE project = :old AND ({going})"
                    self.db.execute(update, items=batch, **ids)
        for table in catalogue.tables():
            if table.reread:
                table.reread(self.db, old.id)

    def cut_ties(self, one: str, other: str) -> None:
        """What was learned in each no longer rests on the other's sessions."""
        self.db.execute(
            """DELETE FROM evidence WHERE EXISTS (SELECT 1 FROM memories m, events e JOIN sessions s ON s.id = e.session
                   WHERE m.id = evidence.memory AND e.id = evidence.event AND s.project <> m.project
                       AND m.project IN (:both) AND s.project IN (:both))""",
            both=[one, other],
        )

    def copy_parts(self, memory: str, copy: str) -> None:
        """Gives the copy of a memory the same evidence, gate and triggers."""
        for one in (table for table in catalogue.tables() if table.copied):
            table, names = one.name, ", ".join(name for name in one.columns if name != "memory")
            self.db.execute(
                f"""INSERT INTO {table} (memory, {names}) SELECT :copy, {names} FROM {table} WHERE memory = :memory
                    ON CONFLICT DO NOTHING""",
                memory=memory,
                copy=copy,
            )

    def drop_merge(self, id: str, project: str) -> None:
        self.db.execute("DELETE FROM project_merges WHERE id = :id AND project = :project", id=id, project=project)
        self.db.execute("DELETE FROM origins WHERE origin = :id AND project = :project", id=id, project=project)
