"""What the user has asked to forget."""

from collections.abc import Sequence

from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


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
