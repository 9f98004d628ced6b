"""`doctor --repair`. A damaged store is copied aside before anything opens it, and is never deleted.

While it is salvaged every other process's writes are refused, so hooks' events wait in the spool.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from hardwon.capture import places, reindex
from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.config import Config
from hardwon.core.errors import StoreError
from hardwon.core.files import locked, private_folder
from hardwon.core.home import Home
from hardwon.core.model import Place
from hardwon.gates import arming
from hardwon.repair import pages, salvage
from hardwon.repair.records import Salvaged
from hardwon.store import Store, catalogue, sqlite
from hardwon.worker import control as worker

_WRITER_WAIT = 60.0
_PARTS = ("", "-wal")


def salvage_if_damaged(config: Config) -> Salvaged | None:
    """This process must not have the store open: closing a copy's source would take its locks away."""
    path = Home(config.home).store
    if config.database_url or not path.is_file():
        return None
    with locked(Home(config.home).repair_lock):
        worker.stop(config.home)
        folder = Path(tempfile.mkdtemp(prefix=_stamp(), dir=private_folder(Home(config.home).damaged)))
        try:
            _copy_at_rest(path, folder)
            damage = _damage(folder / path.name)
        except BaseException:
            shutil.rmtree(folder)  # only a copy so far
            raise
        if not damage:
            shutil.rmtree(folder)
            with contextlib.suppress(OSError):
                folder.parent.rmdir()
            return None
        rescue = _replace(path, folder / path.name)
    return Salvaged(damage, str(folder), dict(+rescue.rows), tuple(sorted(rescue.incomplete)), rescue.cut)


def rebuild(store: Store, home: Path) -> int:
    """All that is derived, but for learning, which is left due. Returns how many items' passages were wrong."""
    with store.transaction():
        _restore_projects(store)
        arming.mend(store, time.time())
        SessionQueries(store).offer_again(None)
    Home(home).remove_cache()
    for snapshot in Home(home).snapshots.glob("*.json"):
        if not _is_json(snapshot):  # a sound one keeps the gates in force until it is written again
            snapshot.unlink()
    return reindex.everything(store)


def _readers() -> salvage.Readers:
    """A gate's form is left out, since the rebuild compiles an unreadable one again."""
    found = {(table.name, column): read for table in catalogue.tables() for column, read in table.json.items()}
    return {place: read for place, read in found.items() if place != ("gates", "form")}


def _copy_at_rest(path: Path, folder: Path) -> None:
    """Copied again if a write that had begun earlier, or a checkpoint, changed the files meanwhile."""
    for _ in range(10):
        before = _versions(path)
        _copy(path, folder)
        if not pages.read_log(Path(f"{folder / path.name}-wal"), pages.page_size_of(path)).is_broken:
            _await_writer(path)  # which would have SQLite discard a broken log
        if _versions(path) == before:
            return
    raise StoreError(f"Another program keeps changing {path}. Stop it, and try again.")


def _await_writer(path: Path) -> None:
    with contextlib.closing(sqlite3.connect(path, timeout=_WRITER_WAIT, isolation_level=None)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:  # where it is too damaged to begin, nobody is writing
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise StoreError(f"Another program is holding {path}. Stop it, and try again.") from error


def _copy(path: Path, folder: Path) -> None:
    for part in _PARTS:
        copy = folder / (path.name + part)
        copy.unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            if Path(f"{path}{part}").stat().st_size or not part:
                shutil.copy(f"{path}{part}", copy)


def _versions(path: Path) -> list[tuple[int, int]]:
    found = []
    for part in _PARTS:
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(f"{path}{part}")
            found += [(status.st_size, status.st_mtime_ns)] if status.st_size else []
    return found


def _damage(copy: Path) -> str:
    if pages.read_log(Path(f"{copy}-wal"), pages.page_size_of(copy)).is_broken:
        return "its write-ahead log is broken"
    try:
        with contextlib.closing(sqlite3.connect(copy.as_uri() + "?mode=ro", uri=True)) as connection:
            return (
                sqlite.damage_in(connection, "integrity_check")
                or salvage.damage_in_catalogue(connection)
                or salvage.damage_in_values(connection, _readers())
            )
    except sqlite3.DatabaseError as error:
        if not sqlite.is_damage(error):
            raise StoreError(f"The store could not be examined: {error}.") from error
        return str(error)
    finally:
        Path(f"{copy}-shm").unlink(missing_ok=True)


def _replace(path: Path, copy: Path) -> salvage.Rescue:
    draft = path.with_name(path.name + ".salvaging")
    for stale in path.parent.glob(draft.name + "*"):  # of a repair that was killed
        stale.unlink()
    draft.touch(0o600)
    try:
        rescue = salvage.rescue(copy, draft, _readers())
        for kept in copy.parent.iterdir():
            with kept.open("r+b") as file:
                os.fsync(file.fileno())
        for part in ("-wal", "-shm"):  # SQLite would apply the old log to the new file
            Path(f"{path}{part}").unlink(missing_ok=True)
        draft.replace(path)
    except sqlite3.Error as error:
        raise StoreError(f"The salvage failed, and {path} is as it was: {error}.") from error
    finally:
        draft.unlink(missing_ok=True)
    return rescue


def _restore_projects(store: Store) -> None:
    """Their rows and keys, where those were lost, from the folders of their sessions."""
    keys = ProjectQueries(store).keys()
    for id, root in ProjectQueries(store).in_use().items():
        project = ProjectQueries(store).get(id)
        if not project or id not in keys.values():
            root = project.root if project else root
            place = places.locate(root) if os.path.isabs(root) else Place(root, exists=False)
            place = replace(place, remote=place.remote or (project.remote if project else ""))
            top = place.repository or place.root
            made = Project(id, 0, places.name_of(place), top, places.hosted(place.remote), int(bool(place.repository)))
            ProjectQueries(store).save(project or made, [key for key in places.keys(place) if key not in keys])


def _is_json(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return True


def _stamp() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime())
