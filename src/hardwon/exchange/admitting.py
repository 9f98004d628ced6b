"""Decides which of an export's rows may come in, and puts them under this store's ids."""

import re
from collections import defaultdict
from collections.abc import Callable

from hardwon.capture import reindex
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.rows import SEEN_IN_LOG, SEEN_LIVE
from hardwon.core.model import LEARNED_KINDS, Json, SessionRef
from hardwon.exchange import codec, twins
from hardwon.exchange.deletions import Deletions
from hardwon.exchange.queries import ExchangeQueries
from hardwon.store import Store, catalogue
from hardwon.store.catalogue import Table

_EVENT_ID = re.compile(r"\be[0-9a-f]{15}\b")
_INTERIM = 0  # a change's `seen`, while its turn was open


class Admission:
    def __init__(self, store: Store, deletions: Deletions, now: float, *, trusted: bool) -> None:
        self._store, self._deletions, self._now, self._trusted = store, deletions, now, trusted
        self.projects = {"": ""}  # by their ids in the file
        self.changed_sessions: set[str] = set()
        self.new_memories: set[str] = set()
        self.strangers: set[str] = set()  # people whose global memories were kept out of a shared store
        self.missing = defaultdict[str, set[str]](set)  # by table: the ids for want of which rows were left out
        self._renamed: dict[str, str] = {}  # events, by their ids in the file
        self._special: dict[str, Callable[[list[Json]], list[Json]]] = {
            "events": self._events,
            "findings": self._findings,
            "memories": self._memories,
            "gate_log": self._gate_log,
            "team_rules": self._team_rules,
            "feedback": self._feedback,
            "reflections": self._reflections,
            "changes": self._changes,
            "tasks": self._work,
            "threads": self._work,
        }

    def admitted(self, table: Table, rows: list[Json]) -> list[Json]:
        """Without those that are forgotten, or hang on something that is not here."""
        rows = self._deletions.without_wiped(table.name, rows)
        for column in (column for one, column in catalogue.said_of_events() if one is table):
            rows = [row | {column: self._renamed.get(row[column], row[column])} for row in rows]
        if table.is_held and not self._trusted:
            rows = [row for row in rows if row["project"]]
        if table.key == ("id",):
            gone = self._deletions.among([row["id"] for row in rows])
            rows = [row for row in rows if row["id"] not in gone]
        for column, parent in table.needs.items():
            if parent == "projects":
                rows = [row | {column: self.projects[row[column]]} for row in rows if row[column] in self.projects]
            else:
                there = self._there(parent, {row[column] for row in rows} - {None})
                rows = [row for row in rows if row[column] is None or row[column] in there]
        return self._special[table.name](rows) if table.name in self._special else rows

    def _there(self, table: str, ids: set[str]) -> set[str]:
        if table == "memories" and not self._trusted:
            ids = ids & self.new_memories
        present, gone = ExchangeQueries(self._store).present(table, ids), self._deletions.among(ids)
        self.missing[table] |= ids - present - gone - {""}
        return present - gone

    def _events(self, rows: list[Json]) -> list[Json]:
        """Twins are merged under the hook's id."""
        store, table = self._store, catalogue.table("events")
        keys = [{row["alias"], row["fingerprint"] if row["seen"] == SEEN_IN_LOG else None} for row in rows]
        gone = self._deletions.among({key for some in keys for key in some if key})
        rows = [row for row, some in zip(rows, keys, strict=True) if gone.isdisjoint(some)]
        found, admitted = twins.of_events(store, rows), []
        for row in rows:
            if not (twin := found.get(row["id"])):
                admitted.append(row)
            elif self._trusted and row["seen"] & SEEN_LIVE and not twin["seen"] & SEEN_LIVE:
                renamed = codec.plain(table, twin) | {"id": row["id"], "alias": twin["id"]}
                ExchangeQueries(store).save(table, [codec.stored(table, renamed)])
                ExchangeQueries(store).hand_on_event(twin["id"], row["id"])
                reindex.items(store, [twin["id"], row["id"]])
                admitted.append(row)
            else:
                self._renamed[row["id"]] = twin["id"]
                admitted.append(row | {"id": twin["id"], "alias": row["id"]})
        return admitted

    def _findings(self, rows: list[Json]) -> list[Json]:
        """Those of a session that is as it was are no newer than this store's own."""
        rows = [row for row in rows if row["session"] in self.changed_sessions]
        gone = self._deletions.among({id for row in rows for id in _EVENT_ID.findall(row["data"])})
        return [row for row in rows if gone.isdisjoint(_EVENT_ID.findall(row["data"]))]

    def _memories(self, rows: list[Json]) -> list[Json]:
        """As `forget` would have left them."""
        for quote in (quote for row in rows for quote in row["evidence"]):
            quote["event"] = self._renamed.get(quote["event"], quote["event"])
        there = self._there("events", {one["event"] for row in rows for one in row["evidence"]})
        known, admitted = ExchangeQueries(self._store).present("memories", [row["id"] for row in rows]), []
        for row in rows:
            evidence = [quote for quote in row["evidence"] if not quote["event"] or quote["event"] in there]
            if len(evidence) < len(row["evidence"]):
                # What was drawn from tool activity holds its events' words. It is drawn again from the rest.
                if row["author"] == "learned" and row["kind"] in LEARNED_KINDS:
                    is_coming = any(quote["event"] in self.missing["events"] for quote in row["evidence"])
                    if row["status"] == "archived" and not is_coming:
                        self._deletions.take_tombstones([{"id": row["id"], "at": self._now}])
                    continue
                if not evidence and row["id"] not in known:
                    continue
            if not row["project"] and self._store.is_teammates(row):
                self.strangers.add(row["person"])
            else:
                admitted.append(row | {"evidence": self._deletions.without_wiped("evidence", evidence)})
        return admitted

    def _gate_log(self, rows: list[Json]) -> list[Json]:
        gates = self._there("gates", {row["gate"] for row in rows} - {None})
        rows = [row for row in rows if row["gate"] is None or row["gate"] in gates]
        keys = {row["id"]: SessionRef(row["agent"], row["session"]).key for row in rows if row["subject"]}
        gone = self._deletions.among(set(keys.values()))
        return [row | {"subject": ""} if keys.get(row["id"]) in gone else row for row in rows]

    def _team_rules(self, rows: list[Json]) -> list[Json]:
        """That someone else trusts a repository's file is not the user's trust in it."""
        return rows if self._trusted else []

    def _feedback(self, rows: list[Json]) -> list[Json]:
        """A thumb on a call decides what a gate may count as ordinary work, so a stranger's stays with their calls."""
        if self._trusted:
            return rows
        events = EventQueries(self._store).by_ids([row["event"] for row in rows if row["event"]])
        return [row for row in rows if not row["event"] or events[row["event"]]["person"] != self._store.person]

    def _reflections(self, rows: list[Json]) -> list[Json]:
        rows = [row | {"through": self._renamed.get(row["through"], row["through"])} for row in rows]
        events = EventQueries(self._store).by_ids(list(self._there("events", {row["through"] for row in rows})))
        return [row | {"through": events[row["through"]]["seq"]} for row in rows if row["through"] in events]

    def _changes(self, rows: list[Json]) -> list[Json]:
        """What was seen in mid-turn has made way for the whole turn's change, unless the session is news."""
        return [row for row in rows if row["seen"] != _INTERIM or row["session"] in self.changed_sessions]

    def _work(self, rows: list[Json]) -> list[Json]:
        gone = self._deletions.among({row["session"] for row in rows})
        return [row | {"session": ""} if row["session"] in gone else row for row in rows]
