"""Lets a change outrank the version that it was made to, whatever either machine's clock said.

The merge goes by time. So a ruling that is dated before the latest one that this store had seen is sent, and merged,
as of just after that. The store's own dates may differ, since `capture.clock` pulls back what lies in the future.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.core.model import Json, digest
from hardwon.exchange.queries import ExchangeQueries
from hardwon.memories.tables import ruled_at
from hardwon.store import Store
from hardwon.store.catalogue import Table
from hardwon.store.versions import A_MOMENT
from hardwon.syncing.queries import SyncQueries


class Ruling(NamedTuple):
    time: str  # a column
    gist: tuple[str, ...]  # the columns that a person sets


_RULINGS = {
    "memories": [Ruling("updated_at", ("status", "author", "superseded_by", "text", "tags"))],
    "gates": [Ruling("switched_at", ("switch",)), Ruling("formed_at", ("source", "form"))],
    "triggers": [Ruling("changed_at", ("conditions",))],
    "feedback": [Ruling("at", ("verdict", "note"))],
    "mutes": [Ruling("at", ("is_muted",))],
    "team_rules": [Ruling("trusted_at", ("entry",))],
    "tasks": [Ruling("updated_at", ("state", "title", "next_action", "blocker", "depends_on", "notes"))],
    "threads": [Ruling("updated_at", ("state", "question", "next_action", "conclusion", "hypotheses"))],
}


def in_order(store: Store, table: Table, rows: Sequence[Json]) -> list[Json]:
    """The rows, each dated no earlier than what it replaced."""
    found = list(rows)
    for ruling in _RULINGS.get(table.name, ()):
        names = _names(table, ruling, found)
        known = SyncQueries(store).times(names.values())
        for at, name in names.items():
            latest, gist = known.get(name, (0.0, ""))
            row, least = found[at], latest + A_MOMENT * (gist != _gist(ruling, found[at]))
            if row[column := _column(table, ruling, row)] <= latest:
                found[at] = row | {column: least}
    return found


def note(store: Store, table: Table, rows: Sequence[Json]) -> None:
    """These versions, which are `in_order`, are the latest."""
    for ruling in _RULINGS.get(table.name, ()):
        named = {name: rows[at] for at, name in _names(table, ruling, rows).items()}
        times = {name: (row[_column(table, ruling, row)], _gist(ruling, row)) for name, row in named.items()}
        SyncQueries(store).note_times(times)


def before_merge(store: Store, table: Table, incoming: Sequence[Json]) -> None:
    stored = _stored(store, table, incoming)
    ExchangeQueries(store).save(
        table, [row for row, old in zip(in_order(store, table, stored), stored, strict=True) if row != old]
    )


def after_merge(store: Store, table: Table, incoming: Sequence[Json]) -> None:
    note(store, table, in_order(store, table, _stored(store, table, incoming)))


def _stored(store: Store, table: Table, rows: Sequence[Json]) -> list[Json]:
    if table.name not in _RULINGS:
        return []
    key, queries = table.key[0], ExchangeQueries(store)
    return queries.with_parts(table, queries.having(table.name, key, {row[key] for row in rows}))


def _column(table: Table, ruling: Ruling, row: Json) -> str:
    """A restored memory keeps its date. An agent's that nobody has ruled on goes by that."""
    is_agents = table.name == "memories" and row["author"] == "agent" and not row["restored_at"]
    return ruled_at(row) if table.name == "memories" and not is_agents else ruling.time


def _names(table: Table, ruling: Ruling, rows: Sequence[Json]) -> dict[int, str]:
    """Of the rows that somebody has ruled on, by their places. What learning writes, each store writes alike."""
    return {
        at: digest(table.name, ruling.time, *(row[name] for name in table.key))
        for at, row in enumerate(rows)
        if row[_column(table, ruling, row)] > 0 and (table.name == "memories" or row.get("author") != "learned")
    }


def _gist(ruling: Ruling, row: Json) -> str:
    return digest(*(str(row[name]) for name in ruling.gist))
