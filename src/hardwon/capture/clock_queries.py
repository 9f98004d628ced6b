"""What the store knows of this machine's clock, and the rows that a wrong one has dated."""

from typing import TypedDict

from hardwon.capture.row_types import SessionRow
from hardwon.store import catalogue
from hardwon.store.queries import Queries, own

_LONGEST_WAIT = 7 * 86_400


class LateSessionRow(SessionRow):
    first: int | None  # the seq of its first event past the horizon


class NeighboursRow(TypedDict):
    own: float | None
    earlier: float | None
    later: float | None
    later_live: float | None


class ClockQueries(Queries):
    def readings(self) -> tuple[float, float] | None:
        """The latest time that the clock has shown, and the latest that is believed."""
        found = dict(self.db.tuples("SELECT name, value FROM counters WHERE name IN (:names)", names=self._names))
        return (found[self._names[0]], found[self._names[1]]) if len(found) == 2 else None

    def note(self, shown: float, believed: float) -> None:
        rows = [{"name": name, "value": int(at)} for name, at in zip(self._names, (shown, believed), strict=True)]
        self.db.insert("counters", rows, "ON CONFLICT (name) DO UPDATE SET value = excluded.value")

    def first_use(self) -> float | None:
        """For a store without readings: a time at which it is known to have been in use."""
        firsts = (self.db.value(f"SELECT MIN(at) FROM {table}") for table in ("outputs", "recalls", "gate_log"))
        return self.db.value("SELECT MAX(at) FROM watermarks") or min(filter(None, firsts), default=None)

    def times_after(self, horizon: float) -> list[float]:
        return self.db.column(
            f"""SELECT last_at FROM sessions WHERE last_at > :horizon AND {own("sessions")}
                UNION SELECT live_at FROM sessions WHERE live_at > :horizon AND {own("sessions")}
                UNION SELECT updated_at FROM memories WHERE updated_at > :horizon AND {own("memories")}
                UNION SELECT at FROM recalls WHERE at > :horizon AND {own("recalls")}
                UNION SELECT value FROM counters WHERE name = :shown AND value > :horizon""",
            horizon=horizon,
            shown=self._names[0],
        )

    def sessions_after(self, horizon: float) -> list[LateSessionRow]:
        return self.db.rows(
            f"""SELECT s.*, (SELECT MIN(seq) FROM events WHERE session = s.id AND at > :horizon) AS first
                FROM sessions s WHERE (last_at > :horizon OR live_at > :horizon) AND {own("s")} ORDER BY number""",
            LateSessionRow,
            horizon=horizon,
        )

    def neighbours(self, session: LateSessionRow, horizon: float) -> NeighboursRow:
        """The believable times around a session's wrong ones: its own, and its project's before and after."""
        [found] = self.db.rows(
            """SELECT MAX(e.at) FILTER (WHERE e.session = :id AND e.seq < :first) AS own,
                      MAX(e.at) FILTER (WHERE e.seq < :first) AS earlier,
                      MIN(e.at) FILTER (WHERE e.seq > :first) AS later,
                      MIN(e.at) FILTER (WHERE e.seq > :first AND e.seen <> 2) AS later_live
               FROM events e JOIN sessions s ON s.id = e.session WHERE s.project = :project AND e.at <= :horizon""",
            NeighboursRow,
            id=session["id"],
            first=session["first"] or 0,
            project=session["project"],
            horizon=horizon,
        )
        return found

    def redate_session(self, session: str, horizon: float, at: float) -> list[str]:
        """Returns the events that moved. They keep their order, since `seq` decides among equal times."""
        values = {"id": session, "horizon": horizon, "at": at}
        for column in ("started_at", "last_at", "live_at", "ended_at"):
            self.db.execute(f"UPDATE sessions SET {column} = :at WHERE id = :id AND {column} > :horizon", **values)
        return self.db.column("UPDATE events SET at = :at WHERE session = :id AND at > :horizon RETURNING id", **values)

    def redate_the_rest(self, horizon: float, now: float) -> list[str]:
        """Returns the items whose passages hold a wrong time."""
        for table, name in ((one.name, name) for one in catalogue.tables() for name in one.times):
            self.db.execute(f"UPDATE {table} SET {name} = :now WHERE {name} > :horizon", now=now, horizon=horizon)
        for table in ("reflections", "llm_calls"):
            self.db.execute(f"UPDATE {table} SET retry_at = 0 WHERE retry_at > :limit", limit=now + _LONGEST_WAIT)
        return self.db.column("SELECT DISTINCT item FROM passages WHERE at > :horizon", horizon=horizon)

    @property
    def _names(self) -> list[str]:
        return [f"clock {what} {self.db.identity.machine}" for what in ("shown", "believed")]
