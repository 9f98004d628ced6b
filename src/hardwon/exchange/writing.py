"""Writes an export from one snapshot of the store, a page at a time."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core import files
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import DIARY, Json
from hardwon.core.times import iso
from hardwon.core.version import VERSION
from hardwon.exchange import codec, framing
from hardwon.exchange.queries import ExchangeQueries
from hardwon.exchange.records import Exported
from hardwon.store import Store, catalogue
from hardwon.store.catalogue import Table
from hardwon.store.database import UntypedRow


def write(store: Store, stream: IO[bytes], project: str | None, now: float) -> Exported:
    counts = Counter[str]()
    with store.snapshot():
        header = {
            "version": VERSION,
            "at": iso(now),
            "person": store.person,
            "machine": store.identity.machine,
            "projects": len(ProjectQueries(store).all()) if project is None else 1,
        }
        writer = framing.ExportWriter(stream, header)
        for table, row in rows(store, None if project is None else [project]):
            writer.add(table, row)
            counts[table] += row.get("kind") != DIARY or table != "memories"
        writer.end()
    stream.flush()
    counted = {name: counts[name] for name in ("projects", "sessions", "events", "memories", "tasks")}
    return Exported(None, writer.size, tombstones=counts["forgotten"], **counted)


def rows(store: Store, projects: Sequence[str] | None) -> Iterator[tuple[str, Json]]:
    """Of these projects, where '' is what is global, or of everything. Each comes with its table's name."""
    for table in (table for table in catalogue.exported().values() if not table.within):
        for page in ExchangeQueries(store).pages(table, projects):
            yield from ((table.name, travelling(store, table, row)) for row in page)


def travelling(store: Store, table: Table, row: UntypedRow) -> Json:
    if table.name == "reflections":
        row = row | {"through": ExchangeQueries(store).last_read(row["session"], row["through"])}
    return codec.plain(table, row)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of an earlier export only once it is whole and on the disk."""
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Name a file, or pass --markdown.")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be renamed over
        with open(path, "wb") as stream:
            yield stream
        return
    path = Path(os.path.realpath(path))
    if not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}.")
    if path.exists() and path.stat().st_size and not framing.is_export(path):
        raise InvalidInput(f"{path} is not an export, so it was left as it is. Name another file.")
    with files.replacing(path, sync=True) as stream:
        yield stream
