"""Moves the spool into the store. A record is deleted only after its commit, and is harmless to read twice."""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from hardwon import wiring
from hardwon.capture import clock, revising
from hardwon.capture.ingest import Ingest
from hardwon.capture.spool import FORMAT, Spool, events_of, session_of
from hardwon.core import diagnostics
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError
from hardwon.core.files import private_folder, remove_file
from hardwon.core.loading import load
from hardwon.core.model import Json
from hardwon.store import Store
from hardwon.store.upgrade import UpgradeQueries

_BATCH = 100


def drain(
    store: Store,
    config: Config,
    *,
    wait: float | None = None,
    logs: bool = True,
    stop: Callable[[], bool] = lambda: False,
) -> int:
    """Returns how many events were new. `logs` also catches up on the logs that hooks have pointed to."""
    spool, new = Spool(config.home), 0
    waiting = spool.waiting()
    for name in wiring.BEFORE_SPOOL:  # after the listing, so that an output is in before the call that made it
        waiting += load(name)(store, config.home, wait, stop)
    quick = [path for path in waiting if _kind(path) not in ("log", *wiring.SPOOLED_SLOWLY)]
    for start in range(0, len(quick), _BATCH):
        new += _store_records(store, spool, quick[start : start + _BATCH], wait)
        if stop():
            return new
    for path in waiting if logs else ():
        if _kind(path) == "log" and not stop():
            new += _store_records(store, spool, [path], wait, config)
        elif take := wiring.SPOOLED_SLOWLY.get(_kind(path)):
            record = _read(path)
            if record and load(take)(store, config, record, stop):
                remove_file(path)
    clock.redate(store, time.time(), wait)
    return new


def _store_records(
    store: Store, spool: Spool, paths: list[Path], wait: float | None, config: Config | None = None
) -> int:
    try:
        records = {path: record for path in paths if (record := _read(path))}
        new = _catch_up(store, config, records) if config else _write(store, records, wait)
    except (HardwonError, OSError):
        raise  # the store's trouble, not the record's: it waits for a better day
    except Exception as error:
        if len(paths) > 1:
            return sum(_store_records(store, spool, [path], wait) for path in paths)
        diagnostics.report(spool.folder.parent, f"spool record {paths[0].name}", error)
        shutil.move(paths[0], private_folder(spool.rejected) / paths[0].name)  # it may have spilled to another disk
        return 0
    for path in records:
        remove_file(path)
    return new


def _kind(path: Path) -> str:
    return path.suffix[1:]


def _read(path: Path) -> Json | None:
    try:
        record: Json = json.loads(path.read_bytes())
    except FileNotFoundError:  # another process was quicker
        return None
    return record if record["format"] <= FORMAT else None


def _write(store: Store, records: dict[Path, Json], wait: float | None) -> int:
    ingest, events = Ingest(store, live=True), []
    for path, record in records.items():
        if _kind(path) == "events":
            session, place = session_of(record)
            ingest.add_session(session, place, record["at"], ended=record["ended"])
            for event in events_of(record, session):
                ingest.add_event(event)
                events.append(event)
    with store.within(ingest.only_project() if store.shared else ""), store.transaction(wait):
        ingest.commit()
        for after in wiring.AFTER_EVENTS:
            load(after)(store, events)
        if any(record["format"] < FORMAT for record in records.values()):  # an earlier release masked these
            UpgradeQueries(store).note(("", ""))
        for path, record in records.items():
            if name := wiring.SPOOLED.get(_kind(path)):
                load(name)(store, record)
    return ingest.counts["events"]


def _catch_up(store: Store, config: Config, records: dict[Path, Json]) -> int:
    from hardwon.capture.importer import Importer

    logs = [log for record in records.values() if (log := Path(record["log"])).is_file()]
    importer = Importer(store, config)
    imported = importer.read(importer.pending(logs))
    revising.disown(store, [key for record in records.values() for key in record.get("untyped", ())])
    return imported.prompts + imported.tool_calls
