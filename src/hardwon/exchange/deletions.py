"""Tombstones from an export: which of them count, and what they take with them.

An id is forgotten, brought back, forgotten again and so on. The store that has got further along that row is right,
and what the other holds of the id is from an earlier life.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.rows import SEEN_IN_LOG
from hardwon.core.model import Json
from hardwon.exchange.queries import ExchangeQueries
from hardwon.exchange.teammates import Teammates
from hardwon.forgetting import leftovers, selection, traces
from hardwon.forgetting.erasing import Eraser
from hardwon.memories import writing
from hardwon.store import Store, catalogue
from hardwon.store.tombstones import TombstoneQueries
from hardwon.told.queries import RecallQueries


class Deletions:
    def __init__(self, store: Store, now: float, *, trusted: bool, everyone: bool) -> None:
        self._store, self._trusted, self._everyone = store, trusted, everyone
        self._teammates = Teammates(store)
        self._ours, self._theirs = ExchangeQueries(store).revivals(), dict[str, int]()
        self._eraser, self._chosen = Eraser(store, now), selection.Selection()
        self.are_due = False
        self.has_hit = False  # whether anything, here or in the export, had been forgotten
        self.has_spared = False  # whether any would have taken a teammate's work

    @property
    def count(self) -> int:
        return sum(self._eraser.counts[kind] for kind in catalogue.kinds() if kind != "project")

    def take_revivals(self, rows: Sequence[Json]) -> None:
        store = self._store
        self._theirs |= {row["id"]: row["times"] for row in rows}
        if ahead := self._allowed([row for row in rows if row["times"] > self._ours.get(row["id"], 0)]):
            ids = [row["id"] for row in ahead]
            ExchangeQueries(store).save(catalogue.table("revivals"), ahead)
            self.has_hit |= any(ExchangeQueries(store).present(name, ids) for name in ("memories", "tasks", "threads"))
            RecallQueries(store).delete_quoting(ids)
            writing.withdraw(store, ids)
            for table in ("forgotten", "tasks", "threads"):
                ExchangeQueries(store).delete_rows(table, "id", ids)

    def take_tombstones(self, rows: Sequence[Json]) -> None:
        known = TombstoneQueries(self._store).among([row["id"] for row in rows])
        if new := self._allowed([row for row in rows if not (row["id"] in known or self._is_outlived(row["id"]))]):
            ExchangeQueries(self._store).save(catalogue.table("forgotten"), new)
            self.are_due = True

    def among(self, ids: Collection[str]) -> set[str]:
        """Those whose rows in this export must not come in."""
        private = self._teammates.private.intersection(ids)
        gone = TombstoneQueries(self._store).among(list(ids)) | set(filter(self._is_outlived, ids))
        self.has_hit |= bool(gone)
        return gone | private

    def without_wiped(self, table: str, rows: list[Json]) -> list[Json]:
        """`forget` also wipes quotes, titles and notes out of rows that stay."""
        if (holder := catalogue.table(table)).item:
            return rows
        cells = [traces.cells_of(table, row) for row in rows]
        gone = TombstoneQueries(self._store).among([cell.tombstone for some in cells for cell in some])
        self.has_hit |= bool(gone)
        blanks = [{cell.column: "" for cell in some if cell.tombstone in gone} for some in cells]
        may_go = set(holder.words if holder.forget == "blank" else ())
        return [row | blank for row, blank in zip(rows, blanks, strict=True) if blank.keys() <= may_go]

    def apply(self) -> None:
        """After the export's rows are in: a memory that loses its evidence here may have got other evidence there."""
        store = self._store
        self._chosen = selection.of_tombstones(store) if self.are_due else self._chosen
        # A fingerprint's tombstone is for a log's report of a hook's event, and not for the same words at another time.
        for id, row in EventQueries(store).by_ids(list(self._chosen.ids["event"])).items():
            if row["seen"] != SEEN_IN_LOG and not TombstoneQueries(store).among([id, row["alias"] or id]):
                self._chosen.ids["event"].remove(id)
        if self._chosen:
            self.has_hit = True
            self._eraser.erase(self._chosen, as_elsewhere=True)

    def clear_leftovers(self, home: Path) -> bool:
        """Once the merge has been committed. Returns whether anything had been deleted."""
        if self._chosen:
            leftovers.clear(self._store, home, self._chosen, self._eraser)
            self._store.scrub()
        return bool(self._chosen)

    def _allowed(self, rows: list[Json]) -> list[Json]:
        rows = [row for row in rows if self._trusted and row["id"] not in self._teammates.private]
        spared = set() if self._everyone else self._teammates.hit_by([row["id"] for row in rows])
        self.has_spared |= bool(spared)
        return [row for row in rows if row["id"] not in spared]

    def _is_outlived(self, id: str) -> bool:
        return self._ours.get(id, 0) > self._theirs.get(id, 0)
