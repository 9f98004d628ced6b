"""Lets old outputs and telemetry go, a short transaction at a time. The call itself, its patch and its error stay.

An event's age counts from when it was stored, so that the history that `setup` imports does not expire at once.
`now` is the believed time of `capture.clock`, which lags behind a clock that has jumped.
"""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from hardwon.capture import reindex
from hardwon.capture.event_queries import EventQueries, pack_detail
from hardwon.core.config import Config
from hardwon.index.queries import PassageQueries
from hardwon.retention.queries import ExpiringCallRow, ExpiringOutputRow, RetentionQueries, telemetry
from hardwon.store import Store
from hardwon.store.database import in_batches
from hardwon.text.digests import EXPIRED_FLAG

DAY = 86_400
_CALLS_AT_ONCE, _CHUNKS_AT_ONCE = 100, 64
_SHORT = 200  # characters. Such an output is a verdict or an id, which learning may read again
_ID = re.compile(r"\b[eo][0-9a-f]{15}\b")


@dataclass(frozen=True, slots=True)
class Expired:
    outputs: int
    telemetry: int  # rows


class Expiry:
    def __init__(self, store: Store, config: Config, now: float, wait: float | None, stop: Callable[[], bool]) -> None:
        self._store, self._config, self._now, self._wait, self._stop = store, config, now, wait, stop
        self._counts: Counter[str] = Counter()
        self._named = {id for text in RetentionQueries(store).memory_texts() for id in _ID.findall(text)}
        self._excess = 0

    def run(self) -> Expired:
        """What `stop` cuts short goes on the next time."""
        store, cap = self._store, self._config.output_megabytes * 2**20
        with store.transaction(self._wait):
            RetentionQueries(store).mark_stored(max(self._now, time.time()), DAY)
        self._excess = RetentionQueries(store).held() - cap if cap and store.size() > cap else 0
        for id in RetentionQueries(store).half_expired():
            self._drop_chunks(id)
        self._outputs()
        self._telemetry()
        while not self._stop() and store.release_space():
            pass
        return Expired(self._counts["outputs"], self._counts["telemetry"])

    def _outputs(self) -> None:
        """Both kinds together, the oldest first. Whatever the cap, an agent has a day to open what a digest names."""
        store, days = self._store, self._config.output_days
        too_old = self._now - days * DAY if days else -1
        old_calls = RetentionQueries(store).stored_by(too_old)
        outputs = [row for row in reversed(RetentionQueries(store).outputs()) if row["id"] not in self._named]

        def is_due(row: ExpiringCallRow | ExpiringOutputRow) -> bool:
            is_old = row["seq"] <= old_calls if "seq" in row else row["at"] <= too_old
            return bool(row.get("learned", 1) and (is_old or (self._excess > 0 and row["at"] < self._now - DAY)))

        while not self._stop():
            calls = list(takewhile(is_due, RetentionQueries(store).next_calls(_CALLS_AT_ONCE)))
            if outputs and is_due(outputs[-1]) and (not calls or outputs[-1]["at"] <= calls[0]["at"]):
                self._expire_output(outputs.pop())
            elif calls:
                with store.transaction(self._wait):
                    for call in takewhile(is_due, calls):
                        self._expire_call(call)
            else:
                return

    def _expire_call(self, row: ExpiringCallRow) -> None:
        store = self._store
        RetentionQueries(store).reach(row["seq"])
        self._excess -= 0 if row["is_cited"] else row["size"] or 0
        call = None if row["is_cited"] or row["id"] in self._named else EventQueries(store).call(row)
        if call and len(call.output) > _SHORT:
            emptied = replace(call, output="", input={**call.input, EXPIRED_FLAG: True})
            RetentionQueries(store).set_detail(row["id"], pack_detail(emptied))
            reindex.items(store, [row["id"]])
            self._counts["outputs"] += 1

    def _expire_output(self, row: ExpiringOutputRow) -> None:
        with self._store.transaction(self._wait):
            RetentionQueries(self._store).mark_expired(row["id"])
            PassageQueries(self._store).delete([row["id"]])
        self._drop_chunks(row["id"])
        self._excess -= row["size"]
        self._counts["outputs"] += 1

    def _drop_chunks(self, output: str) -> None:
        dropped = _CHUNKS_AT_ONCE
        while dropped == _CHUNKS_AT_ONCE and not self._stop():
            with self._store.transaction(self._wait):
                dropped = RetentionQueries(self._store).drop_chunks(output, _CHUNKS_AT_ONCE)

    def _telemetry(self) -> None:
        store, days = self._store, self._config.telemetry_days
        for table in telemetry():
            for batch in in_batches(RetentionQueries(store).surplus(table, self._now - days * DAY if days else 0)):
                if self._stop():
                    return
                with store.transaction(self._wait):
                    RetentionQueries(store).delete_rows(table.name, "id", batch)
                self._counts["telemetry"] += len(batch)
