"""What both databases share: a pool of connections, transactions, and queries with `:named` parameters.

A list parameter expands in place, as in `WHERE id IN (:ids)`, and `:viewer` is always bound. Any thread may
use a `Store`.
"""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, overload

from hardwon.core.errors import StoreError
from hardwon.core.identity import Identity

UntypedRow = dict[str, Any]  # for code that treats all tables alike
AnyRow = Mapping[str, Any]  # typed or not, for such code to read
Shape = TypeVar("Shape", bound=Mapping[str, object])

PARAMETER = re.compile(r"(?<![:\w]):([a-z_]\w*)")
_LIST_LIMIT = 250  # SQLite's time to bind named parameters grows with the square of their number


class Store(ABC):
    name: str  # fit to print: it holds no password
    shared: bool  # whether other people and machines may use it too
    placeholder: str
    begin_snapshot: str
    backup_suffix: str
    driver_error: type[Exception]
    writes = 0  # rises with each one
    read_only = False  # set it once the store is open, and every write is refused

    def __init__(self, identity: Identity, wait: float) -> None:
        self.identity = identity
        self.wait = wait  # seconds to wait for another writer
        self._idle: list[Any] = []
        self._thread = threading.local()

    @property
    @abstractmethod
    def column_types(self) -> Mapping[str, str]:
        """Its own words for the types in the schema."""

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin(self, connection: Any, wait: float) -> None:
        """Start a transaction as the only writer, so that what it reads stays true until it commits."""

    @abstractmethod
    def _explain(self, error: Exception) -> str: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def version(self) -> object:
        """A cheap value that differs after any process has committed a change."""

    def _dialect(self, sql: str) -> str:
        return sql

    def _run(self, connection: Any, sql: str, parameters: dict[str, Any]) -> Any:
        return connection.execute(sql, parameters)

    def _is_reusable(self, connection: Any) -> bool:
        return True

    def prepare(self) -> None:  # noqa: B027 (optional)
        """Settings that write to the store, and so must wait until its version is known to be ours."""

    @abstractmethod
    def scrub(self) -> list[str]:
        """Drop the copies of deleted rows that the database keeps for itself. Says where some may remain."""

    @abstractmethod
    def back_up(self, file: Path, schema: Sequence[str]) -> None:
        """Write all that has been committed to an empty file. `schema` is the statements that made the tables."""

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    def damage(self) -> str:
        """What is wrong with its file, or ''. A server looks after its own."""
        return ""

    def release_space(self) -> bool:
        """Give some free pages back to the disk, in one short step. Returns whether there are more."""
        return False

    @property
    def person(self) -> str:
        return self.identity.person

    @property
    def viewer(self) -> str:
        """The person whose own rows are wanted, or '' where all rows are one person's."""
        return self.identity.person if self.shared and not self.identity.is_alone else ""

    @property
    def in_transaction(self) -> bool:
        return bool(getattr(self._thread, "connection", None))

    def is_teammates(self, row: AnyRow) -> bool:
        return bool(row.get("received")) or self.viewer not in (row["person"], "")

    @contextmanager
    def exclusive(self, job: str) -> Iterator[bool]:
        """Claim a job against other machines, without waiting. Yields False if one of them has it."""
        yield True

    @contextmanager
    def within(self, project: str, *, and_global: bool = False) -> Iterator[None]:
        """Transactions that begin in it change this project's contents alone, so a server runs other projects' too.

        Those that may also change global memories take turns with each other.
        """
        yield

    def at_commit(self, order: int, write: Callable[[], object]) -> None:
        """For a row that all projects' writers change. Such rows are written in one `order`, so none can deadlock."""
        write()

    def value_apart(self, sql: str, **parameters: Any) -> Any:
        """Likewise, for a write that is needed at once, and that may outlast a rollback."""
        return self.value(sql, **parameters)

    def _commit(self, connection: Any) -> None:
        connection.execute("COMMIT")

    @overload
    def rows(self, sql: str, shape: type[Shape], /, **parameters: Any) -> list[Shape]: ...
    @overload
    def rows(self, sql: str, /, **parameters: Any) -> list[UntypedRow]: ...
    def rows(self, sql: str, shape: type = dict, /, **parameters: Any) -> list[Any]:
        """Plain dicts. `shape` is the `TypedDict` of the query's columns, which only mypy and the tests look at."""
        with self._cursor(sql, parameters) as cursor:
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

    def tuples(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        with self._cursor(sql, parameters) as cursor:
            return list(cursor.fetchall())

    @overload
    def row(self, sql: str, shape: type[Shape], /, **parameters: Any) -> Shape | None: ...
    @overload
    def row(self, sql: str, /, **parameters: Any) -> UntypedRow | None: ...
    def row(self, sql: str, shape: type = dict, /, **parameters: Any) -> Any:
        return next(iter(self.rows(sql, shape, **parameters)), None)

    def column(self, sql: str, **parameters: Any) -> list[Any]:
        return [values[0] for values in self.tuples(sql, **parameters)]

    def value(self, sql: str, **parameters: Any) -> Any:
        return next(iter(self.column(sql, **parameters)), None)

    def execute(self, sql: str, **parameters: Any) -> int:
        self._note_write()
        with self._cursor(sql, parameters) as cursor:
            return int(cursor.rowcount)

    def execute_many(self, sql: str, rows: Sequence[AnyRow]) -> None:
        if rows:
            self._note_write()
            with self._connection() as connection:
                connection.cursor().executemany(self._dialect(sql), rows)

    def insert(self, table: str, rows: Sequence[AnyRow], conflict: str = "") -> None:
        """`table`, the rows' keys and `conflict` come from our own code, never from data."""
        if rows:
            self._note_write()
            names = list(rows[0])
            marks = ", ".join([self.placeholder] * len(names))  # binding by position is much the quicker
            with self._connection() as connection:
                connection.cursor().executemany(
                    f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks}) {conflict}",
                    [[row[name] for name in names] for row in rows],
                )

    @contextmanager
    def transaction(self, wait: float | None = None) -> Iterator[None]:
        """All or nothing. A transaction inside another is part of the outer one."""
        self._require_writable()
        if self.in_transaction:
            yield
            return
        with self._connection() as connection:
            self._thread.connection = connection
            try:
                self._begin(connection, self.wait if wait is None else wait)
                yield
                self._commit(connection)
                self.writes += 1
            except BaseException:
                with suppress(self.driver_error):
                    connection.execute("ROLLBACK")
                raise
            finally:
                self._thread.connection = None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read in it sees the store as the first one did. Writers do not wait for it."""
        with self._pooled() as connection:
            connection.execute(self.begin_snapshot)
            self._thread.connection = connection
            try:
                yield
            finally:
                self._thread.connection = None
                with suppress(self.driver_error):
                    connection.execute("ROLLBACK")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _note_write(self) -> None:
        self._require_writable()
        self.writes += 1

    def _require_writable(self) -> None:
        if self.read_only:
            raise StoreError(f"The store {self.name} was opened read-only.")

    @contextmanager
    def _cursor(self, sql: str, parameters: dict[str, Any]) -> Iterator[Any]:
        if ":viewer" in sql:
            parameters["viewer"] = self.viewer
        for name, value in list(parameters.items()):
            if isinstance(value, list | tuple | set):
                items = {f"{name}_{index}": item for index, item in enumerate(parameters.pop(name))}
                sql = sql.replace(f"(:{name})", "(:" + ", :".join(items) + ")" if items else "(NULL)")
                parameters.update(items)
        with self._connection() as connection:
            yield self._run(connection, sql, parameters)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        """That of this thread's transaction, if it is in one."""
        if held := getattr(self._thread, "connection", None):
            try:
                yield held
            except self.driver_error as error:
                raise StoreError(self._explain(error)) from error
        else:
            with self._pooled() as connection:
                yield connection

    @contextmanager
    def _pooled(self) -> Iterator[Any]:
        connection = None
        try:
            connection = self._reused() or self._connect()
            yield connection
        except self.driver_error as error:
            if connection:  # it may be broken, and so may the others, after a server's restart
                connection.close()
                connection = None
                self.close()
            raise StoreError(self._explain(error)) from error
        finally:
            if connection and self._is_reusable(connection):
                self._idle.append(connection)
            elif connection:
                connection.close()

    def _reused(self) -> Any:
        with suppress(IndexError):
            while not self._is_reusable(connection := self._idle.pop()):
                connection.close()
            return connection
        return None


def in_batches(values: Sequence[Any]) -> Iterator[list[Any]]:
    """Slices that are safe to pass as one list parameter."""
    for start in range(0, len(values), _LIST_LIMIT):
        yield list(values[start : start + _LIST_LIMIT])
