"""Every table, and what an export does with it. A test fails on a table that is in none of the three groups."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from hardwon.store.migrations import MIGRATIONS


@dataclass(frozen=True, slots=True)
class Exported:
    name: str
    key: tuple[str, ...] = ("id",)
    needs: Mapping[str, str] = field(default_factory=dict)  # column: the table of a row without which this one goes
    local: tuple[str, ...] = ()  # columns that stay behind
    within: str = ""  # the table on whose rows' lines these travel. The first of `needs` names that row


_MEMORY, _SESSION, _EVENT = {"memory": "memories"}, {"session": "sessions"}, {"event": "events"}
_PROJECT = {"project": "projects"}

# In the order of the file: a row comes after all that it needs.
EXPORTED = {
    table.name: table
    for table in (
        Exported("revivals"),
        Exported("forgotten"),
        Exported("projects", local=("number",)),
        Exported("project_keys", ("key",), _PROJECT, within="projects"),
        Exported("sessions", needs=_PROJECT, local=("number", "revision", "learned", "closed", "received")),
        Exported("events", needs=_SESSION, local=("seq",)),
        Exported("outputs", needs=_PROJECT | _EVENT),
        Exported("output_chunks", ("output", "number"), {"output": "outputs"}),
        # Learning can make these again, but with only some of them it would withdraw memories and their feedback.
        Exported("findings", ("session", "kind", "key"), _SESSION),
        Exported("memories", needs=_PROJECT, local=("received",)),
        Exported("evidence", ("memory", "event", "session"), _MEMORY, within="memories"),
        Exported("standings", ("memory",), _MEMORY, local=("stamp",), within="memories"),
        Exported("weighed", ("memory", "event"), _MEMORY | _EVENT, within="memories"),
        Exported("claims", needs=_EVENT),
        Exported("prompts_read", ("event",), _EVENT),
        Exported("verdicts", ("memory", "at"), _MEMORY),
        Exported("tidyings", ("memory", "at"), _MEMORY),
        Exported("triggers", ("memory",), _MEMORY),
        Exported("gates", ("memory",), _MEMORY),
        Exported("gate_log", needs={"gate": "memories"} | _PROJECT),
        Exported("team_rules", ("memory",), _MEMORY),
        Exported("feedback", needs=_MEMORY | _EVENT | _PROJECT),
        Exported("typed_thumbs", ("prompt",), {"prompt": "events"}),
        Exported("exposures", ("memory", "session"), _MEMORY | _SESSION),
        Exported("checkpoints", needs=_SESSION),
        Exported("reflections", ("session",), _SESSION, local=("revision", "tries", "retry_at")),
        Exported("changes", needs=_SESSION | _EVENT),
        Exported("anchors", ("memory", "name"), _MEMORY, local=("stamp",)),
        Exported("tasks", needs=_PROJECT, local=("received",)),
        Exported("threads", needs=_PROJECT, local=("received",)),
    )
}
# Made again from the exported rows, or from the user's own files.
DERIVED = ("passages", "vectors", "vector_model", "index_blocks", "grades", "concerns", "note_files", "notes")
# About this store alone: its numbering, how far it has read, what it has yet to learn from, and its telemetry.
LOCAL = (
    "hardwon_schema",
    "counters",
    "logs",
    "project_merges",
    "origins",
    "watermarks",
    "sightings",
    "recalls",
    "recall_hits",
    "compactions",
    "llm_calls",
    "upgrade",
    "shares",
    "shared_items",
    "trusts",
)


class Column(NamedTuple):
    type: str
    nullable: bool
    default: Any  # None if it has none


@cache
def columns() -> dict[str, dict[str, Column]]:
    """By table, as the migrations leave them. A column that a later one adds therefore travels by itself."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        for file in MIGRATIONS:
            scratch.executescript(file.read_text("utf-8"))
        found: dict[str, dict[str, Column]] = {}
        for table, name, type, required, default in scratch.execute(
            """SELECT t.name, c.name, c.type, c."notnull" OR c.pk, c.dflt_value
               FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY t.name, c.cid"""
        ).fetchall():
            value = scratch.execute(f"SELECT {default}").fetchone()[0] if default else None
            found.setdefault(table, {})[name] = Column(type, not required, value)
        return found


@cache
def travelling(table: str) -> dict[str, Column]:
    return {name: column for name, column in columns()[table].items() if name not in EXPORTED[table].local}


@cache
def parts(table: str) -> tuple[Exported, ...]:
    return tuple(other for other in EXPORTED.values() if other.within == table)
