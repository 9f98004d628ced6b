"""Projects, and the keys by which each is known."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple, TypedDict

from hardwon.core.model import digest
from hardwon.index.queries import PassageQueries
from hardwon.store import catalogue
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries

# The starts of keys, besides those that `places.keys` gives.
FORMER_ID = "id:"
FORMER_REMOTE = "was:"  # then the remote and, after a space, the folder of the clone that had it
BIRTH = "born:"  # then a mark that survives a move to another disk and, after a space, the clone
NAMED = "named:"  # then the project's id: a person chose its name. With a space and a count: that often
PARTED = "parted:"  # then its id and, after a space, that of the project which it left
SPLIT = "split:"  # likewise, but a person did it, and only a person joins them again


class MergeRow(TypedDict):
    id: str
    project: str
    name: str
    root: str
    remote: str
    is_repository: int
    reason: str
    last_session: int


class Project(NamedTuple):
    id: str
    number: int
    name: str
    root: str
    remote: str
    is_repository: int


class ProjectActivityRow(TypedDict):
    id: str
    name: str
    root: str
    remote: str
    sessions: int
    last_at: float


class ProjectQueries(Queries):
    def by_key(self, keys: Sequence[str]) -> dict[str, Project]:
        rows = self.db.tuples(
            "SELECT k.key, p.* FROM project_keys k JOIN projects p ON p.id = k.project WHERE k.key IN (:keys)",
            keys=keys,
        )
        return {row[0]: Project(*row[1:]) for row in rows}

    def all(self) -> list[Project]:
        return [Project(*row) for row in self.db.tuples("SELECT * FROM projects ORDER BY number")]

    def with_activity(self) -> list[ProjectActivityRow]:
        """The latest worked on first."""
        return self.db.rows(
            """SELECT p.id, p.name, p.root, p.remote, COUNT(s.id) AS sessions, COALESCE(MAX(s.last_at), 0) AS last_at
               FROM projects p LEFT JOIN sessions s ON s.project = p.id
               GROUP BY p.id, p.name, p.root, p.remote, p.number ORDER BY 6 DESC, p.number""",
            ProjectActivityRow,
        )

    def get(self, project: str) -> Project | None:
        return next(
            (Project(*row) for row in self.db.tuples("SELECT * FROM projects WHERE id = :id", id=project)), None
        )

    def former_ids(self, project: str) -> list[str]:
        """Those of the projects that were merged into it. Older ids and tombstones were made from them."""
        return self.keys_of(project, FORMER_ID)

    def earlier_ids(self, project: str) -> list[str]:
        """Those too, and those of the projects that it was once one with."""
        keys = self.db.column(
            """SELECT key FROM project_keys WHERE project = :id
               AND (key LIKE 'id:%' OR key LIKE 'parted:%' OR key LIKE 'split:%')""",
            id=project,
        )
        return sorted({id for key in keys for id in key.partition(":")[2].split()} - {project})

    def folders(self, project: str) -> list[str]:
        return self.keys_of(project, "folder:")

    def keys_of(self, project: str, start: str = "") -> list[str]:
        """What follows `start` in each of its keys that starts so."""
        keys = self.db.column("SELECT key FROM project_keys WHERE project = :id", id=project)
        return sorted(key.removeprefix(start) for key in keys if key.startswith(start))

    def starting_with(self, start: str) -> dict[str, Project]:
        select = "SELECT key FROM project_keys WHERE substr(key, 1, length(:start)) = :start"
        return self.by_key(self.db.column(select, start=start))

    def are_split(self, one: str, other: str) -> bool:
        """Whether a person has said that they are two."""
        return any(
            pair.partition(" ")[2] in (there, *self.former_ids(there))
            for here, there in ((one, other), (other, one))
            for pair in self.keys_of(here, SPLIT)
            if one != other
        )

    def unused_id(self, *seeds: str) -> str:
        """The first seed's usual owner can be another project: one that once had this folder or remote."""
        id = "p" + digest(seeds[0])
        while self.get(id) or self.by_key([FORMER_ID + id]):
            id = "p" + digest(id, *seeds)
        return id

    def in_use(self) -> dict[str, str]:
        """The ids that other tables name, each with the folder of one of its sessions, or ''."""
        named = " UNION ".join(f"SELECT project, '' FROM {one.name} WHERE project <> ''" for one in catalogue.held())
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

    def rename(self, project: str, name: str) -> None:
        self.db.execute("UPDATE projects SET name = :name WHERE id = :id", id=project, name=name)

    def drop_keys(self, keys: Sequence[str]) -> None:
        self.db.execute_many("DELETE FROM project_keys WHERE key = :key", [{"key": key} for key in keys])

    def delete_if_unused(self, project: str) -> None:
        contents = (table.name for table in catalogue.tables() if table.is_held or table.reread)
        unused = " AND ".join(f"NOT EXISTS (SELECT 1 FROM {table} WHERE project = :id)" for table in contents)
        if self.db.execute(f"DELETE FROM projects WHERE id = :id AND {unused}", id=project):
            for table in ("project_keys", "project_merges", "origins"):
                self.db.execute(f"DELETE FROM {table} WHERE project = :id", id=project)

    def merge(self, reasons: Mapping[Project, str], target: Project) -> None:
        """These have turned out to be the target. What each held is noted, so that it can be given back."""
        for sources in in_batches(list(reasons)):
            ids = {"old": [source.id for source in sources], "new": target.id}
            held = {table.name: "id" for table in catalogue.held()}
            for table, column in {**held, "project_keys": "key", "project_merges": "id"}.items():
                self.db.execute(
                    f"""INSERT INTO origins SELECT project, {column}, :new FROM {table} WHERE project IN (:old)
                        ON CONFLICT DO NOTHING""",
                    **ids,
                )
            for one in catalogue.tables():
                if one.reread:
                    for source in sources:
                        one.reread(self.db, source.id)
                elif one.has_project:
                    self.db.execute(f"UPDATE {one.name} SET project = :new WHERE project IN (:old)", **ids)
            PassageQueries(self.db).move_projects([source.number for source in sources], target.number)
            self.db.execute("DELETE FROM projects WHERE id IN (:old)", old=ids["old"])
        for source, reason in reasons.items():
            self.note_merge(source, target.id, reason)
        self.drop_keys([FORMER_ID + target.id])
        self.save(self.get(target.id) or target, [FORMER_ID + source.id for source in reasons])

    def note_merge(self, source: Project, target: str, reason: str) -> None:
        latest = self.db.value("SELECT COALESCE(MAX(number), 0) FROM sessions")
        row = {name: value for name, value in source._asdict().items() if name != "number"}
        self.db.execute("DELETE FROM project_merges WHERE id = :id AND project = :target", id=source.id, target=target)
        self.db.insert("project_merges", [row | {"project": target, "reason": reason, "last_session": latest}])

    def merges(self, project: str | None = None) -> list[MergeRow]:
        select = "SELECT * FROM project_merges WHERE :all OR project = :project"
        return sorted(
            self.db.rows(select, MergeRow, all=project is None, project=project or ""), key=itemgetter("root", "id")
        )

    def note_origin(self, project: str, origin: str, items: Sequence[str]) -> None:
        rows = [{"origin": origin, "item": item, "project": project} for item in items]
        self.db.insert("origins", rows, "ON CONFLICT (origin, item) DO UPDATE SET project = excluded.project")
