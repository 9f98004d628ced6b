"""Moves the spool into the store. A record is deleted only after its commit, and is harmless to read twice."""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from hardwon.capture import clock, projects, revising
from hardwon.capture.ingest import Ingest
from hardwon.capture.spool import FORMAT, Spool, events_of, session_of
from hardwon.core import diagnostics
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError
from hardwon.core.files import private_folder, remove_file
from hardwon.core.model import Json, Place, SessionRef
from hardwon.gates.queries import GateQueries
from hardwon.ledger.queries import LedgerQueries
from hardwon.lessons.queries import TrialQueries
from hardwon.outputs import accounts
from hardwon.outputs import storing as outputs
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.store.upgrade import UpgradeQueries
from hardwon.told.queries import RecallQueries

_BATCH = 100
_OPENED_WITHIN = 3600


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
    waiting = spool.waiting() + accounts.spilled(config.home)
    outputs.take_in(
        store, config.home, wait, stop
    )  # after the listing, so that each is in before the call that made it
    quick = [path for path in waiting if path.suffix not in (".log", ".saved")]
    for start in range(0, len(quick), _BATCH):
        new += _store_records(store, spool, quick[start : start + _BATCH], wait)
        if stop():
            return new
    for path in waiting if logs else ():
        if path.suffix == ".log" and not stop():
            new += _store_records(store, spool, [path], wait, config)
        elif path.suffix == ".saved" and (record := _load(path)) and outputs.take_saved(store, config, record, stop):
            remove_file(path)
    clock.redate(store, time.time(), wait)
    return new


def _store_records(
    store: Store, spool: Spool, paths: list[Path], wait: float | None, config: Config | None = None
) -> int:
    try:
        records = {path: record for path in paths if (record := _load(path))}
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


def _load(path: Path) -> Json | None:
    try:
        record: Json = json.loads(path.read_bytes())
    except FileNotFoundError:  # another process was quicker
        return None
    return record if record["format"] <= FORMAT else None


def _write(store: Store, records: dict[Path, Json], wait: float | None) -> int:
    ingest, events = Ingest(store, live=True), []
    for path, record in records.items():
        if path.suffix == ".events":
            session, place = session_of(record)
            ingest.add_session(session, place, record["at"], ended=record["ended"])
            for event in events_of(record, session):
                ingest.add_event(event)
                events.append(event)
    with store.transaction(wait):
        ingest.commit()
        outputs.claim(store, events)
        if any(record["format"] < FORMAT for record in records.values()):  # an earlier release masked these
            UpgradeQueries(store).note(("", ""))
        for path, record in records.items():
            if path.suffix == ".recall":
                _log_recall(store, record)
            elif path.suffix == ".exposure":
                for lesson, withheld in record["arms"].items():
                    TrialQueries(store).expose({**record, "memory": lesson, "withheld": int(withheld)})
            elif path.suffix == ".account":
                outputs.enter_account(store, record)
            elif path.suffix == ".gate":
                project = projects.find(store, Place(**record["place"]))
                blank = {"subject": ""} if TombstoneQueries(store).among([_session_key(record["entry"])]) else {}
                GateQueries(store).log({**record["entry"], **blank, "project": project.id if project else ""})
            elif path.suffix == ".files":
                LedgerQueries(store).add_sightings(record["session"], record["sightings"])
            elif path.suffix == ".opened":
                RecallQueries(store).mark_opened(record["item"], record["at"] - _OPENED_WITHIN, record["at"])
    return ingest.counts["events"]


def _log_recall(store: Store, record: Json) -> None:
    if TombstoneQueries(store).among([*record["items"], _session_key(record["recall"])]):
        return
    project = projects.find(store, Place(**record["place"]))
    RecallQueries(store).add({**record["recall"], "project": project.id if project else ""}, record["items"])
    if record["recall"]["id"].endswith("00"):  # about one time in 256
        RecallQueries(store).trim()


def _session_key(entry: Json) -> str:
    """A forgotten session may still be running."""
    return SessionRef(entry["agent"], entry["session"]).key


def _catch_up(store: Store, config: Config, records: dict[Path, Json]) -> int:
    from hardwon.capture.importer import Importer

    logs = [log for record in records.values() if (log := Path(record["log"])).is_file()]
    importer = Importer(store, config)
    imported = importer.read(importer.pending(logs))
    revising.disown(store, [key for record in records.values() for key in record.get("untyped", ())])
    return imported.prompts + imported.tool_calls


def until(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline
