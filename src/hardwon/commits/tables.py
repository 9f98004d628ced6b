"""Commits are read again from git, and so are never exported or moved."""

from hardwon.commits import messages
from hardwon.commits.queries import CommitQueries
from hardwon.commits.reading import passages_of
from hardwon.store import Store
from hardwon.store.catalogue import Indexed, Table


def _drop(store: Store, project: str) -> None:
    CommitQueries(store).delete([messages.id_of(hash, project) for hash in CommitQueries(store).clones(project)])


def _passages(store: Store, ids: list[str]) -> Indexed:
    for row in CommitQueries(store).by_ids(ids).values():
        yield {**row, "session": ""}, passages_of(row)


TABLES = [Table("commits", kind="commit", passages=_passages, export=False, words=("text", "files"), reread=_drop)]
