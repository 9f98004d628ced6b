"""In a shared store, what belongs to other people. An import must not do to it what `forget` would refuse to."""

from collections.abc import Collection
from functools import cached_property

from hardwon.exchange.queries import ExchangeQueries
from hardwon.forgetting import traces
from hardwon.forgetting.traces import TraceQueries, cells_of
from hardwon.store import Store

_OF_EVENTS = ("events", "changes", "output_chunks")  # too many to walk through, and known by other rows' ids


class Teammates:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.private = ExchangeQueries(store).private_to_others()  # the ids of their global memories

    def hit_by(self, tombstones: Collection[str]) -> set[str]:
        """Those that would take something of theirs."""
        if not (tombstones and self._store.shared):
            return set()
        return ExchangeQueries(self._store).others_events(tombstones) | self._keys.intersection(tombstones)

    @cached_property
    def _projects(self) -> set[str]:
        store = self._store
        return {row["project"] for row in TraceQueries(store).rows("sessions") if store.is_teammates(row)}

    @cached_property
    def _keys(self) -> set[str]:
        """Where teammates work too, what names no person is theirs as well."""
        store, keys = self._store, set[str]()
        for table in (one for one in traces.holders() if one.name not in _OF_EVENTS):
            for row in TraceQueries(store).rows(table.name):
                is_joint = bool(table.kind or table.is_held) and row["owning_project"] in self._projects
                if row["owning_person"] != store.person if row["owning_person"] else is_joint:
                    keys.update(row[name] for name in ("id", "wording", "fingerprint") if name in row)
                    if traces.has_cell_tombstones(table):
                        keys.update(cell.tombstone for cell in cells_of(table.name, row))
        return keys
