"""Masks all that an old store holds by today's rules, and then clears the copies of it in the home.

Ids and fingerprints stay, so that a log or an export that is read again matches what is stored or forgotten.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator

from hardwon.capture import places, reindex
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries, blank_session
from hardwon.capture.withholding import Viewpoint
from hardwon.core import zstd
from hardwon.core.config import Config
from hardwon.core.model import Place
from hardwon.exchange import masked_rows
from hardwon.forgetting.traces import TraceQueries, holders
from hardwon.notes.queries import NoteQueries
from hardwon.outputs import storing
from hardwon.outputs.queries import OutputQueries
from hardwon.runtime.drain import drain
from hardwon.store import Store, catalogue
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.told.queries import RecallQueries
from hardwon.upgrade import masked_home

_SECONDS = 0.2


def step(store: Store, config: Config, after: str) -> str | None:
    tables = [table.name for table in holders()]  # what is taken out of events is then sought in their excerpts
    if not after:
        drain(store, config, logs=False)
        return json.dumps([tables[0], None])
    table, key = json.loads(after)
    if not table:
        masked_home.clear(store, config.home)
        return None
    batch, deadline = _Batch(store, config), time.monotonic() + _SECONDS
    for row in TraceQueries(store).rows(table, after=key):
        batch.read(table, row)
        if time.monotonic() > deadline:
            place = [table, [row[name] for name in catalogue.table(table).key]]
            break
    else:
        place = [next(iter(tables[tables.index(table) + 1 :]), ""), None]
    batch.write()
    return json.dumps(place)


class _Batch:
    """The slow work is done in `read`, outside any transaction."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._changes: list[tuple[str, UntypedRow, UntypedRow]] = []
        self._secrets = defaultdict[str, set[str]](set)  # by session
        self._outputs: list[str] = []  # to delete
        self._note_files: list[str] = []  # likewise
        self._sessions: dict[str, tuple[SessionRow, tuple[str, ...]]] = {}

    def read(self, table: str, row: UntypedRow) -> None:
        if table == "events":
            session, exclude = self._session(row["session"])
            changes = masked_rows.event(row, session, exclude, found := set[str]())
            if changes:
                self._secrets[row["session"]] |= found
        elif table == "output_chunks":
            output = OutputQueries(self._store).by_ids([row["output"]]).get(row["output"])
            changes = masked_rows.chunk(row, self._view_of(output) if output else Viewpoint("", ()))
        elif table in ("changes", "sightings"):
            session, exclude = self._session(row["session"])
            changes = masked_rows.other(table, row, view=Viewpoint(session["root"], exclude))
        else:
            changes = masked_rows.other(table, row)
        if table == "outputs" and masked_rows.is_withheld(row, self._view_of(row)):
            self._outputs.append(row["id"])
        elif table == "notes" and Viewpoint("", ()).objection(
            [NoteQueries(self._store).by_ids([row["id"]])[row["id"]]["path"]]
        ):
            self._note_files.append(row["file"])
        elif changes:
            self._changes.append((table, row, changes))

    def write(self) -> None:
        store = self._store
        if not (self._changes or self._outputs or self._note_files):
            return
        masked_home.note_stale_backups(self._config.home)
        with store.transaction():
            storing.forget(store, self._outputs, time.time())
            NoteQueries(store).delete_files(self._note_files)
            items = [id for change in self._changes for id in self._rewrite(*change)]
            items += [id for change in self._excerpts() for id in self._rewrite(*change)]
            RecallQueries(store).delete_quoting(items)
            reindex.items(store, items)

    def _rewrite(self, table: str, row: UntypedRow, changes: UntypedRow) -> list[str]:
        """Returns the item whose passages this outdates, if any."""
        store = self._store
        TraceQueries(store).rewrite(table, row, changes)
        if table == "output_chunks":
            old, new = (zstd.decompress(one["data"]) for one in (row, changes))
            OutputQueries(store).resize(row["output"], len(new) - len(old), new.count(b"\n") - old.count(b"\n"))
            return [row["output"]]
        if table == "events" and changes.keys() & {"text", "error"}:
            TraceQueries(store).drop_summaries(row["owning_project"], row["at"])
        return [row["id"]] if catalogue.table(table).passages else []

    def _excerpts(self) -> Iterator[tuple[str, UntypedRow, UntypedRow]]:
        for key, found in self._secrets.items():
            secrets = masked_rows.worth_seeking(found)
            for table, row in TraceQueries(self._store).drawn_from(self._session(key)[0]) if secrets else ():
                if changes := masked_rows.other(table, row, secrets):
                    yield table, row, changes

    def _session(self, key: str) -> tuple[SessionRow, tuple[str, ...]]:
        """With the exclusions that bear on it. An excluded project's own sessions stay until they are forgotten."""
        if key not in self._sessions:
            session = SessionQueries(self._store).get(key) or blank_session(key)
            is_own = not self._store.is_teammates(session)
            self._sessions[key] = session, self._exclusions(session["project"], session["folder"]) if is_own else ()
        return self._sessions[key]

    def _view_of(self, output: AnyRow) -> Viewpoint:
        if event := EventQueries(self._store).by_ids([output["event"] or ""]).get(output["event"]):
            session, exclude = self._session(event["session"])
            return Viewpoint(session["folder"], exclude)
        project = ProjectQueries(self._store).get(output["project"])
        root = project.root if project else ""
        return Viewpoint(root, () if self._store.is_teammates(output) else self._exclusions(output["project"], root))

    def _exclusions(self, project: str, folder: str) -> tuple[str, ...]:
        exclude, known = self._config.exclude, ProjectQueries(self._store).get(project)
        is_inside = known and places.is_excluded(Place(known.root, remote=known.remote), folder, exclude)
        return () if is_inside or Viewpoint(folder, exclude).is_excluded(".") else exclude
