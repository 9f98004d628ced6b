"""Corrections to stored events."""

from collections.abc import Sequence

from hardwon.capture.row_types import CallRow, EventRow, SessionRow
from hardwon.capture.tally_queries import TallyQueries
from hardwon.store import catalogue
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


class RevisionQueries(Queries):
    def prompts_among(self, keys: Sequence[str]) -> list[str]:
        """The ids of the prompts that have one of these ids or fingerprints."""
        selects = (
            f"SELECT id FROM events WHERE {column} IN (:keys) AND {column} IS NOT NULL AND kind = 'prompt'"
            for column in ("id", "alias", "fingerprint")
        )
        select = " UNION ".join(selects)
        return [id for batch in in_batches(keys) for id in self.db.column(select, keys=batch)]

    def reword(self, row: EventRow) -> None:
        """What was learned from a message is learned again."""
        self.db.execute("UPDATE events SET kind = :kind, text = :text WHERE id = :id", **row)
        self.db.execute("UPDATE sessions SET learned = 0, revision = revision + 1 WHERE id = :session", **row)
        TallyQueries(self.db).note_change(row["session"], row["at"])

    def recast(self, row: CallRow) -> None:
        self.db.execute("UPDATE events SET action = :action, text = :text WHERE id = :id", **row)

    def is_relied_on(self, event: str) -> bool:
        """Whether a person's or an agent's own words hang on it, which would go with it."""
        return bool(
            self.db.value(
                """SELECT 1 FROM feedback WHERE event = :id AND author <> 'automatic'
                   UNION ALL SELECT 1 FROM evidence v JOIN memories m ON m.id = v.memory
                       WHERE v.event = :id AND (m.author <> 'learned' OR EXISTS (
                           SELECT 1 FROM feedback f WHERE f.memory = m.id AND f.author = 'user'))""",
                id=event,
            )
        )

    def hand_over(self, events: Sequence[str], heir: str) -> None:
        """Whatever rests on these events then rests on the one that has taken their place."""
        for batch in in_batches(events):
            for table, column in catalogue.said_of_events():
                if column not in table.key:
                    update = f"UPDATE {table.name} SET {column} = :heir WHERE {column} IN (:ids)"
                    self.db.execute(update, heir=heir, ids=batch)
            moved = self.db.rows("DELETE FROM evidence WHERE event IN (:ids) RETURNING *", ids=batch)
            self.db.insert("evidence", [row | {"event": heir} for row in moved], "ON CONFLICT DO NOTHING")

    def indexed_with(self, event: str) -> list[str]:
        """The items whose passages name this event's session."""
        indexed = [(table.name, column) for table, column in catalogue.said_of_events() if table.passages]
        selects = (f"SELECT id FROM {table} WHERE {column} = :event" for table, column in indexed)
        return self.db.column(" UNION ".join(selects), event=event)

    def span(self, session: str) -> None:
        """After its events have got other times."""
        self.db.execute(
            """UPDATE sessions SET revision = revision + 1,
                   started_at = COALESCE((SELECT MIN(at) FROM events WHERE session = :id), started_at),
                   last_at = COALESCE((SELECT MAX(at) FROM events WHERE session = :id), last_at)
               WHERE id = :id""",
            id=session,
        )

    def sessions_after(self, id: str, limit: int) -> list[SessionRow]:
        return self.db.rows(
            "SELECT * FROM sessions WHERE id > :id ORDER BY id LIMIT :limit", SessionRow, id=id, limit=limit
        )
