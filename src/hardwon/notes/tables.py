"""Followed Markdown. It is read again from the user's own files, and so is never exported or moved."""

from hardwon.notes.queries import NoteQueries
from hardwon.notes.sync import passages_of
from hardwon.store import Store
from hardwon.store.catalogue import Indexed, Table


def _drop_files(store: Store, project: str) -> None:
    notes = NoteQueries(store)
    notes.delete_files([row["id"] for row in notes.files(project)])


def _passages(store: Store, ids: list[str]) -> Indexed:
    for row in NoteQueries(store).by_ids(ids).values():
        yield {**row, "session": ""}, passages_of(row, row["path"])


TABLES = [
    Table("note_files", export=False, words=(), places=("name", "path"), reread=_drop_files),
    Table("notes", kind="note", passages=_passages, export=False, words=("text", "heading")),
]
