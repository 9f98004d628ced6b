"""Masks the rows of an export that an earlier release wrote, before any of them is stored."""

from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries, blank_session
from hardwon.capture.withholding import Viewpoint
from hardwon.core.model import Json
from hardwon.exchange import codec, former_memories, masked_rows
from hardwon.store import Store
from hardwon.store.catalogue import Table, parts

LAST_SCHEMA = 16  # whose exports need it


class Remasking:
    def __init__(self, store: Store, exclude: tuple[str, ...]) -> None:
        self._store, self._exclude = store, exclude
        self._found: set[str] = set()  # in the events, which come before all excerpts of them but a session's title
        self._views: dict[str, Viewpoint] = {}  # by output

    def masked(self, table: Table, rows: list[Json]) -> list[Json]:
        if not table.words:
            return rows
        secrets = masked_rows.worth_seeking(self._found) if table.name != "events" else []
        return [safe for row in rows if (safe := self._row(table, row, secrets))]

    def _row(self, table: Table, given: Json, secrets: list[str]) -> Json | None:
        row = codec.stored(table, given)
        if table.name == "events":
            session = SessionQueries(self._store).get(row["session"]) or blank_session(row["session"])
            changes = masked_rows.event(row, session, self._exclude, self._found)
        elif table.name == "output_chunks":
            changes = masked_rows.chunk(row, self._views[row["output"]]) if row["output"] in self._views else {}
        else:
            view = self._view(row) if table.name in ("outputs", "changes") else None
            if view and table.name == "outputs":
                if masked_rows.is_withheld(row, view):
                    return None
                self._views[row["id"]] = view
            changes = masked_rows.other(table.name, row, secrets, view)
        if table.name == "memories":
            changes |= former_memories.later_columns(row | changes)
        own = {part.name: self.masked(part, given[part.name]) for part in parts(table)}
        return (codec.plain(table, row | changes) if changes else given) | own

    def _view(self, row: Json) -> Viewpoint:
        owner = SessionQueries(self._store).get(row["session"]) if "session" in row else None
        project = None if owner else ProjectQueries(self._store).get(row["project"])
        return Viewpoint(owner["root"] if owner else project.root if project else "", self._exclude)
