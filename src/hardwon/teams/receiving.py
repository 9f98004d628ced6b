"""Keeps this store's copies of teammates' work in one project equal to the team's database.

Nothing that comes from there changes a session or a memory that was made here, or a rule that the user has trusted.
"""

import json
import time
from collections.abc import Callable, Collection
from pathlib import Path

from hardwon.capture import reindex
from hardwon.core import diagnostics
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, Json
from hardwon.exchange import codec
from hardwon.exchange.merging import break_cycles
from hardwon.exchange.queries import ExchangeQueries
from hardwon.store import Store, catalogue
from hardwon.store.tombstones import TombstoneQueries
from hardwon.teams import copies
from hardwon.teams.sending import OWN_COLUMNS
from hardwon.teams.server import Address, TeamServer
from hardwon.teams.shares import SHARED_TABLES, KnownItem, Shares, event_ids


class Receiver:
    def __init__(self, store: Store, home: Path, server: TeamServer, shares: Shares, remote: str, project: str) -> None:
        self._store, self._home, self._server, self._shares = store, home, server, shares
        self._remote, self._project = remote, project
        self.changed = False

    def run(self, stop: Callable[[], bool]) -> bool:
        """Returns whether it finished."""
        shares, remote = self._shares, self._remote
        seen, (last, count) = shares.remotes()[remote], self._server.extent(remote)
        if last > seen and not self._take(seen, stop):
            return False
        # A deletion leaves nothing behind there, so only the count shows it.
        if (last < seen or count != shares.count(remote)) and not self._take(0, stop):
            return False
        if last != seen:
            shares.note_seen(remote, last)
        return True

    def _take(self, since: int, stop: Callable[[], bool]) -> bool:
        there, known = self._server.versions(self._remote, since), self._shares.known(self._remote)
        if not since:
            known = self._drop_all_but(there, known)
        for address, version in there.items():
            before = known.get(address)
            if before and before.version.stamp == version.stamp:
                continue
            if stop():
                return False
            if record := self._server.record(address):
                since_change = before.version.change if before and before.version.change < version.change else 0
                try:
                    self._take_item(address, json.loads(record), since_change, is_sent=bool(before and before.sent))
                except (InvalidInput, ValueError, TypeError, KeyError, AttributeError) as error:
                    diagnostics.report(self._home, f"an item of {address.person} in the team's database", error)
            self._shares.note(address, version, before.sent if before else "")
        return True

    def _drop_all_but(self, there: Collection[Address], known: dict[Address, KnownItem]) -> dict[Address, KnownItem]:
        """Returns what is then known. What this store sent and is missing there is thereby sent again."""
        gone = {address for address in known if address not in there}
        offered = {address.item for address in there}
        lost = [address for address in gone if not known[address].sent]
        self.changed |= copies.drop(self._store, self._home, [(one.person, one.item) for one in lost], offered)
        # Two teammates can hold the same item, and the other's now takes its place.
        items = {address.item for address in lost}
        gone |= {address for address, one in known.items() if address.item in items and not one.sent}
        for address in gone:
            self._shares.drop(address)
        return {address: one for address, one in known.items() if address not in gone}

    def _take_item(self, address: Address, record: Json, since: int, *, is_sent: bool) -> None:
        """What this store has sent can have been moved on by another machine of the same person."""
        store, table = self._store, record["table"]
        if table not in SHARED_TABLES or not address.person or TombstoneQueries(store).among([address.item]):
            return
        row = _checked(record, id=address.item, project=self._project, person=address.person)
        old = next(iter(ExchangeQueries(store).having(table, "id", [address.item])), None)
        if table in ("tasks", "threads") and (old or not is_sent):
            self._take_work(table, row, address.person)
        elif is_sent or (old and old["received"] != address.person):
            return
        elif table == "sessions":
            self._take_session(address, row, since)
        elif row["kind"] in MEMORY_KINDS and not (old and old["status"] not in CURRENT_STATUSES):  # retired here
            copies.keep_memory(store, record | {"row": row}, time.time())
        self.changed = True

    def _take_session(self, address: Address, row: Json, since: int) -> None:
        store, there, here = self._store, self._server.event_versions(address), event_ids(self._store, address.item)
        new = there.keys() - here
        new -= TombstoneQueries(store).among(list(new)) | ExchangeQueries(store).present("events", new)
        wanted = new | {id for id in here & there.keys() if there[id].change > since}
        records = map(json.loads, self._server.event_records(address, list(wanted)))
        events = [_checked(record | {"table": "events"}, session=address.item) for record in records]
        events = sorted((one for one in events if one["id"] in wanted), key=lambda one: one["at"])
        with store.transaction():
            ExchangeQueries(store).save(catalogue.table("sessions"), [row])
            ExchangeQueries(store).mark_received("sessions", address.item, address.person)
            ExchangeQueries(store).save(
                catalogue.table("events"), [codec.stored(catalogue.table("events"), one) for one in events]
            )
            reindex.items(store, [one["id"] for one in events])
            ExchangeQueries(store).relearn([address.item])
        copies.drop_events(store, self._home, here - there.keys())

    def _take_work(self, table: str, row: Json, person: str) -> None:
        """The later version stands, whoever made it."""
        store = self._store
        with store.transaction():
            old = next(iter(ExchangeQueries(store).having(table, "id", [row["id"]])), None)
            if old and old["project"] != self._project:
                return
            if old:
                own = {name: old[name] for name in OWN_COLUMNS if name in old}
                row = catalogue.table(table).merge(codec.plain(catalogue.table(table), old), row | own)
            ExchangeQueries(store).save(catalogue.table(table), [row])
            ExchangeQueries(store).mark_received(table, row["id"], old["received"] if old else person)
            break_cycles(store, self._project)


def _checked(record: Json, **ours: str) -> Json:
    """A teammate's later release may have more columns. Raises `ValueError`."""
    columns = catalogue.table(record["table"]).travelling
    row = {name: value for name, value in (record["row"] | ours).items() if name in columns}
    return codec.checked({"table": record["table"], "row": row})[1]
