"""How a feature describes a table, so that export, merge, forget, retention and repair need not name it.

`Table("bookmarks")` is a whole description. What it leaves out is read from the schema, and errs on the safe side: the
rows are exported, all their text can be forgotten, and they stay with their project.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon import wiring
from hardwon.core.loading import load
from hardwon.store import versions
from hardwon.store.database import AnyRow, Store
from hardwon.store.migrations import MIGRATIONS
from hardwon.store.queries import own, visible

if TYPE_CHECKING:
    from hardwon.text.passages import Passage

# Rows, each with an `id`, `project`, `session` and `at`, and their passages.
Indexed = Iterator[tuple[AnyRow, list["Passage"]]]

FROM_SCHEMA: Any = object()


class Column(NamedTuple):
    type: str
    nullable: bool
    default: Any  # None if it has none
    key_rank: int  # its place in the primary key, from 1, or 0
    references: str | None  # a table


@dataclass(eq=False, slots=True)
class Table:
    """In SQL, `{t}` stands for the row."""

    name: str
    _: KW_ONLY
    kind: str = ""  # for rows that people name by id, such as "memory". `forgetting.erasing` removes each kind
    # By column, the table of a row without which this one goes. The first says whose it is.
    needs: Mapping[str, str] = FROM_SCHEMA  # `project`, and the foreign keys
    json: Mapping[str, Callable[[str], object]] = field(default_factory=dict)  # each reader raises on a spoilt value
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    times: tuple[str, ...] = FROM_SCHEMA  # what a wrong clock can date: `at` and `*_at`, outside the key
    passages: Callable[[Store, list[str]], Indexed] | None = None  # what search ranks, of the rows with these ids

    # Export and merge
    export: bool = True
    travels: str = ""  # SQL: which rows are exported. Without it, all but other people's global ones
    local: tuple[str, ...] = ()  # columns that stay behind
    number: str = ""  # a local column that is filled from the counter of the table's name
    within: str = ""  # the column that names the row on whose line these travel
    merge: versions.Rule = versions.latest
    derived: bool = False  # from its event, and so made again when another report of that event takes its place

    # Forgetting
    words: tuple[str, ...] = FROM_SCHEMA  # what is searched and masked: all text but keys, choices and people
    forget: str = "delete"  # a row that matches: "delete", "blank", or a column, such as "memory", whose item goes
    places: tuple[str, ...] = ()  # columns that say where work happened. They stay as long as their project does
    person: str = ""  # SQL: whose the row is. Without it, its `person` or that of the first of `needs`

    # With a `project` column
    follows: str = ""  # for a mere record of the project, SQL: the rows that go when `:new` is split off
    reread: Callable[[Store, str], None] | None = None  # drops a project's rows, where they are not moved
    copied: bool = False  # with its `memory`, when both sides of a split keep that

    # Retention and repair
    expires: bool | str = False  # after `telemetry_days`, by `at`: the viewer's rows, or those for which this SQL holds
    kept: int = 100_000  # the most rows that retention leaves
    rebuilt: bool = False  # so that a repair does not salvage it

    columns: dict[str, Column] = field(init=False)
    key: tuple[str, ...] = field(init=False)
    travelling: dict[str, Column] = field(init=False)

    def __post_init__(self) -> None:
        if self.name not in schema():
            raise ValueError(f"No migration makes the table {self.name}.")
        columns = self.columns = schema()[self.name]
        self.key = tuple(name for rank, name in sorted((one.key_rank, name) for name, one in columns.items()) if rank)
        self.travelling = {name: one for name, one in columns.items() if name not in (*self.local, self.number)}
        if self.needs is FROM_SCHEMA:
            self.needs = {name: column.references for name, column in columns.items() if column.references}
            self.needs |= {"project": "projects"} if self.has_project else {}
        if self.words is FROM_SCHEMA:
            other = {*self.key, *self.needs, *self.choices, *self.places, "person", "machine"}
            self.words = tuple(name for name, column in columns.items() if column.type == "TEXT" and name not in other)
        if self.times is FROM_SCHEMA:
            self.times = tuple(name for name in columns if name.split("_")[-1] == "at" and name not in self.key)
        if self.expires is True:
            self.expires = own("{t}") if "person" in columns else "1 = 1"
        if not self.travels:
            self.travels = visible("{t}") if self.has_project and "person" in columns else "1 = 1"
        self._check()

    def _check(self) -> None:
        named = {*self.needs, *self.json, *self.choices, *self.times, *self.local, *self.words, *self.places}
        named |= {self.number, self.within, self.forget, "at" if self.expires else ""} - {"", "delete", "blank"}
        if unknown := named - self.columns.keys():
            raise ValueError(f"The table {self.name} has no column {min(unknown)}.")
        if (self.is_held or self.expires) and self.key != ("id",):  # another key could collide when projects merge
            raise ValueError(f"The primary key of {self.name} must be `id`, since its rows move or expire.")
        if (self.export or self.words) and not self.key:
            raise ValueError(f"The table {self.name} needs a primary key.")

    @property
    def has_project(self) -> bool:
        return "project" in self.columns and self.columns["project"].type == "TEXT"

    @property
    def is_held(self) -> bool:
        """Whether its rows are a project's contents, and no mere record of it."""
        return self.has_project and not (self.follows or self.reread)

    @property
    def item(self) -> tuple[str, str] | None:
        """The kind of item that goes whole when a row's words are forgotten, and the column that names it."""
        if self.forget == "delete":
            return (self.kind, "id") if self.kind else None
        return None if self.forget == "blank" else (self.forget, self.forget)


@cache
def schema() -> dict[str, dict[str, Column]]:
    """By table, as the migrations leave them. A column that a later one adds therefore travels by itself."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        for file in MIGRATIONS:
            scratch.executescript(file.read_text("utf-8"))
        found: dict[str, dict[str, Column]] = {}
        for table, name, type, required, default, rank, parent in scratch.execute(
            """SELECT t.name, c.name, c.type, c."notnull" OR c.pk, c.dflt_value, c.pk, f."table"
               FROM sqlite_master t, pragma_table_info(t.name) c
                   LEFT JOIN pragma_foreign_key_list(t.name) f ON f."from" = c.name
               WHERE t.type = 'table' ORDER BY t.name, c.cid"""
        ).fetchall():
            value = scratch.execute(f"SELECT {default}").fetchone()[0] if default else None
            found.setdefault(table, {})[name] = Column(type, not required, value, rank, parent)
        return found


@cache
def _by_name() -> dict[str, Table]:
    return {table.name: table for module in wiring.TABLES for table in load(module).TABLES}


def table(name: str) -> Table:
    return _by_name()[name]


def tables() -> list[Table]:
    """In the order of an export: each comes after all that it needs."""
    return list(_by_name().values())


def exported() -> dict[str, Table]:
    return {table.name: table for table in tables() if table.export}


def held() -> list[Table]:
    return [table for table in tables() if table.is_held]


def kinds() -> dict[str, str]:
    """For each kind of item, its table's name."""
    return {table.kind: table.name for table in tables() if table.kind}


@cache
def parts(whole: Table) -> list[Table]:
    return [table for table in tables() if table.within and table.needs[table.within] == whole.name]


def said_of_events() -> list[tuple[Table, str]]:
    """The tables, each with its column, whose rows pass to an event that takes the place of theirs."""
    lasting = (table for table in tables() if not table.derived)
    return [(table, column) for table in lasting for column, parent in table.needs.items() if parent == "events"]
