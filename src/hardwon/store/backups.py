"""Copies of the store in the home: from before a migration, and from before a salvage."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from hardwon.core.errors import StoreError
from hardwon.core.files import private_folder
from hardwon.core.home import Home
from hardwon.store.database import Store

_KEPT = 2


def take(database: Store, home: Path, version: int, schema: Sequence[str]) -> Path:
    """Call it as the only writer. `schema` is the statements that made this version."""
    folder = Home(home).backups
    name = f"store-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-format{version}{database.backup_suffix}"
    draft = folder / "store-unfinished"  # one name, so that a killed backup's is overwritten by the next
    try:
        private_folder(folder)
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
        database.back_up(draft, schema)
        descriptor = os.open(draft, os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        draft.replace(folder / name)
    except (OSError, StoreError) as error:
        if draft.exists():
            draft.unlink()
        raise StoreError(
            f"The store {database.name} needs a migration, and was left as it is, because it could not be backed up "
            f"to {folder} first: {getattr(error, 'strerror', None) or error}"
        ) from error
    for old in sorted(folder.glob("store-2*"))[:-_KEPT]:
        old.unlink(missing_ok=True)
    return folder / name


def stored(home: Path) -> list[Path]:
    return sorted([*Home(home).store_backups(), *Home(home).damaged.glob("*")])
