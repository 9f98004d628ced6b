"""Tells an agent's conclusions from its narration, which only the order of a session's messages shows."""

from collections.abc import Sequence

from hardwon.index.queries import PassageQueries
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries
from hardwon.text.passages import VALUE, Role
from hardwon.text.terms import unpack

# A short reply that another follows before anyone speaks. A long one holds findings, wherever it stands.
_NARRATES = """e.kind = 'reply' AND length(e.text) < 600 AND 'reply' = COALESCE((
    SELECT n.kind FROM events n WHERE n.session = e.session AND (n.at, n.seq) > (e.at, e.seq)
    AND n.subagent = e.subagent AND n.kind <> 'tool' ORDER BY n.at, n.seq LIMIT 1), '')"""


class TurnQueries(Queries):
    def narration_among(self, ids: Sequence[str]) -> set[str]:
        select = f"SELECT e.id FROM events e WHERE e.id IN (:ids) AND {_NARRATES}"
        return {id for batch in in_batches(ids) for id in self.db.column(select, ids=batch)}

    def words_said(self, session: str, before: float) -> frozenset[int]:
        """Of a session's latest messages."""
        packed = self.db.column(
            """SELECT p.terms FROM (
                   SELECT id FROM events WHERE session = :session AND at < :before AND kind <> 'tool' AND subagent = ''
                   ORDER BY at DESC LIMIT 150) e JOIN passages p ON p.item = e.id""",
            session=session,
            before=before,
        )
        return frozenset(unpack(b"".join(packed)))

    def mark_narration(self, session: str, since: float) -> None:
        """After messages from this time on were stored. They may come late, so a mark can also be taken back."""
        replies = self.db.tuples(
            f"""SELECT p.seq, p.start, p.role, CASE WHEN {_NARRATES} THEN 1 ELSE 0 END
                FROM events e JOIN passages p ON p.item = e.id
                WHERE e.session = :session AND e.kind = 'reply' AND e.at >= COALESCE((
                    SELECT at FROM events WHERE session = :session AND at < :since AND kind <> 'tool' AND subagent = ''
                    ORDER BY at DESC LIMIT 1), :since)""",
            session=session,
            since=since,
        )
        changed = [
            {"seq": seq, "role": int(role), "value": 0 if start else VALUE.get(role, 0)}
            for seq, start, former, narrates in replies
            if (role := Role.NARRATION if narrates else Role.REPLY) != former
        ]
        self.db.execute_many("UPDATE passages SET role = :role, value = :value WHERE seq = :seq", changed)
        PassageQueries(self.db).changed([row["seq"] for row in changed], text=True)

    def spare_vectors(self, session: str) -> None:
        """An earlier release also embedded failed commands, and long messages beyond their start."""
        self.db.execute(
            """UPDATE passages SET value = 0 WHERE value > 0 AND (start > 0 OR role = :failure)
               AND item IN (SELECT id FROM events WHERE session = :session)""",
            session=session,
            failure=int(Role.FAILURE),
        )
