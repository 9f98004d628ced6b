"""Makes the folder hold all that this store offers, and no words that it has forgotten.

A file that must go is spoilt: its rows count as unsent, and it is deleted once they are in a new one.
"""

import io
import os
import time
from collections import defaultdict
from collections.abc import Callable

import orjson

from hardwon.core import zstd
from hardwon.core.model import Json, digest
from hardwon.core.times import iso
from hardwon.core.version import VERSION
from hardwon.exchange import framing
from hardwon.exchange.queries import ExchangeQueries
from hardwon.store import Store, catalogue
from hardwon.store.catalogue import Table
from hardwon.syncing import clocks
from hardwon.syncing.folder import SyncFolder
from hardwon.syncing.keys import Keys
from hardwon.syncing.offering import Offer, Page, version_of
from hardwon.syncing.queries import GONE, HELD, SPOILT, SyncQueries, Version

_FILE_BYTES = 2**20  # before compression. The receiver merges a file in one transaction
_SMALL_BYTES, _MOST_SMALL = 50_000, 128
# A file that another machine has replaced can vanish before its successor arrives, with the news of a deletion.
_MISSING_SECONDS = 3600
_PURGED = "purged"  # among the items' versions


class Purge:
    """Whether the folder may hold what this store has since forgotten or excluded."""

    def __init__(self, store: Store, exclude: tuple[str, ...]) -> None:
        self._queries, self._exclude = SyncQueries(store), exclude

    def cause(self) -> str:
        return digest(self._queries.deletions(), *sorted(set(self._exclude)))

    def is_due(self) -> bool:
        return self._queries.version_of(_PURGED) != self.cause()

    def note_done(self, cause: str) -> None:
        self._queries.note_versions({_PURGED: cause})

    def demand(self) -> None:
        self.note_done("")


class Sender:
    def __init__(self, store: Store, exclude: tuple[str, ...], folder: SyncFolder, keys: Keys) -> None:
        self._store, self._exclude, self._folder, self._keys = store, exclude, folder, keys
        self._queries = SyncQueries(store)
        self._rows: dict[str, dict[Version, Json]] = defaultdict(dict)  # for the next file, by table
        self._versions: dict[str, str] = {}  # of the items that are whole once it is written
        self._parents: set[str] = set()  # the ids of those that it has
        self._size = self.files = 0

    def run(self, stop: Callable[[], bool], *, is_patient: bool) -> bool:
        """Returns whether it finished. Unless it `is_patient`, a missing file is replaced at once."""
        self._folder.remove_drafts(everyones=False)
        self._keys.mark_folder()
        self._note_missing(_MISSING_SECONDS * is_patient)
        self._purge()
        self._spoil_unfit()
        if not self._send(stop):
            return False
        spoilt = [name for name, row in self._queries.files().items() if row["state"] == SPOILT and not row["waits"]]
        self._queries.set_state(spoilt, GONE)
        self._folder.remove(name for name, row in self._queries.files().items() if row["state"] == GONE)
        return True

    def _note_missing(self, patience: float) -> None:
        folder, now = self._folder, time.time()
        held = {name: row for name, row in self._queries.files().items() if row["state"] == HELD}
        missing = {name for name, row in held.items() if not folder.has(name, row["size"])}
        self._queries.note_missed([name for name in held.keys() - missing if held[name]["missed_at"]], 0)
        self._queries.note_missed([name for name in missing if not held[name]["missed_at"]], now)
        lost = {name for name in missing if abs(now - (held[name]["missed_at"] or now)) >= patience}
        damaged = set(filter(folder.is_own, lost))
        self._queries.set_state(damaged, SPOILT)
        self._queries.drop_files(lost - damaged)

    def _purge(self) -> None:
        """It keeps only the files whose words the store still has, so an earlier wording goes too."""
        purge = Purge(self._store, self._exclude)
        if purge.is_due():
            cause, held = purge.cause(), [name for name, row in self._queries.files().items() if row["state"] == HELD]
            pages = Offer(self._store, self._exclude).pages({}) if held else ()
            kept = {version_of(one.table, row).words for one in pages if isinstance(one, Page) for row in one.rows}
            self._queries.set_state(
                [name for name in held if not kept.issuperset(self._queries.words_in(name))], SPOILT
            )
            self._folder.remove_drafts(everyones=True)
            purge.note_done(cause)

    def _spoil_unfit(self) -> None:
        """Plain files in an encrypted folder, and this machine's small ones once they are many."""
        held = [row for row in self._queries.files().values() if row["state"] == HELD]
        small = [row["name"] for row in held if row["size"] < _SMALL_BYTES and self._folder.is_own(row["name"])]
        plain = [row["name"] for row in held if self._keys and not row["is_sealed"]]
        self._queries.set_state(plain + small * (len(small) > _MOST_SMALL), SPOILT)

    def _send(self, stop: Callable[[], bool]) -> bool:
        offer, revivals = Offer(self._store, self._exclude), ExchangeQueries(self._store).revivals()
        for one in offer.pages(self._queries.versions()):
            if isinstance(one, Page):
                versions = [version_of(one.table, row) for row in one.rows]
                held = self._queries.held_among([version.stamp for version in versions])
                for version, row in zip(versions, one.rows, strict=True):
                    if version.stamp not in held:
                        self._add(offer, one.table, row, version)
            else:
                self._versions |= one
            # An output's text is merged only along with its row.
            is_mid_output = isinstance(one, Page) and one.table.name in ("outputs", "output_chunks")
            if not is_mid_output and self._size >= _FILE_BYTES and (not self._write(revivals) or stop()):
                return False
        return self._write(revivals)

    def _add(self, offer: Offer, table: Table, row: Json, version: Version) -> None:
        if version not in self._rows[table.name]:
            self._rows[table.name][version] = row
            self._size += len(orjson.dumps(row))
            for column, name in table.needs.items():
                if (parent := offer.parents.get(row[column])) and row[column] not in self._parents:
                    self._parents.add(row[column])
                    self._add(offer, catalogue.table(name), parent, version_of(catalogue.table(name), parent))

    def _write(self, revivals: dict[str, int]) -> bool:
        """Each file says which life of a forgotten id its rows are from. Returns False if that changed under it."""
        store, rows = self._store, self._rows
        if revivals != ExchangeQueries(store).revivals():
            return False
        if self._size:
            table = catalogue.table("revivals")
            lives = [{"id": id, "times": times} for id, times in revivals.items()]
            rows[table.name] = {version_of(table, row): row for row in lives}
            data = self._packed()
            with store.transaction():
                number = self._queries.next_number()
            name = self._folder.write(number, data, is_sealed=bool(self._keys))
            with store.transaction():
                versions = (version for some in rows.values() for version in some)
                self._queries.add_file(name, len(data), bool(self._keys), versions, {})
                for table_name, some in rows.items():
                    clocks.note(store, catalogue.table(table_name), list(some.values()))
            self.files += 1
        self._queries.note_versions(self._versions)
        self._rows, self._versions, self._parents, self._size = defaultdict(dict), {}, set(), 0
        return True

    def _packed(self) -> bytes:
        identity = self._store.identity
        header = {"version": VERSION, "at": iso(time.time()), "person": identity.person, "machine": identity.machine}
        # The same rows must get another name when they are sent again, since a file that has gone stays gone.
        writer = framing.ExportWriter(stream := io.BytesIO(), header | {"nonce": os.urandom(8).hex()})
        for table in catalogue.exported():
            for row in self._rows.get(table, {}).values():
                writer.add(table, row)
        writer.end()
        data = zstd.compress(stream.getbuffer())
        return self._keys.seal(data) if self._keys else data
