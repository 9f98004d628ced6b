"""The base of each group of queries."""

from collections.abc import Iterable
from typing import Any

from hardwon.store.database import Shape, Store, in_batches


class Queries:
    def __init__(self, database: Store) -> None:
        self.db = database

    def _reserve(self, counter: str, count: int = 1) -> int:
        """The first of `count` numbers that have never been used."""
        last = self.db.value_apart(
            """INSERT INTO counters VALUES (:name, :count)
               ON CONFLICT (name) DO UPDATE SET value = counters.value + :count RETURNING value""",
            name=counter,
            count=count,
        )
        return int(last) - count + 1

    def _rows_of(self, select: str, shape: type[Shape], ids: Iterable[object]) -> list[Shape]:
        """For a query with `IN (:ids)`, however many there are."""
        return [row for batch in in_batches(list(ids)) for row in self.db.rows(select, shape, ids=batch)]

    def delete_rows(self, table: str, column: str, values: Iterable[object]) -> None:
        for batch in in_batches(list(values)):
            self.db.execute(f"DELETE FROM {table} WHERE {column} IN (:values)", values=batch)


def scoped(project: str | None) -> dict[str, Any]:
    """The parameters of `(:all OR project = :project)`. None is every project."""
    return {"all": project is None, "project": project or ""}


def own(table: str) -> str:
    """A condition: the row is the viewer's."""
    return f":viewer IN ({table}.person, '')"


def made_here(table: str) -> str:
    """A condition: the session or memory is the viewer's, and no copy of a teammate's."""
    return f"({table}.received = '' AND {own(table)})"


def visible(table: str) -> str:
    """A condition: what belongs to a project is shared, and what is global is its person's."""
    return f"({table}.project <> '' OR {own(table)})"


def prefix_range(prefix: str) -> dict[str, str]:
    """Bounds for ids that start with `prefix`. Ids are letters and digits, which every collation orders alike."""
    return {"low": prefix, "high": prefix + "z" * 20}


def lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()
