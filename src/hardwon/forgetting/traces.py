"""Finds and wipes a user's words, in every place where the tables' descriptions say that they can be."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypedDict

from hardwon.capture.row_types import SessionRow
from hardwon.core import zstd
from hardwon.store import catalogue, tombstones
from hardwon.store.catalogue import Table
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.store.queries import Queries

_PAGE = 250
_CALL = ("events", "detail")


class OrphanQuoteRow(TypedDict):
    """Evidence from an event that has been forgotten."""

    memory: str
    event: str
    kind: str
    author: str
    project: str


class Cell(NamedTuple):
    table: str
    key: tuple[Any, ...]
    column: str
    tombstone: str


def holders() -> list[Table]:
    """The tables that can hold words or a project's contents. Events come first, since the rest quote them."""
    found = (table for table in catalogue.tables() if table.words or table.is_held)
    return sorted(found, key=lambda table: table.name != "events")


def cell(table: str, row: AnyRow, column: str) -> Cell:
    key = tuple(row[name] for name in catalogue.table(table).key)
    return Cell(table, key, column, tombstones.of_words(table, key, column, row[column]))


def cells_of(table: str, row: AnyRow) -> list[Cell]:
    """The `id` of what a project holds is among them, so that it goes with its project whatever its words are."""
    one = catalogue.table(table)
    columns = (*one.words, "id") if one.is_held and not one.kind else one.words
    return [cell(table, row, column) for column in columns if row[column]]


def has_cell_tombstones(table: Table) -> bool:
    """A learned memory that may be drawn again keeps its id, so its words have tombstones too."""
    return not table.item or table.name == "memories"


def words(table: str, column: str, value: str | bytes | None) -> str:
    """As they were written: unpacked, and without JSON's escapes."""
    if not value:
        return ""
    text = value if isinstance(value, str) else zstd.decompress(value).decode(errors="replace")
    return json_words(text) if column in catalogue.table(table).json or (table, column) == _CALL else text


def json_words(text: str) -> str:
    return "\n".join(_strings(json.loads(text)))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for part in value:
            yield from _strings(part)
    elif value is not None:
        yield str(value)


def _owner(table: Table, column: str, alias: str = "t") -> str:
    """SQL for a row's `project` or `person`: its own, or that of the first row that it needs. '' is nobody's."""
    if column == "person" and table.person:
        return table.person.format(t=alias)
    if column in table.columns:
        return f"{alias}.{column}"
    if not (link := next((name for name in table.needs if name != "project"), "")):
        return "''"
    parent, inner = catalogue.table(table.needs[link]), f"{alias}_{link}"
    found = f"{inner}.{parent.key[0]} = {alias}.{link}"
    return f"(SELECT {_owner(parent, column, inner)} FROM {parent.name} {inner} WHERE {found})"


def _of_session(table: Table) -> str:
    """SQL: the rows that can quote the session with this `:key` and the agent's own `:id`."""
    taught = "IN (SELECT memory FROM evidence WHERE session = :id)"
    by_column = {
        "session": "session IN (:key, :id)",
        "event": "event IN (SELECT id FROM events WHERE session = :key)",
        "memory": f"memory {taught}",
    }
    itself = {"sessions": "id = :key", "memories": f"id {taught}", "events": ""}
    return itself.get(table.name, next((sql for name, sql in by_column.items() if name in table.columns), ""))


class TraceQueries(Queries):
    def rows(self, table: str, project: str | None = None, after: Sequence[Any] | None = None) -> Iterator[UntypedRow]:
        """In the order of their key, each with its `owning_project` and `owning_person`."""
        holder = catalogue.table(table)
        its_project, its_person = _owner(holder, "project"), _owner(holder, "person")
        last = dict(zip(holder.key, after or (), strict=False))
        key, marks = ", ".join(f"t.{name}" for name in holder.key), ", ".join(f":{name}" for name in holder.key)
        while rows := self.db.rows(
            f"""SELECT t.*, COALESCE({its_project}, '') AS owning_project,
                       COALESCE({its_person}, '') AS owning_person
                FROM {table} t WHERE (:all OR {its_project} = :project) {f"AND ({key}) > ({marks})" if last else ""}
                ORDER BY {key} LIMIT :limit""",
            all=project is None,
            project=project or "",
            limit=_PAGE,
            **last,
        ):
            yield from rows
            last = {name: rows[-1][name] for name in holder.key}

    def drawn_from(self, session: SessionRow) -> Iterator[tuple[str, UntypedRow]]:
        """The rows that can hold excerpts of a session's events, each with its table."""
        for table in holders():
            if where := _of_session(table):
                select = f"SELECT * FROM {table.name} WHERE {where}"
                yield from (
                    (table.name, row) for row in self.db.rows(select, key=session["id"], id=session["native_id"])
                )

    def rewrite(self, table: str, row: UntypedRow, changes: UntypedRow) -> None:
        """A row whose key would change is derived, and goes."""
        key = catalogue.table(table).key
        columns = ", ".join(f"{name} = :{name}" for name in changes)
        action = f"DELETE FROM {table}" if changes.keys() & key else f"UPDATE {table} SET {columns}"
        where = " AND ".join(f"{name} = :{name}" for name in key)
        self.db.execute(f"{action} WHERE {where}", **changes | {name: row[name] for name in key})

    def places(self) -> set[str]:
        selects = (f"SELECT {column} FROM {table.name}" for table in catalogue.tables() for column in table.places)
        return set(self.db.column(" UNION ".join(selects)))

    def wipe(self, cells: Sequence[Cell]) -> None:
        for table, key, column, _ in cells:
            holder = catalogue.table(table)
            is_blanked = holder.forget == "blank" and column not in holder.key
            action = f"UPDATE {table} SET {column} = ''" if is_blanked else f"DELETE FROM {table}"
            where = " AND ".join(f"{name} = :{name}" for name in holder.key)
            self.db.execute(f"{action} WHERE {where}", **dict(zip(holder.key, key, strict=True)))

    def of_sessions(self, table: str, native_ids: Sequence[str]) -> list[UntypedRow]:
        """For the tables that know a session by the agent's own id."""
        return self._rows_of(f"SELECT * FROM {table} WHERE session IN (:ids)", UntypedRow, native_ids)

    def recall_ids(self) -> set[str]:
        return set(self.db.column("SELECT id FROM recalls"))

    def drop_summaries(self, project: str, since: float) -> None:
        """Briefs and checkpoints retell sessions in lines that name no item."""
        self.db.execute(
            "DELETE FROM recalls WHERE project = :project AND at >= :since AND source IN ('brief', 'checkpoint')",
            project=project,
            since=since,
        )

    def unfounded(self, memories: Sequence[str]) -> list[str]:
        """Those that have no evidence left."""
        return [id for id in memories if not self.db.value("SELECT 1 FROM evidence WHERE memory = :id LIMIT 1", id=id)]

    def subagents(self, agent: str, native_id: str) -> list[SessionRow]:
        select = "SELECT * FROM sessions WHERE parent = :id AND agent = :agent"
        return self.db.rows(select, SessionRow, id=native_id, agent=agent)

    def entombed(self, table: str, *columns: str) -> list[str]:
        """The first of `columns`, in the rows where any of them has a tombstone."""
        where = " OR ".join(f"{column} IN (SELECT id FROM forgotten)" for column in columns)
        return self.db.column(f"SELECT DISTINCT {columns[0]} FROM {table} WHERE {where}")

    def quoting_the_forgotten(self) -> list[OrphanQuoteRow]:
        """Evidence that outlived its event, with its memory's `kind` and `author`."""
        return self.db.rows(
            """SELECT v.memory, v.event, m.kind, m.author, m.project FROM evidence v JOIN memories m ON m.id = v.memory
               WHERE v.event IN (SELECT id FROM forgotten)""",
            OrphanQuoteRow,
        )

    def drop_project(self, project: str) -> bool:
        """With its logs, unless it still holds something. Returns whether it went."""
        held = [f"{table.name} WHERE project = :id" for table in catalogue.held()]
        held.append("notes n JOIN note_files f ON f.id = n.file WHERE f.project = :id")
        if any(self.db.value(f"SELECT 1 FROM {rows} LIMIT 1", id=project) for rows in held):
            return False
        for table in catalogue.tables():
            if table.has_project:
                self.db.execute(f"DELETE FROM {table.name} WHERE project = :id", id=project)
        return bool(self.db.execute("DELETE FROM projects WHERE id = :id", id=project))
