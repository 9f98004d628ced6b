"""The team's database. Each person writes only their own items there, and reads those of the projects they share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import orjson
import psycopg

from hardwon.core.errors import StoreError, StoreTooNew
from hardwon.core.identity import Identity
from hardwon.core.model import Json, digest
from hardwon.store import postgres_server
from hardwon.store.database import in_batches
from hardwon.store.postgres import WRITER_LOCK, Postgres
from hardwon.store.postgres_server import TEAM_TABLE

_FORMAT = 1
_SCHEMA = (
    f"CREATE TABLE {TEAM_TABLE} (format INTEGER NOT NULL)",
    f"INSERT INTO {TEAM_TABLE} VALUES ({_FORMAT})",
    "CREATE SEQUENCE team_changes",
    """CREATE TABLE team_items (
           remote TEXT, person TEXT, item TEXT, stamp TEXT NOT NULL, change BIGINT NOT NULL, record TEXT NOT NULL,
           PRIMARY KEY (remote, person, item))""",
    "CREATE INDEX team_items_by_change ON team_items (remote, change)",
    """CREATE TABLE team_events (
           remote TEXT, person TEXT, item TEXT, event TEXT, stamp TEXT NOT NULL, change BIGINT NOT NULL,
           record TEXT NOT NULL, PRIMARY KEY (remote, person, item, event),
           FOREIGN KEY (remote, person, item) REFERENCES team_items ON DELETE CASCADE)""",
)
_THE_ITEM = "remote = :remote AND person = :person AND item = :item"
_REPLACE = "DO UPDATE SET stamp = excluded.stamp, change = excluded.change, record = excluded.record"


class Address(NamedTuple):
    remote: str
    person: str
    item: str  # the id of a session, a memory, a task or a thread


class Version(NamedTuple):
    stamp: str  # a hash of the content
    change: int  # rises with each write to the repository


class TeamServer(Postgres):
    setting = "team_url"

    def __init__(self, url: str, identity: Identity, wait: float) -> None:
        super().__init__(url, identity, wait)
        self.key = digest(*(str(self._options.get(name, "")) for name in ("host", "port", "dbname")))
        self._is_checked = False

    def _begin(self, connection: psycopg.Connection, wait: float) -> None:
        """Writers to different repositories do not wait for each other: `_writing` takes the lock."""
        connection.execute(self.begin_writing(wait).encode())

    def is_made(self) -> bool:
        return self.has_table(TEAM_TABLE)

    def make(self) -> None:
        postgres_server.check_server(self)
        with self.transaction():
            self.value(f"SELECT pg_advisory_xact_lock({WRITER_LOCK})")
            for statement in () if self.is_made() else _SCHEMA:
                self.execute(statement)

    def check(self) -> None:
        if self._is_checked:
            return
        if not self.is_made():
            raise StoreError(f"{self.name} has no team's tables. `hardwon team join` makes them.")
        if self.value(f"SELECT format FROM {TEAM_TABLE}") > _FORMAT:
            raise StoreTooNew(f"The team's database {self.name} is used by a newer Hardwon. Upgrade Hardwon.")
        self._is_checked = True

    def extent(self, remote: str) -> tuple[int, int]:
        """A repository's last change, and how many items it has."""
        select = "SELECT COALESCE(MAX(change), 0), COUNT(*) FROM team_items WHERE remote = :remote"
        last, count = self.tuples(select, remote=remote)[0]
        return last, count

    def versions(self, remote: str, since: int) -> dict[Address, Version]:
        """The latest first."""
        rows = self.tuples(
            """SELECT person, item, stamp, change FROM team_items WHERE remote = :remote AND change > :since
               ORDER BY change DESC""",
            remote=remote,
            since=since,
        )
        return {Address(remote, person, item): Version(stamp, change) for person, item, stamp, change in rows}

    def record(self, address: Address) -> str | None:
        found: str | None = self.value(f"SELECT record FROM team_items WHERE {_THE_ITEM}", **address._asdict())
        return found

    def event_versions(self, session: Address) -> dict[str, Version]:
        rows = self.tuples(f"SELECT event, stamp, change FROM team_events WHERE {_THE_ITEM}", **session._asdict())
        return {event: Version(stamp, change) for event, stamp, change in rows}

    def event_records(self, session: Address, events: Sequence[str]) -> list[str]:
        select = f"SELECT record FROM team_events WHERE {_THE_ITEM} AND event IN (:events)"
        return [one for batch in in_batches(events) for one in self.column(select, events=batch, **session._asdict())]

    def put(
        self, address: Address, stamp: str, record: Json, events: Mapping[str, tuple[str, Json]], gone: Sequence[str]
    ) -> Version:
        """`events` are a session's new or changed ones, each with its stamp, and `gone` those that it has lost."""
        key = address._asdict()
        with self._writing(address.remote):
            change = self.value("SELECT nextval('team_changes')")

            def row(stamp: str, record: Json) -> Json:
                return key | {"stamp": stamp, "change": change, "record": orjson.dumps(record).decode()}

            self.insert("team_items", [row(stamp, record)], f"ON CONFLICT (remote, person, item) {_REPLACE}")
            rows = [row(*version) | {"event": id} for id, version in events.items()]
            self.insert("team_events", rows, f"ON CONFLICT (remote, person, item, event) {_REPLACE}")
            for batch in in_batches(gone):
                self.execute(f"DELETE FROM team_events WHERE {_THE_ITEM} AND event IN (:events)", events=batch, **key)
        return Version(stamp, change)

    def remove(self, address: Address) -> None:
        with self._writing(address.remote):
            self.execute(f"DELETE FROM team_items WHERE {_THE_ITEM}", **address._asdict())

    def remove_all(self, remote: str, people: Sequence[str]) -> int:
        with self._writing(remote):
            delete = "DELETE FROM team_items WHERE remote = :remote AND person IN (:people)"
            return self.execute(delete, remote=remote, people=people)

    def remotes_of(self, person: str) -> list[str]:
        return self.column("SELECT DISTINCT remote FROM team_items WHERE person = :person ORDER BY 1", person=person)

    @contextmanager
    def _writing(self, remote: str) -> Iterator[None]:
        """One at a time, so that a repository's changes become visible in the order of their numbers."""
        with self.transaction():
            self.value("SELECT pg_advisory_xact_lock(hashtextextended(:remote, 0))", remote=remote)
            yield
