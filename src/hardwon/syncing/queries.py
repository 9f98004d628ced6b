"""What this store knows the sync folder to hold."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypedDict

from hardwon.store.database import in_batches
from hardwon.store.queries import Queries

HELD, SPOILT, GONE = "held", "spoilt", "gone"


class FileRow(TypedDict):
    name: str
    size: int
    is_sealed: int
    state: str
    waits: str
    missed_at: float


class Version(NamedTuple):
    """Of one row."""

    stamp: int
    words: int
    item: str


class SyncQueries(Queries):
    def files(self) -> dict[str, FileRow]:
        return {row["name"]: row for row in self.db.rows("SELECT * FROM synced_files", FileRow)}

    def next_number(self) -> int:
        return self._reserve("synced_files")

    def add_file(
        self, name: str, size: int, is_sealed: bool, rows: Iterable[Version], waits: Mapping[str, Collection[str]]
    ) -> None:
        awaited = json.dumps({table: sorted(ids) for table, ids in waits.items() if ids}) if any(waits.values()) else ""
        row = {"name": name, "size": size, "is_sealed": int(is_sealed), "state": HELD, "waits": awaited, "missed_at": 0}
        self.db.insert("synced_files", [row], "ON CONFLICT (name) DO UPDATE SET waits = excluded.waits, state = 'held'")
        self.db.insert("synced_rows", [one._asdict() | {"file": name} for one in rows], "ON CONFLICT DO NOTHING")

    def set_state(self, names: Collection[str], state: str) -> None:
        """What they hold no longer counts as being in the folder."""
        for batch in in_batches(list(names)):
            rows = "FROM synced_rows WHERE file IN (:names)"
            with self.db.transaction():
                self.db.execute(f"DELETE FROM synced_items WHERE item IN (SELECT item {rows})", names=batch)
                self.db.execute(f"DELETE {rows}", names=batch)
                self.db.execute(
                    "UPDATE synced_files SET state = :state WHERE name IN (:names)", state=state, names=batch
                )

    def drop_files(self, names: Collection[str]) -> None:
        for batch in in_batches(list(names)):
            with self.db.transaction():
                self.set_state(batch, GONE)
                self.db.execute("DELETE FROM synced_files WHERE name IN (:names)", names=batch)

    def note_missed(self, names: Collection[str], at: float) -> None:
        for batch in in_batches(list(names)):
            with self.db.transaction():
                self.db.execute("UPDATE synced_files SET missed_at = :at WHERE name IN (:names)", at=at, names=batch)

    def held_among(self, stamps: Collection[int]) -> set[int]:
        select = "SELECT stamp FROM synced_rows WHERE stamp IN (:stamps)"
        return {stamp for batch in in_batches(list(stamps)) for stamp in self.db.column(select, stamps=batch)}

    def words_in(self, name: str) -> list[int]:
        return self.db.column("SELECT words FROM synced_rows WHERE file = :name", name=name)

    def versions(self) -> dict[str, str]:
        return dict(self.db.tuples("SELECT item, version FROM synced_items"))

    def version_of(self, item: str) -> str:
        return str(self.db.value("SELECT version FROM synced_items WHERE item = :item", item=item) or "")

    def note_versions(self, versions: Mapping[str, str]) -> None:
        if rows := [{"item": item, "version": version} for item, version in versions.items()]:
            with self.db.transaction():
                self.db.insert("synced_items", rows, "ON CONFLICT (item) DO UPDATE SET version = excluded.version")

    def deletions(self) -> str:
        """It changes whenever something is forgotten."""
        select = "SELECT (SELECT COUNT(*) FROM forgotten), COALESCE(SUM(times), 0) FROM revivals"
        return "{} {}".format(*self.db.tuples(select)[0])

    def times(self, rulings: Collection[str]) -> dict[str, tuple[float, str]]:
        select = "SELECT ruling, latest, gist FROM synced_times WHERE ruling IN (:rulings)"
        rows = (row for batch in in_batches(list(rulings)) for row in self.db.tuples(select, rulings=batch))
        return {ruling: (latest, gist) for ruling, latest, gist in rows}

    def note_times(self, times: Mapping[str, tuple[float, str]]) -> None:
        rows = [{"ruling": ruling, "latest": latest, "gist": gist} for ruling, (latest, gist) in times.items()]
        conflict = "ON CONFLICT (ruling) DO UPDATE SET latest = excluded.latest, gist = excluded.gist"
        self.db.insert("synced_times", rows, conflict)

    def sessions_of(self, events: Collection[str]) -> dict[str, str]:
        select = "SELECT id, session FROM events WHERE id IN (:ids)"
        return dict(row for batch in in_batches(list(events)) for row in self.db.tuples(select, ids=batch))
