"""Reads and writes whole rows of any exported table. Names of tables and columns come from the catalogue alone."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hardwon.core.model import MEMORY_KINDS
from hardwon.store import catalogue
from hardwon.store.catalogue import Table, parts
from hardwon.store.database import UntypedRow, in_batches
from hardwon.store.queries import Queries, own, visible

_PAGE = 100


class ExchangeQueries(Queries):
    def pages(
        self, table: Table, projects: Sequence[str] | None, only: tuple[str, str] | None = None
    ) -> Iterator[list[UntypedRow]]:
        """All that the viewer may export, of some projects or of everything. Events keep their order.

        `only` is a column, and the value that it must have.
        """
        order = [table.number] if table.number and table.name != "projects" else table.key
        names, after = ", ".join(f"t.{name}" for name in order), ""
        wanted, last = _in_scope(table, "t", projects is not None), dict[str, Any]()
        wanted += f" AND t.{only[0]} = :only" if only else ""
        while rows := self.db.rows(
            f"SELECT t.* FROM {table.name} t WHERE {wanted} {after} ORDER BY {names} LIMIT {_PAGE}",
            projects=projects or (),
            only=only and only[1],
            **last,
        ):
            last = {f"last_{name}": rows[-1][name] for name in order}
            after = f"AND ({names}) > (:{', :'.join(last)})"
            yield self.with_parts(table, rows)
            if len(rows) < _PAGE:
                return

    def with_parts(self, table: Table, rows: list[UntypedRow]) -> list[UntypedRow]:
        for part in parts(table):
            owner, by_id = part.within, {row["id"]: row.setdefault(part.name, []) for row in rows}
            for row in sorted(self.having(part.name, owner, by_id), key=lambda row: [row[name] for name in part.key]):
                by_id[row[owner]].append(row)
        return rows

    def having(self, table: str, column: str, values: Collection[Any]) -> list[UntypedRow]:
        select = f"SELECT * FROM {table} WHERE {column} IN (:ids) AND {column} IS NOT NULL"
        return self._rows_of(select, UntypedRow, values)

    def present(self, table: str, ids: Collection[str]) -> set[str]:
        key = catalogue.table(table).key[0]
        select = f"SELECT {key} FROM {table} WHERE {key} IN (:ids)"
        return {id for batch in in_batches(list(ids)) for id in self.db.column(select, ids=batch)}

    def without_text(self, outputs: Collection[str]) -> set[str]:
        """Those that are stored, have not expired, and have no chunk."""
        select = """SELECT id FROM outputs o WHERE id IN (:ids) AND expired = 0
                    AND NOT EXISTS (SELECT 1 FROM output_chunks c WHERE c.output = o.id)"""
        return {id for batch in in_batches(list(outputs)) for id in self.db.column(select, ids=batch)}

    def save(self, table: Table, rows: Sequence[UntypedRow]) -> None:
        """Add them, or replace all but the local columns of those that are there."""
        if not rows:
            return
        names = table.travelling
        blanks = {name: "" for name in table.local if table.columns[name].type == "TEXT"}
        made = [blanks | {name: row[name] for name in names} for row in rows]
        if table.number:
            for number, row in enumerate(made, self._reserve(table.name, len(made))):
                row[table.number] = number
        changes = ", ".join(f"{name} = excluded.{name}" for name in (*names, *blanks) if name not in table.key)
        action = f"UPDATE SET {changes}" if changes else "NOTHING"
        self.db.insert(table.name, made, f"ON CONFLICT ({', '.join(table.key)}) DO {action}")

    def awaits_successor(self, project: str) -> bool:
        """Whether one of its memories was replaced by one that is neither here nor forgotten."""
        select = """SELECT 1 FROM memories m WHERE m.project = :project AND m.status = 'superseded'
                        AND m.superseded_by <> '' AND m.kind IN (:kinds)
                        AND NOT EXISTS (SELECT 1 FROM memories n WHERE n.id = m.superseded_by)
                        AND NOT EXISTS (SELECT 1 FROM forgotten f WHERE f.id = m.superseded_by) LIMIT 1"""
        return bool(self.db.value(select, project=project, kinds=MEMORY_KINDS))

    def mark_received(self, table: str, id: str, person: str) -> None:
        self.db.execute(f"UPDATE {table} SET received = :person WHERE id = :id", person=person, id=id)

    def revivals(self) -> dict[str, int]:
        return dict(self.db.tuples("SELECT id, times FROM revivals"))

    def private_to_others(self) -> set[str]:
        return set(self.db.column(f"SELECT id FROM memories m WHERE NOT {visible('m')}"))

    def others_events(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` by which a teammate's event is known."""
        theirs = f"FROM events e JOIN sessions s ON s.id = e.session WHERE NOT {own('s')}"
        return {
            key
            for column in ("id", "alias", "fingerprint")
            for batch in in_batches(list(keys))
            for key in self.db.column(f"SELECT e.{column} {theirs} AND e.{column} IN (:keys)", keys=batch)
        }

    def gate_ids(self) -> set[str]:
        return set(self.db.column("SELECT memory FROM gates"))

    def hold_gates(self, ids: Collection[str]) -> None:
        """Off, but by nobody's ruling: any other version of the switch outranks this one."""
        for batch in in_batches(list(ids)):
            self.db.execute("UPDATE gates SET switch = 'off', switched_at = -1 WHERE memory IN (:ids)", ids=batch)

    def last_read(self, session: str, seq: int) -> str:
        select = "SELECT id FROM events WHERE session = :session AND seq <= :seq ORDER BY seq DESC LIMIT 1"
        return str(self.db.value(select, session=session, seq=seq) or "")

    def hand_on_event(self, old: str, new: str) -> None:
        """Two rows were one event. What people said of the old one moves, and what was derived from it goes."""
        said = [(table.name, column) for table, column in catalogue.said_of_events() if column not in table.key]
        for change in (
            *(f"UPDATE {table} SET {column} = :new WHERE {column} = :old" for table, column in said),
            "INSERT INTO typed_thumbs SELECT :new FROM typed_thumbs WHERE prompt = :old ON CONFLICT DO NOTHING",
            """INSERT INTO evidence SELECT memory, :new, session, at, quote FROM evidence WHERE event = :old
               ON CONFLICT DO NOTHING""",
            "DELETE FROM evidence WHERE event = :old",
            "DELETE FROM events WHERE id = :old",
        ):
            self.db.execute(change, old=old, new=new)

    def relearn(self, sessions: Collection[str]) -> None:
        for batch in in_batches(list(sessions)):
            self.db.execute("UPDATE sessions SET revision = revision + 1 WHERE id IN (:ids)", ids=batch)

    def sessions_of(self, project: str) -> list[str]:
        return self.db.column("SELECT id FROM sessions WHERE project = :project ORDER BY last_at", project=project)


def _in_scope(table: Table, alias: str, some_projects: bool) -> str:
    """A condition: the row, and each row that it needs, may go."""
    conditions = [f"({table.travels.format(t=alias)})"]
    if some_projects and (table.name == "projects" or "project" in table.needs):
        conditions.append(f"{alias}.{'id' if table.name == 'projects' else 'project'} IN (:projects)")
    for column, name in table.needs.items():
        if name != "projects":
            parent, inner = catalogue.table(name), f"{alias}_{column}"
            found = f"{inner}.{parent.key[0]} = {alias}.{column} AND {_in_scope(parent, inner, some_projects)}"
            conditions.append(f"({alias}.{column} IS NULL OR EXISTS (SELECT 1 FROM {name} {inner} WHERE {found}))")
    return " AND ".join(conditions)
