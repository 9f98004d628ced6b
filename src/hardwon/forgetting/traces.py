"""Every place in the store that can hold a user's words, so that `forget` can search all of them and wipe any.

A wiped cell leaves a tombstone that is a hash of its place and its words. That is enough to know it in an old export.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import zstandard

from hardwon.core.model import digest
from hardwon.store.database import Row, in_batches
from hardwon.store.queries import Queries

_PAGE = 250
JSON_COLUMNS = {"detail", "data", "conditions", "origin", "form", "hypotheses", "entry"}


class Holder(NamedTuple):
    key: tuple[str, ...]
    words: tuple[str, ...]
    fate: str  # of a row that matches: "delete", "blank", or the kind of item that then goes whole
    project: str  # these two are SQL over the row `t`. '' is nobody's
    person: str
    item: str = "id"  # the column that names that item


def _through(source: str) -> tuple[str, str]:
    return f"(SELECT o.project FROM {source})", f"(SELECT o.person FROM {source})"


_OWN = ("t.project", "t.person")
_SESSION = _through("sessions o WHERE o.id = t.session")
_MEMORY = _through("memories o WHERE o.id = t.memory")
_EVENT = _through("events e JOIN sessions o ON o.id = e.session WHERE e.id = t.event")
_NAMED_SESSION = ("t.project", "(SELECT MIN(o.person) FROM sessions o WHERE o.native_id = t.session)")
_WORK = ("t.project", _SESSION[1])
_QUOTE = (_MEMORY[0], f"COALESCE({_EVENT[1]}, {_MEMORY[1]})")
_CHUNK = _through("outputs o WHERE o.id = t.output")
_TASK_WORDS = ("title", "next_action", "blocker", "notes", "file", "other_keys")

HOLDERS = {
    "events": Holder(("id",), ("text", "error", "files", "tool", "detail"), "event", *_SESSION),
    "changes": Holder(("id",), ("path", "old_path", "patch"), "event", *_SESSION, "event"),
    "memories": Holder(("id",), ("text", "tags", "files", "outgrown"), "memory", *_OWN),
    "triggers": Holder(("memory",), ("conditions", "origin"), "memory", *_MEMORY, "memory"),
    "gates": Holder(("memory",), ("words", "form"), "memory", *_MEMORY, "memory"),
    "team_rules": Holder(("memory",), ("entry",), "memory", *_MEMORY, "memory"),
    "trusts": Holder(("memory", "person"), ("proposal",), "blank", *_MEMORY),
    "notes": Holder(("id",), ("text", "heading"), "note", *_through("note_files o WHERE o.id = t.file")),
    "outputs": Holder(("id",), ("command", "digest"), "output", *_OWN),
    "output_chunks": Holder(("output", "number"), ("data",), "output", *_CHUNK, "output"),
    "tasks": Holder(("id",), _TASK_WORDS, "task", *_WORK),
    "threads": Holder(("id",), ("question", "next_action", "conclusion", "hypotheses"), "thread", *_WORK),
    "checkpoints": Holder(("id",), ("note",), "checkpoint", *_SESSION),
    "sessions": Holder(("id",), ("title", "branch"), "blank", *_OWN),
    "gate_log": Holder(("id",), ("subject",), "blank", *_NAMED_SESSION),
    "feedback": Holder(("id",), ("note", "context", "tags"), "blank", *_NAMED_SESSION),
    "llm_calls": Holder(("number",), ("error",), "blank", "''", "t.person"),
    "recalls": Holder(("id",), ("query", "text"), "delete", *_OWN),
    "evidence": Holder(("memory", "event", "session"), ("quote",), "delete", *_QUOTE),
    "claims": Holder(("id",), ("text", "quote"), "delete", *_EVENT),
    "weighed": Holder(("memory", "event"), ("quote",), "delete", *_EVENT),
    "findings": Holder(("session", "kind", "key"), ("key", "data"), "delete", *_SESSION),
    "concerns": Holder(("event", "kind"), ("text", "branch"), "delete", *_EVENT),
    "sightings": Holder(("id",), ("data",), "delete", *_SESSION),
    "anchors": Holder(("memory", "name"), ("name", "path", "branch"), "delete", *_MEMORY),
}
_EXCERPTS = {
    "id = :key": ("sessions",),
    "session = :key": ("findings", "tasks", "threads", "checkpoints"),
    "session = :id": ("evidence", "feedback", "gate_log", "recalls"),
    "event IN (SELECT id FROM events WHERE session = :key)": ("claims", "weighed", "concerns", "outputs"),
    "id IN (SELECT memory FROM evidence WHERE session = :id)": ("memories",),
    "memory IN (SELECT memory FROM evidence WHERE session = :id)": ("gates", "triggers"),
}
# Where work happened. These stay for as long as their project does, and `forget` says so.
PLACES = {
    "projects": ("name", "root", "remote"),
    "project_keys": ("key",),
    "project_merges": ("name", "root", "remote"),
    "origins": ("origin", "item"),
    "sessions": ("folder", "root"),
    "note_files": ("name", "path"),
    "shares": ("remote",),
    "shared_items": ("remote",),
}
# Ids, hashes, numbers and our own words.
WORDLESS = {
    *("hardwon_schema", "counters", "forgotten", "logs", "passages", "vectors", "index_blocks", "recall_hits"),
    *("prompts_read", "standings", "verdicts", "exposures", "grades", "typed_thumbs", "compactions", "reflections"),
    *("vector_model", "revivals", "tidyings", "watermarks", "upgrade"),
}


class Cell(NamedTuple):
    table: str
    key: tuple[Any, ...]
    column: str
    tombstone: str


def cell(table: str, row: Mapping[str, Any], column: str) -> Cell:
    key = tuple(row[name] for name in HOLDERS[table].key)
    return Cell(table, key, column, "w" + digest(table, *map(str, key), column, str(row[column])))


def labels(session: str, branch: str, title: str) -> dict[str, str]:
    """The tombstones that would keep this branch and this title off a session, each with its column."""
    row = {"id": session, "branch": branch, "title": title}
    return {cell("sessions", row, column).tombstone: column for column in ("branch", "title")}


def words(table: str, column: str, value: str | bytes | None) -> str:
    """As they were written: unpacked, and without JSON's escapes."""
    if not value:
        return ""
    text = value if isinstance(value, str) else zstandard.decompress(value).decode(errors="replace")
    return "\n".join(_strings(json.loads(text))) if column in JSON_COLUMNS and table != "output_chunks" else text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for part in value:
            yield from _strings(part)
    elif value is not None:
        yield str(value)


class TraceQueries(Queries):
    def rows(self, table: str, project: str | None = None, after: Sequence[Any] | None = None) -> Iterator[Row]:
        """In the order of their key, each with its `owning_project` and `owning_person`."""
        holder = HOLDERS[table]
        last = dict(zip(holder.key, after or (), strict=False))
        key, marks = ", ".join(f"t.{name}" for name in holder.key), ", ".join(f":{name}" for name in holder.key)
        while rows := self.db.rows(
            f"""SELECT t.*, COALESCE({holder.project}, '') AS owning_project,
                       COALESCE({holder.person}, '') AS owning_person
                FROM {table} t WHERE (:all OR {holder.project} = :project) {f"AND ({key}) > ({marks})" if last else ""}
                ORDER BY {key} LIMIT :limit""",
            all=project is None,
            project=project or "",
            limit=_PAGE,
            **last,
        ):
            yield from rows
            last = {name: rows[-1][name] for name in holder.key}

    def drawn_from(self, session: Row) -> Iterator[tuple[str, Row]]:
        """The rows that can hold excerpts of a session's events, each with its table."""
        for where, tables in _EXCERPTS.items():
            for table in tables:
                rows = self.db.rows(f"SELECT * FROM {table} WHERE {where}", key=session["id"], id=session["native_id"])
                yield from ((table, row) for row in rows)

    def rewrite(self, table: str, row: Row, changes: Row) -> None:
        """A row whose key would change is derived, and goes."""
        key = HOLDERS[table].key
        columns = ", ".join(f"{name} = :{name}" for name in changes)
        action = f"DELETE FROM {table}" if changes.keys() & key else f"UPDATE {table} SET {columns}"
        where = " AND ".join(f"{name} = :{name}" for name in key)
        self.db.execute(f"{action} WHERE {where}", **changes | {name: row[name] for name in key})

    def places(self) -> set[str]:
        selects = (f"SELECT {column} FROM {table}" for table, columns in PLACES.items() for column in columns)
        return set(self.db.column(" UNION ".join(selects)))

    def wipe(self, cells: Sequence[Cell]) -> None:
        for table, key, column, _ in cells:
            holder = HOLDERS[table]
            action = f"UPDATE {table} SET {column} = ''" if holder.fate == "blank" else f"DELETE FROM {table}"
            where = " AND ".join(f"{name} = :{name}" for name in holder.key)
            self.db.execute(f"{action} WHERE {where}", **dict(zip(holder.key, key, strict=True)))

    def of_sessions(self, table: str, native_ids: Sequence[str]) -> list[Row]:
        """For the tables that know a session by the agent's own id."""
        select = f"SELECT * FROM {table} WHERE session IN (:ids)"
        return [row for batch in in_batches(native_ids) for row in self.db.rows(select, ids=batch)]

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

    def subagents(self, session: Row) -> list[Row]:
        select = "SELECT * FROM sessions WHERE parent = :id AND agent = :agent"
        return self.db.rows(select, id=session["native_id"], agent=session["agent"])

    def entombed(self, table: str, *columns: str) -> list[str]:
        """The first of `columns`, in the rows where any of them has a tombstone."""
        where = " OR ".join(f"{column} IN (SELECT id FROM forgotten)" for column in columns)
        return self.db.column(f"SELECT DISTINCT {columns[0]} FROM {table} WHERE {where}")

    def quoting_the_forgotten(self) -> list[Row]:
        """Evidence that outlived its event, with its memory's `kind` and `author`."""
        return self.db.rows(
            """SELECT v.memory, v.event, m.kind, m.author, m.project FROM evidence v JOIN memories m ON m.id = v.memory
               WHERE v.event IN (SELECT id FROM forgotten)"""
        )

    def delete_rows(self, table: str, ids: Sequence[str]) -> None:
        for batch in in_batches(ids):
            self.db.execute(f"DELETE FROM {table} WHERE id IN (:ids)", ids=batch)

    def drop_project(self, project: str) -> bool:
        """With its logs, unless it still holds something. Returns whether it went."""
        held = ("sessions", "memories", "outputs", "tasks", "threads")
        if any(self.db.value(f"SELECT 1 FROM {table} WHERE project = :id LIMIT 1", id=project) for table in held):
            return False
        if self.db.value("SELECT 1 FROM notes n JOIN note_files f ON f.id = n.file WHERE f.project = :id", id=project):
            return False
        logs = ("recalls", "gate_log", "feedback", "compactions")
        for table in (*logs, "note_files", "project_keys", "project_merges", "origins"):
            self.db.execute(f"DELETE FROM {table} WHERE project = :id", id=project)
        return bool(self.db.execute("DELETE FROM projects WHERE id = :id", id=project))
