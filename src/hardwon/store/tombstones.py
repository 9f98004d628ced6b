"""What the user has asked to forget."""

from collections.abc import Sequence

from hardwon.core.model import digest
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


def of_words(table: str, key: Sequence[object], column: str, value: object) -> str:
    """A wiped cell's tombstone: a hash of its place and its words, which is enough to know it in an old export."""
    return "w" + digest(table, *map(str, key), column, str(value))


def of_labels(session: str, branch: str, title: str) -> dict[str, str]:
    """The tombstones that would keep this branch and this title off a session, each with its column."""
    labels = {"branch": branch, "title": title}
    return {of_words("sessions", [session], column, value): column for column, value in labels.items()}


class TombstoneQueries(Queries):
    def add(self, ids: Sequence[str], at: float) -> None:
        self.db.insert("forgotten", [{"id": id, "at": at} for id in ids], "ON CONFLICT DO NOTHING")

    def all(self) -> set[str]:
        return set(self.db.column("SELECT id FROM forgotten"))

    def count(self) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM forgotten"))

    def among(self, ids: Sequence[str]) -> set[str]:
        if not self.db.value("SELECT 1 FROM forgotten LIMIT 1"):
            return set()
        select = "SELECT id FROM forgotten WHERE id IN (:ids)"
        return {id for batch in in_batches(ids) for id in self.db.column(select, ids=batch)}

    def lift(self, id: str) -> None:
        """The user wants it back. That is counted, so that an older export cannot forget it again."""
        if self.discard(id):
            conflict = "ON CONFLICT (id) DO UPDATE SET times = revivals.times + 1"
            self.db.insert("revivals", [{"id": id, "times": 1}], conflict)

    def discard(self, id: str) -> bool:
        return bool(self.db.execute("DELETE FROM forgotten WHERE id = :id", id=id))
