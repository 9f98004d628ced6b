"""Brings a store up to this version's schema.

The files in all `schema` folders are one numbered series. A released one is never edited: add the next.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from hardwon.core.errors import StoreTooNew
from hardwon.store import backups
from hardwon.store.database import Store

MIGRATIONS = sorted(Path(__file__).parents[1].glob("*/schema/[0-9]*.sql"), key=lambda file: file.name)


def version(database: Store) -> int:
    return int(database.value("SELECT version FROM hardwon_schema")) if database.has_table("hardwon_schema") else 0


def migrate(database: Store, migrations: list[Path] = MIGRATIONS, home: Path | None = None) -> None:
    """A store that holds anything is first backed up into `home`."""
    if _usable_version(database, len(migrations)) == len(migrations):
        return
    database.prepare()
    with database.transaction():
        found = _usable_version(database, len(migrations))  # another process may have been first
        if home and 0 < found < len(migrations):
            backups.take(database, home, found, statements(database.column_types, migrations[:found]))
        for statement in statements(database.column_types, migrations[found:]):
            database.execute(statement)
        database.execute("UPDATE hardwon_schema SET version = :version", version=len(migrations))


def statements(column_types: Mapping[str, str], migrations: list[Path]) -> list[str]:
    script = re.sub(r"--.*", "", "\n".join(file.read_text("utf-8") for file in migrations))
    for ours, its in column_types.items():
        script = script.replace(f" {ours}", f" {its}")
    return list(filter(str.strip, script.split(";")))


def _usable_version(database: Store, latest: int) -> int:
    found = version(database)
    if found > latest:
        raise StoreTooNew(
            f"The store {database.name} was written by a newer Hardwon (format {found}; this one reads up to "
            f"{latest}) and has been left untouched. Upgrade Hardwon."
        )
    return found
