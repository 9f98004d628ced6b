"""Note files and their sections. A section's row reads like a memory's, with its heading for tags."""

from collections.abc import Sequence

from hardwon.core.times import iso
from hardwon.index.queries import PassageQueries
from hardwon.notes.records import Note
from hardwon.notes.rows import BareNoteRow, CountedFileRow, NoteFileRow, NoteRow
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, prefix_range, scoped, visible

_SELECT = f"""
    SELECT n.*, 'note' AS kind, n.heading AS tags, '' AS files, f.project, f.machine, f.path, f.origin, f.stamp
    FROM notes n JOIN note_files f ON f.id = n.file AND {visible("f")}"""


def described(row: NoteRow) -> Note:
    scope = "project" if row["project"] else "global"
    return Note(row["id"], "note", row["text"], row["path"], row["heading"], scope, iso(row["at"]))


class NoteQueries(Queries):
    def files(self, project: str) -> list[NoteFileRow]:
        return self.db.rows(
            f"SELECT * FROM note_files f WHERE project = :project AND {visible('f')}", NoteFileRow, project=project
        )

    def counted_files(self, project: str | None) -> list[CountedFileRow]:
        """A project's include the global ones; None is every project."""
        return self.db.rows(
            f"""SELECT f.*, (SELECT COUNT(*) FROM notes n WHERE n.file = f.id) AS sections FROM note_files f
               WHERE (:all OR project IN (:project, '')) AND {visible("f")}""",
            CountedFileRow,
            **scoped(project),
        )

    def save_file(self, row: NoteFileRow) -> None:
        self.db.insert(
            "note_files",
            [{**row, "person": self.db.identity.person}],
            """ON CONFLICT (id) DO UPDATE SET machine = excluded.machine, path = excluded.path,
                   origin = excluded.origin, stamp = excluded.stamp, problem = excluded.problem,
                   person = excluded.person""",
        )

    def delete_files(self, files: Sequence[str]) -> None:
        for batch in in_batches(files):
            self.delete(self.db.column("SELECT id FROM notes WHERE file IN (:files)", files=batch))
            self.db.execute("DELETE FROM note_files WHERE id IN (:files)", files=batch)

    def of_file(self, file: str) -> list[str]:
        return self.db.column("SELECT id FROM notes WHERE file = :file", file=file)

    def copies(self, fingerprint: str) -> list[str]:
        return self.db.column("SELECT id FROM notes WHERE fingerprint = :fingerprint", fingerprint=fingerprint)

    def by_ids(self, ids: Sequence[str]) -> dict[str, NoteRow]:
        return {row["id"]: row for row in self._rows_of(f"{_SELECT} WHERE n.id IN (:ids)", NoteRow, ids)}

    def starting_with(self, prefix: str) -> list[NoteRow]:
        return self.db.rows(f"{_SELECT} WHERE n.id BETWEEN :low AND :high LIMIT 5", NoteRow, **prefix_range(prefix))

    def add(self, rows: Sequence[BareNoteRow]) -> None:
        self.db.insert("notes", rows)

    def delete(self, ids: Sequence[str]) -> None:
        PassageQueries(self.db).delete(ids)
        self.delete_rows("notes", "id", ids)
