"""Merges the folder's files that this store has not seen, in whatever order they arrive.

A row that needs one from a file still on its way is left out, and its file is merged again when that is here.
"""

import json
import time
from collections import defaultdict
from collections.abc import Callable

from hardwon.core.config import Config
from hardwon.core.errors import BadExport, HardwonError, NeedsPassphrase, SyncError
from hardwon.core.model import Json, digest
from hardwon.exchange import codec, framing
from hardwon.exchange.merging import Merge
from hardwon.exchange.queries import ExchangeQueries
from hardwon.gates import arming
from hardwon.store import Store
from hardwon.store.catalogue import Table
from hardwon.store.tombstones import TombstoneQueries
from hardwon.syncing import clocks
from hardwon.syncing.folder import SyncFolder
from hardwon.syncing.keys import Keys
from hardwon.syncing.offering import version_of
from hardwon.syncing.queries import GONE, FileRow, SyncQueries
from hardwon.syncing.sending import Purge

_EXCLUDED = "exclude"  # among a file's waits: a hash of the setting, which has kept some of its rows out


class Receiver:
    def __init__(self, store: Store, config: Config, folder: SyncFolder, keys: Keys) -> None:
        self._store, self._config, self._folder, self._keys = store, config, folder, keys
        self._passed: set[str] = set()
        self.files = 0
        self.arriving: set[str] = set()  # the files that are not yet whole on this disk
        self.problem: HardwonError | None = None  # with a file that was passed over for it
        self.has_deleted = False

    def due(self) -> list[str]:
        known = SyncQueries(self._store).files()
        names = (name for name in self._folder.parcels() if name not in self._passed)
        return [name for name in names if name not in known or self._has_waited(known[name])]

    def run(self, stop: Callable[[], bool]) -> bool:
        """Returns whether it finished. The caller holds the learning lock."""
        while due := self.due():
            for name in due:
                if not self._take(name):
                    self._passed.add(name)
                elif stop():
                    return False
        return True

    def _has_waited(self, file: FileRow) -> bool:
        if not file["waits"] or file["state"] == GONE:
            return False
        store, waits = self._store, json.loads(file["waits"])
        return waits.pop(_EXCLUDED, self._exclusions()) != self._exclusions() or any(
            ExchangeQueries(store).present(table, ids) or TombstoneQueries(store).among(ids)
            for table, ids in waits.items()
        )

    def _exclusions(self) -> list[str]:
        return [digest(*sorted(set(self._config.exclude)))]

    def _take(self, name: str) -> bool:
        is_sealed = self._folder.is_sealed(name)
        if self._keys and not is_sealed and name not in SyncQueries(self._store).files():  # anyone could have made it
            self.problem = SyncError(
                f"{self._folder.copies[name][0].path} is not encrypted, so it was not taken in. "
                "Run `hardwon sync --encrypt` on the machine that wrote it, or delete it."
            )
            return False
        if not (data := self._folder.read(name)):
            self.arriving.add(name)
            return False
        try:
            self._merge(name, len(data), is_sealed, *framing.unpacked(self._keys.open(data) if is_sealed else data))
        except NeedsPassphrase as error:
            self.problem = error
        except (BadExport, ValueError) as error:
            self.problem = BadExport(f"{self._folder.copies[name][0].path} was not taken in: {error}")
        else:
            self.files += 1
            return True
        return False

    def _merge(self, name: str, size: int, is_sealed: bool, header: Json, records: list[tuple[int, Json]]) -> None:
        store, exclude, now = self._store, self._config.exclude, time.time()
        rows: dict[Table, list[Json]] = defaultdict(list)
        for table, row in (codec.checked(record) for _, record in records):
            rows[table].append(row)
        versions = [version_of(table, row) for table, some in rows.items() for row in some]
        with store.transaction():
            purge = Purge(store, exclude)
            was_clean = not (purge.is_due() and SyncQueries(store).files())
            arming.keep_up(store, now)
            for table, some in rows.items():
                clocks.before_merge(store, table, some)
            merge = Merge(
                store, now, trusted=True, everyone=False, project=None, exclude=exclude, schema=header["schema"]
            )
            merge.take(records)
            for table, some in rows.items():
                clocks.after_merge(store, table, some)
            waits = self._waits(merge, rows)
            SyncQueries(store).add_file(name, size, is_sealed, versions, waits)
            purge.note_done(purge.cause() if was_clean and not merge.deletions.has_hit else "")
        self.has_deleted |= merge.deletions.clear_leftovers(self._config.home)

    def _waits(self, merge: Merge, rows: dict[Table, list[Json]]) -> dict[str, list[str]]:
        """A row that the file itself holds will not come from another."""
        store, waits = self._store, {_EXCLUDED: self._exclusions()} if merge.excluded else {}
        own = {(table.name, row[table.key[0]]) for table, some in rows.items() for row in some}
        for table, ids in merge.missing.items():
            ids -= ExchangeQueries(store).present(table, ids) | TombstoneQueries(store).among(list(ids))
            waits[table] = [id for id in ids if (table, id) not in own]
        return waits
