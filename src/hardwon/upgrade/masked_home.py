"""Clears the files in the home that can still hold what has just been masked in the store."""

import contextlib
from pathlib import Path

from hardwon.brief import ready
from hardwon.capture.log_queries import LogQueries
from hardwon.core.errors import StoreError
from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.redact import redact
from hardwon.outputs import files as output_files
from hardwon.store import Store, backups, migrations


def note_stale_backups(home: Path) -> None:
    """Before the first change, so that no crash can lose the fact."""
    if not (stale := Home(home).stale_backups).is_set():
        stale.set(b"The copies of the store here hold secrets, and are about to be replaced.\n")


def clear(store: Store, home: Path) -> None:
    """Snapshots and briefs are the caller's to write again."""
    with store.transaction():
        LogQueries(store).drop_places()  # a log's cursor can hold its title
    folder = Home(home)
    folder.remove_cache()
    ready.discard(home)
    copies = [path for path in output_files.present(home) if path.suffix in (output_files.KEPT, ".rejected")]
    for path in (*folder.drafts(), *copies):
        path.unlink(missing_ok=True)
    for path in (*folder.rejected.glob("*"), *folder.logs()):
        if (safe := redact(text := path.read_text("utf-8", "replace"))) != text:
            write_atomically(path, safe.encode())
    if folder.stale_backups.is_set():
        store.scrub()
        _replace_backups(store, home)
        folder.stale_backups.clear()


def _replace_backups(store: Store, home: Path) -> None:
    """The steps that follow still have a copy to fall back on, if there is room for one."""
    old = Home(home).store_backups()
    for path in old:
        path.unlink(missing_ok=True)
    if old:
        with contextlib.suppress(StoreError), store.transaction():
            schema = migrations.statements(store.column_types, migrations.MIGRATIONS)
            backups.take(store, home, len(migrations.MIGRATIONS), schema)
