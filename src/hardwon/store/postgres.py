"""PostgreSQL, for a whole store or for a team's database."""

import gzip
import re
import select
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL

from hardwon.core.errors import ConfigError
from hardwon.core.identity import Identity
from hardwon.core.model import digest
from hardwon.store import postgres_server
from hardwon.store.database import PARAMETER, Store

WRITER_LOCK = 0x68617264776F6E  # "hardwon"
# A laptop that is closed while it holds a lock must not hold up the team.
_SILENT_WRITER, _SILENT_JOB = "60s", "10min"
# Without these, a connection to a server that has left the network would wait for hours.
_CONNECTION_DEFAULTS = {
    "application_name": "hardwon",
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_URL_PASSWORD = re.compile(r"://[^:/]*:(.+)@")
_DERIVED = ("passages", "vectors", "index_blocks")  # most of the bulk, and `doctor --repair` rebuilds them


class Postgres(Store):
    shared = True
    placeholder = "%s"
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    backup_suffix = ".sql.gz"
    driver_error = psycopg.Error
    setting = "database_url"  # as errors name it

    def __init__(self, url: str, identity: Identity, wait: float) -> None:
        super().__init__(identity, wait)
        try:
            self._options: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:  # its message would quote the password
            raise ConfigError(f"{self.setting} is not a valid PostgreSQL URL. Percent-encode its password.") from None
        if "@" in str(self._options.get("host", "")).lstrip("@"):
            raise ConfigError(f"{self.setting} has more than one `@`. Write an `@` in the password as %40.")
        self._options.setdefault("connect_timeout", max(2, min(10, int(wait))))
        self._options = {**_CONNECTION_DEFAULTS, **self._options, "client_encoding": "utf8"}
        self._passwords = [*_URL_PASSWORD.findall(url), str(self._options.get("password", ""))]
        self.name = "postgresql://" + self._masked(
            "/".join(str(self._options.get(key, "")) for key in ("host", "dbname"))
        )

    @cached_property
    def pgvector(self) -> str:
        """The schema that it is in, quoted. A managed service keeps it off the search path."""
        select = "SELECT CAST(CAST(extnamespace AS regnamespace) AS TEXT) FROM pg_extension WHERE extname = 'vector'"
        return str(self.value(select))

    @property
    def column_types(self) -> Mapping[str, str]:
        return {"BLOB": "BYTEA", "VECTOR": f"{self.pgvector}.halfvec"}

    def _connect(self) -> psycopg.Connection:
        # Prepared statements would fix one plan for queries whose optional filters change it.
        return psycopg.connect(autocommit=True, prepare_threshold=None, **self._options)

    def _begin(self, connection: psycopg.Connection, wait: float) -> None:
        lock = f"pg_advisory_xact_lock({WRITER_LOCK})"
        if parts := getattr(self._thread, "parts", ()):
            own = (f"pg_advisory_xact_lock({int(digest(part, size=7), 16)})" for part in parts)
            lock = ", ".join([f"pg_advisory_xact_lock_shared({WRITER_LOCK})", *own])
        self._thread.last_writes = [] if parts else None
        connection.execute(f"{self.begin_writing(wait)}; SELECT {lock}".encode())

    @contextmanager
    def within(self, project: str, *, and_global: bool = False) -> Iterator[None]:
        outer = getattr(self._thread, "parts", ())
        self._thread.parts = [project, *["global memories"] * and_global] if project else ()
        try:
            yield
        finally:
            self._thread.parts = outer

    @property
    def _last_writes(self) -> list[tuple[int, Callable[[], object]]] | None:
        """None unless other projects' writers may be at work beside this thread's transaction."""
        return getattr(self._thread, "last_writes", None) if self.in_transaction else None

    def at_commit(self, order: int, write: Callable[[], object]) -> None:
        if self._last_writes is None:
            write()
        else:
            self._last_writes.append((order, write))

    def value_apart(self, sql: str, **parameters: Any) -> Any:
        if self._last_writes is None:
            return self.value(sql, **parameters)
        with self._pooled() as connection:
            return self._run(connection, sql, parameters).fetchone()[0]

    def _commit(self, connection: psycopg.Connection) -> None:
        for _, write in sorted(self._last_writes or (), key=itemgetter(0)):
            write()
        connection.execute("COMMIT")

    @staticmethod
    def begin_writing(wait: float) -> str:
        return f"""BEGIN; SET LOCAL lock_timeout = {max(1, int(wait * 1000))};
                   SET LOCAL idle_in_transaction_session_timeout = '{_SILENT_WRITER}'"""

    @contextmanager
    def exclusive(self, job: str) -> Iterator[bool]:
        # The lock is a transaction's, so it works through a pooler too. That transaction does nothing else.
        with self._pooled() as connection:
            try:
                connection.execute(f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = '{_SILENT_JOB}'")
                # The schema is part of the name, since one database can hold several stores.
                claim = SQL("SELECT pg_try_advisory_xact_lock(hashtextextended(current_schema() || {}, 0))")
                # A query with parameters would keep its snapshot, for which vacuum and index builds wait.
                yield connection.execute(claim.format(job)).fetchone()[0]
            finally:
                with suppress(psycopg.Error):
                    connection.execute("ROLLBACK")

    def tuned_tuples(self, settings: Sequence[str], sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """One query, with planner settings of its own."""
        with self._pooled() as connection:
            try:
                connection.execute("; SET LOCAL ".join(["BEGIN READ ONLY", *settings]))
                return list(self._run(connection, sql, parameters).fetchall())
            finally:
                with suppress(psycopg.Error):
                    connection.execute("ROLLBACK")

    def _is_reusable(self, connection: psycopg.Connection) -> bool:
        """An idle connection has something to read only when the server has said goodbye."""
        with suppress(ValueError):  # a descriptor beyond what `select` takes
            return not connection.closed and not select.select([connection.fileno()], [], [], 0)[0]
        return True

    def _run(self, connection: psycopg.Connection, sql: str, parameters: dict[str, Any]) -> Any:
        return connection.execute(self._dialect(sql), parameters, binary=True)  # as text, blobs would double in size

    def prepare(self) -> None:
        postgres_server.make_ready(self)

    def _explain(self, error: Exception) -> str:
        failure = " ".join(str(error).split())
        shown = self._masked(failure.partition(" Multiple connection attempts")[0].partition(" Is the server")[0])
        mend = postgres_server.mend_for(failure).replace("database_url", self.setting)
        return f"The store {self.name} failed: {shown.rstrip('.')}. {mend}".strip()

    def _masked(self, text: str) -> str:
        for password in filter(None, self._passwords):
            text = text.replace(password, "***")
        return text

    def _dialect(self, sql: str) -> str:
        return _translate(sql) if len(sql) < 4000 else _translate.__wrapped__(sql)

    def scrub(self) -> list[str]:
        return ["PostgreSQL's dead rows (until `VACUUM FULL ANALYZE`), its WAL, and the server's backups and replicas."]

    def back_up(self, file: Path, schema: Sequence[str]) -> None:

        with self._connection() as connection:
            _write_script(connection, file, schema)

    def size(self) -> int:
        select = """SELECT SUM(pg_total_relation_size(oid)) FROM pg_class
                    WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))"""
        return int(self.value(select))

    def version(self) -> object:
        return self.value("SELECT CAST(pg_current_snapshot() AS TEXT)")

    def has_table(self, name: str) -> bool:
        return bool(
            self.value("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = :name", name=name)
        )


@lru_cache(maxsize=256)
def _translate(sql: str) -> str:
    return PARAMETER.sub(r"%(\1)s", sql.replace("%", "%%"))


def _write_script(connection: psycopg.Connection, file: Path, schema: Sequence[str]) -> None:
    """A script that `psql` loads into an empty database. It needs no `pg_dump`.

    The caller is the only writer, so the tables agree. They come in the order of their making: parents first.
    """
    tables: list[str] = []
    for found in filter(None, (re.match(r"\s*(CREATE|DROP) TABLE (\w+)", statement) for statement in schema)):
        (tables.append if found[1] == "CREATE" else tables.remove)(found[2])
    connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    with gzip.open(file, "wb", compresslevel=1) as script:
        opening = ["BEGIN", "SET client_encoding = 'UTF8'", *schema, "DELETE FROM hardwon_schema"]
        script.write("".join(f"{statement.strip()};\n" for statement in opening).encode())
        for table in (table for table in tables if table not in _DERIVED):
            script.write(f"COPY {table} FROM stdin;\n".encode())
            with connection.cursor().copy(f"COPY {table} TO STDOUT") as copy:
                for data in copy:
                    script.write(data)
            script.write(b"\\.\n")
        script.write(b"COMMIT;\n")
