"""What this store has for its person's other machines: no excluded work, and nothing of teammates'."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import NamedTuple

import orjson

from hardwon.capture.project_queries import FORMER_ID, NAMED, ProjectQueries
from hardwon.core.model import LEARNED_KINDS, Json
from hardwon.exchange import news, writing
from hardwon.exchange.queries import ExchangeQueries
from hardwon.store import Store, catalogue
from hardwon.store.catalogue import Table, parts
from hardwon.store.database import UntypedRow
from hardwon.syncing import clocks
from hardwon.syncing.queries import SyncQueries, Version

# The bulk of a store, by the column that names its item. It is read only when that item has changed.
_BULK = {"events": "session", "findings": "session", "changes": "session", "output_chunks": "output"}
_ITEM = {"sessions": "id", "outputs": "id", **_BULK}
# What each store works out, or dates again, for itself. It is no news to the others.
_OWN = {
    "projects": ("name", "root", "remote", "is_repository"),
    "sessions": ("started_at", "last_at", "live_at"),
    "events": ("at",),
    "memories": ("outgrown", "file_gone"),
    "gates": ("replayed", "ordinary"),
    "changes": ("turn",),
    "anchors": ("root",),
}
_TELLING_KEYS = ("remote:", FORMER_ID, NAMED)  # a project's others say where it lies on one machine


class Page(NamedTuple):
    table: Table
    rows: list[Json]


class Offer:
    def __init__(self, store: Store, exclude: tuple[str, ...]) -> None:
        self._store, self._exclusions = store, news.Exclusions(store, exclude)
        self._hidden: set[str] = set()  # the ids of rows that stay here, as does all that needs them
        self._hidden_sessions: set[str] = set()  # by the agents' own ids
        self.parents: dict[str, Json] = {}  # projects, sessions and outputs, which go along with their rows

    def pages(self, sent: Mapping[str, str]) -> Iterator[Page | dict[str, str]]:
        """Each item's bulk is followed by its version, and is left out if `sent` has that."""
        store, queries = self._store, ExchangeQueries(self._store)
        self._hidden = {one.id for one in ProjectQueries(store).all() if self._exclusions.has_project(one)}
        for table in catalogue.exported().values():
            for stored in () if table.within or table.name in _BULK else queries.pages(table, None):
                rows = self._offered(table, stored)
                if table.name in ("projects", "sessions", "outputs"):
                    self.parents |= {row["id"]: row for row in rows}
                if table.name in ("sessions", "outputs"):
                    yield from self._items(table, rows, {row["id"]: row for row in stored}, sent)
                else:
                    yield Page(table, rows)

    def _items(
        self, table: Table, rows: list[Json], stored: dict[str, UntypedRow], sent: Mapping[str, str]
    ) -> Iterator[Page | dict[str, str]]:
        for row in rows:
            id = row["id"]
            version = (
                news.session_version(stored[id]) if table.name == "sessions" else str(version_of(table, row).stamp)
            )
            if sent.get(id) != version:
                yield Page(table, [row])
                for bulk in (one for one in map(catalogue.table, _BULK) if table.name in one.needs.values()):
                    for page in ExchangeQueries(self._store).pages(bulk, None, (_BULK[bulk.name], id)):
                        yield Page(bulk, [writing.travelling(self._store, bulk, one) for one in page])
                yield {id: version}

    def _offered(self, table: Table, stored: list[UntypedRow]) -> list[Json]:
        columns = [column for column, parent in table.needs.items() if parent == "events"]
        events = {row[column] for row in stored for column in columns}
        events |= {quote["event"] for row in stored for quote in row.get("evidence", ())}
        sessions = SyncQueries(self._store).sessions_of(events := events - {None, ""})
        self._hidden |= {id for id in events if sessions.get(id) not in self.parents}
        rows = []
        for row in stored:
            if table.name == "memories":
                row = self._without_hidden_quotes(row)
            if not self._is_hidden(table, row):
                rows.append(writing.travelling(self._store, table, row))
            elif table.kind:
                self._hidden.add(row["id"])
                self._hidden_sessions.update([row["native_id"]] if table.name == "sessions" else ())
        return clocks.in_order(self._store, table, rows)

    def _without_hidden_quotes(self, memory: UntypedRow) -> UntypedRow:
        """What was drawn from hidden work goes with it, as in `forget`."""
        quotes = [
            one
            for one in memory["evidence"]
            if one["event"] not in self._hidden and one["session"] not in self._hidden_sessions
        ]
        is_drawn = memory["kind"] in LEARNED_KINDS or not (quotes or memory["author"] == "user")
        if len(quotes) < len(memory["evidence"]) and is_drawn:
            self._hidden.add(memory["id"])
        return memory | {"evidence": quotes}

    def _is_hidden(self, table: Table, row: UntypedRow) -> bool:
        if row.get("received") or not self._hidden.isdisjoint([row.get("id"), *map(row.get, table.needs)]):
            return True
        # A project that began during this reading goes next time. Without it in their file, rows are not taken in.
        if table.needs.get("project") == "projects" and row["project"] and row["project"] not in self.parents:
            return True
        if table.name == "sessions":
            return self._exclusions.has_session(row)
        return row.get("author") != "user" and (
            row.get("session") in self._hidden or row.get("session") in self._hidden_sessions
        )


def version_of(table: Table, row: Json) -> Version:
    """The same on every machine, and after a release has added a column."""
    own = ("project", *_OWN.get(table.name, ()))
    content = {
        name: row[name] for name, one in table.travelling.items() if name not in own and row[name] != one.default
    }
    content |= {"ended_at": bool(row["ended_at"])} if table.name == "sessions" else {}
    if table.name == "projects":
        row = row | {"project_keys": [one for one in row["project_keys"] if one["key"].startswith(_TELLING_KEYS)]}
    inside = [[version_of(part, one) for one in row[part.name]] for part in parts(table)]
    words = [content.get(name) for name in (*table.key, *table.words)]
    return Version(
        stamp=_hash(table.name, content, [[one.stamp for one in some] for some in inside]),
        words=_hash(table.name, words, [[one.words for one in some] for some in inside]),
        item=row[_ITEM[table.name]] if table.name in _ITEM else "",
    )


def _hash(*values: object) -> int:
    hashed = blake2b(orjson.dumps(values, option=orjson.OPT_SORT_KEYS), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)
