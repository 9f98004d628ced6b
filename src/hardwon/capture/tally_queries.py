"""How far learning has read a growing session, so that it can go on from there.

A change to a session voids all its tallies, unless its writer calls `note_change`: then those before it stand.
"""

from collections.abc import Sequence
from typing import Final, TypedDict

from hardwon.store.queries import Queries

NO_EVENT: Final = 1e300  # as a time: later than any


class TallyRow(TypedDict):
    session: str
    events: int
    at: float
    seq: int
    data: bytes


class TallyQueries(Queries):
    def note_change(self, session: str, since: float = NO_EVENT, *, revisions: int = 1) -> None:
        """The session's revision has risen by so many, and no event before this time has changed."""
        self.db.execute(
            """UPDATE studies SET revision = revision + :revisions,
                   changed_from = CASE WHEN changed_from < :since THEN changed_from ELSE :since END
               WHERE session = :session""",
            session=session,
            since=since,
            revisions=revisions,
        )

    def begin(self, session: str, terms: str, now: float) -> tuple[TallyRow | None, bool]:
        """Before its events are read. Returns the latest tally that stands, and whether the last reading finished."""
        values = {"session": session, "terms": terms, "now": now, "never": NO_EVENT}
        with self.db.transaction():
            self.db.execute(
                """DELETE FROM studies WHERE session = :session
                   AND (terms <> :terms OR revision <> (SELECT revision FROM sessions WHERE id = :session))""",
                **values,
            )
            self.db.execute(
                """DELETE FROM tallies WHERE session = :session
                   AND at >= (SELECT changed_from FROM studies WHERE session = :session)""",
                **values,
            )
            finished = self.db.value("SELECT finished FROM studies WHERE session = :session", **values)
            self.db.execute(
                """INSERT INTO studies SELECT id, :terms, revision, :never, :now, 0 FROM sessions WHERE id = :session
                   ON CONFLICT (session) DO UPDATE SET changed_from = :never, began = :now, finished = 0""",
                **values,
            )
            select = "SELECT * FROM tallies WHERE session = :session ORDER BY events DESC LIMIT 1"
            return self.db.row(select, TallyRow, session=session), bool(finished)

    def add(self, tally: TallyRow) -> None:
        """Old ones thin out, so that to go back before a change costs about as much as what follows it."""
        with self.db.transaction():
            if not self.db.value("SELECT 1 FROM studies WHERE session = :session", session=tally["session"]):
                return  # something was forgotten meanwhile, and this may quote it
            self.db.insert("tallies", [tally], "ON CONFLICT (session, events) DO UPDATE SET data = excluded.data")
            select = "SELECT events FROM tallies WHERE session = :session ORDER BY events DESC"
            held = self.db.column(select, session=tally["session"])
            kept = {(held[0] - events).bit_length(): events for events in held}
            if spare := set(held) - set(kept.values()):
                delete = "DELETE FROM tallies WHERE session = :session AND events IN (:spare)"
                self.db.execute(delete, session=tally["session"], spare=spare)

    def finish(self, sessions: Sequence[str]) -> None:
        """All that follows from their readings has been written too."""
        self.db.execute("UPDATE studies SET finished = 1 WHERE session IN (:sessions)", sessions=sessions)

    def drop(self, before: float = NO_EVENT) -> None:
        """Those of the sessions that were last read before this time."""
        self.db.execute("DELETE FROM studies WHERE began < :before", before=before)
