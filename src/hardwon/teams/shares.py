"""This store's own account of what it shares with one team, and of what that team's database holds."""

from typing import NamedTuple

from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.row_types import SessionRow
from hardwon.retention.queries import RetentionQueries
from hardwon.store import Store
from hardwon.teams.server import Address, Version

SHARED_TABLES = ("sessions", "memories", "tasks", "threads")

_THE_SHARE = "team = :team AND remote = :remote"


class OwnSessionRow(SessionRow):
    expired: int | None


class KnownItem(NamedTuple):
    version: Version
    sent: str  # which version this store sent, or '' for what came from elsewhere


class Shares:
    def __init__(self, store: Store, team: str) -> None:
        self._store, self._db, self._team = store, store, team

    def remotes(self) -> dict[str, int]:
        """Each with the last change that was taken in."""
        return dict(self._db.tuples("SELECT remote, seen FROM shares WHERE team = :team ORDER BY 1", team=self._team))

    def project_of(self, remote: str) -> Project | None:
        """Only while that is still its remote: a clone that was pointed elsewhere may have become private work."""
        return next((project for project in ProjectQueries(self._store).all() if project.remote == remote), None)

    def add(self, remote: str) -> None:
        with self._db.transaction():
            self._db.insert("shares", [{"team": self._team, "remote": remote, "seen": 0}], "ON CONFLICT DO NOTHING")

    def remove(self, remote: str) -> None:
        with self._db.transaction():
            for table in ("shares", "shared_items"):
                self._db.execute(f"DELETE FROM {table} WHERE {_THE_SHARE}", team=self._team, remote=remote)

    def note_seen(self, remote: str, change: int) -> None:
        with self._db.transaction():
            update = f"UPDATE shares SET seen = :seen WHERE {_THE_SHARE}"
            self._db.execute(update, seen=change, team=self._team, remote=remote)

    def count(self, remote: str) -> int:
        select = f"SELECT COUNT(*) FROM shared_items WHERE {_THE_SHARE}"
        return int(self._db.value(select, team=self._team, remote=remote))

    def known(self, remote: str) -> dict[Address, KnownItem]:
        select = f"SELECT person, item, stamp, change, sent FROM shared_items WHERE {_THE_SHARE}"
        return {
            Address(remote, person, item): KnownItem(Version(stamp, change), sent)
            for person, item, stamp, change, sent in self._db.tuples(select, team=self._team, remote=remote)
        }

    def sent_from(self, remote: str) -> list[str]:
        """The projects that now hold what was sent."""
        sent = f"SELECT item FROM shared_items WHERE {_THE_SHARE} AND sent <> ''"
        select = " UNION ".join(f"SELECT project FROM {table} WHERE id IN ({sent})" for table in SHARED_TABLES)
        return self._db.column(select, team=self._team, remote=remote)

    def note(self, address: Address, version: Version, sent: str) -> None:
        with self._db.transaction():
            self._db.insert(
                "shared_items",
                [{"team": self._team, **address._asdict(), **version._asdict(), "sent": sent}],
                """ON CONFLICT (team, remote, item, person)
                   DO UPDATE SET stamp = excluded.stamp, change = excluded.change, sent = excluded.sent""",
            )

    def drop(self, address: Address) -> None:
        with self._db.transaction():
            delete = f"DELETE FROM shared_items WHERE {_THE_SHARE} AND person = :person AND item = :item"
            self._db.execute(delete, team=self._team, **address._asdict())


def own_sessions(store: Store, project: str) -> list[OwnSessionRow]:
    """The latest first. `expired` tells whether retention has passed its end."""
    return store.rows(
        """SELECT s.*, (SELECT seq FROM events WHERE session = s.id ORDER BY at DESC LIMIT 1) <= :reached AS expired
           FROM sessions s WHERE project = :project AND received = ''
           ORDER BY last_at DESC""",
        OwnSessionRow,
        project=project,
        reached=RetentionQueries(store).reached(),
    )


def event_ids(store: Store, session: str) -> set[str]:
    return set(store.column("SELECT id FROM events WHERE session = :id", id=session))


def received_in(store: Store, project: str) -> list[tuple[str, str]]:
    """Each copy's person and id."""
    select = "SELECT received, id FROM {} WHERE project = :project AND received <> ''"
    return store.tuples(" UNION ALL ".join(map(select.format, SHARED_TABLES)), project=project)
