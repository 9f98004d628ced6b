"""Projects, and the keys by which each is known."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.store.notes import Notes
from hardwon.store.passages import Passages
from hardwon.store.table import Table

FORMER_ID = "id:"  # starts such a key


class Project(NamedTuple):
    id: str
    number: int
    name: str
    root: str
    remote: str
    is_repository: int


class Projects(Table):
    def by_key(self, keys: Sequence[str]) -> dict[str, Project]:
        rows = self.db.tuples(
            "SELECT k.key, p.* FROM project_keys k JOIN projects p ON p.id = k.project WHERE k.key IN (:keys)",
            keys=keys,
        )
        return {row[0]: Project(*row[1:]) for row in rows}

    def all(self) -> list[Project]:
        return [Project(*row) for row in self.db.tuples("SELECT * FROM projects ORDER BY number")]

    def get(self, project: str) -> Project | None:
        return next(
            (Project(*row) for row in self.db.tuples("SELECT * FROM projects WHERE id = :id", id=project)), None
        )

    def former_ids(self, project: str) -> list[str]:
        """Those of the projects that were merged into it. Older ids and tombstones were made from them."""
        keys = self.db.column("SELECT key FROM project_keys WHERE project = :id AND key LIKE 'id:%'", id=project)
        return sorted(key.removeprefix(FORMER_ID) for key in keys)

    def folders(self, project: str) -> list[str]:
        keys = self.db.column("SELECT key FROM project_keys WHERE project = :id AND key LIKE 'folder:%'", id=project)
        return sorted(key.removeprefix("folder:") for key in keys)

    def in_use(self) -> dict[str, str]:
        """The ids that other tables name, each with the folder of one of its sessions, or ''."""
        others = ("memories", "outputs", "tasks", "threads")
        named = " UNION ".join(f"SELECT project, '' FROM {table} WHERE project <> ''" for table in others)
        return dict(self.db.tuples(named) + self.db.tuples("SELECT project, MAX(root) FROM sessions GROUP BY project"))

    def keys(self) -> dict[str, str]:
        return dict(self.db.tuples("SELECT key, project FROM project_keys"))

    def save(self, project: Project, keys: Sequence[str]) -> Project:
        project = project._replace(number=project.number or self._reserve("projects"))
        self.db.insert(
            "projects",
            [project._asdict()],
            """ON CONFLICT (id) DO UPDATE
               SET root = excluded.root, remote = excluded.remote, is_repository = excluded.is_repository""",
        )
        rows = [{"key": key, "project": project.id} for key in keys]
        self.db.insert("project_keys", rows, "ON CONFLICT (key) DO UPDATE SET project = excluded.project")
        return project

    def delete_if_unused(self, project: str) -> None:
        if self.db.execute(
            """DELETE FROM projects WHERE id = :id AND NOT EXISTS (SELECT 1 FROM sessions WHERE project = :id)
                   AND NOT EXISTS (SELECT 1 FROM memories WHERE project = :id)
                   AND NOT EXISTS (SELECT 1 FROM outputs WHERE project = :id)
                   AND NOT EXISTS (SELECT 1 FROM tasks WHERE project = :id)
                   AND NOT EXISTS (SELECT 1 FROM threads WHERE project = :id)
                   AND NOT EXISTS (SELECT 1 FROM note_files WHERE project = :id)""",
            id=project,
        ):
            self.db.execute("DELETE FROM project_keys WHERE project = :id", id=project)

    def merge(self, source: Project, target: Project) -> None:
        """Two projects have turned out to be one."""
        for table in (
            "project_keys",
            "sessions",
            "memories",
            "recalls",
            "outputs",
            "compactions",
            "feedback",
            "tasks",
            "threads",
            "gate_log",
        ):
            self.db.execute(f"UPDATE {table} SET project = :new WHERE project = :old", old=source.id, new=target.id)
        notes = Notes(self.db)  # both may hold the same file, so the source's are read again, under the target
        notes.delete_files([row["id"] for row in notes.files(source.id)])
        Passages(self.db).move_project(source.number, target.number)
        self.db.execute("DELETE FROM projects WHERE id = :id", id=source.id)
        self.db.execute("DELETE FROM project_keys WHERE key = :key", key=FORMER_ID + target.id)
        self.save(self.get(target.id) or target, [FORMER_ID + source.id])
