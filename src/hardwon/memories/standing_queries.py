"""How each learned statement stands: why it has its status, and what a person made of it."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.core.model import MEMORY_KINDS
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.store.queries import Queries, visible

# Turning a gate off leaves its rule as advice, so it takes no confirmation back.
_FIRM = """EXISTS (SELECT 1 FROM gates g WHERE g.memory = m.id AND (g.switch = 'firm' OR g.switch = 'off'
               AND EXISTS (SELECT 1 FROM gate_log l WHERE l.gate = m.id AND l.action = 'made firm')))"""


class StandingRow(TypedDict):
    memory: str
    status: str  # as learning left it
    reason: str  # why the check left it to a person, or ''
    conflicts: str
    source: str
    is_news: int


class StandingMemoryRow(MemoryRow):
    """The standing's columns are None for a memory that did not come from a claim."""

    given_status: str | None
    reason: str | None
    conflicts: str | None
    source: str | None
    is_rejected: int
    is_confirmed: int  # by a thumb, or by making its gate block
    is_firm: int  # by the latter
    tidied_at: float | None


class VerdictRow(TypedDict):
    memory: str
    at: float
    verdict: str


class EarlierRow(TypedDict):
    memory: str
    status: str
    updated_at: float


class StandingQueries(Queries):
    def memories(self, project: str) -> list[StandingMemoryRow]:
        """The project's and the global statements, with the status that learning last gave each, if it made it.

        Where several people have worked on the project, nobody's global ones take part.
        """
        return self.db.rows(
            f"""SELECT m.*, s.status AS given_status, s.reason, s.conflicts, s.source, {_FIRM} AS is_firm,
                      {_FIRM} OR EXISTS (SELECT 1 FROM feedback f
                          WHERE f.memory = m.id AND f.author = 'user' AND f.verdict = 'up') AS is_confirmed,
                      m.status = 'archived' AND COALESCE((SELECT v.verdict FROM verdicts v WHERE v.memory = m.id
                          ORDER BY v.at DESC LIMIT 1), '') = 'rejected' AS is_rejected,
                      (SELECT MAX(t.at) FROM tidyings t WHERE t.memory = m.id AND t.left_at = m.updated_at
                           AND m.status = 'archived') AS tidied_at
               FROM memories m LEFT JOIN standings s ON s.memory = m.id
               WHERE m.project IN (:project, '') AND m.kind IN (:kinds) AND m.received = ''
                   AND (m.project <> '' OR :alone
                   OR NOT EXISTS (SELECT 1 FROM sessions WHERE project = :project AND person <> m.person))
               ORDER BY m.created_at, m.id""",
            StandingMemoryRow,
            alone=not self.db.viewer,
            project=project,
            kinds=MEMORY_KINDS,
        )

    def of(self, memories: Sequence[str]) -> dict[str, StandingRow]:
        select = "SELECT * FROM standings WHERE memory IN (:ids)"
        return {row["memory"]: row for row in self._rows_of(select, StandingRow, memories)}

    def save(self, row: StandingRow) -> None:
        self.db.execute("DELETE FROM standings WHERE memory = :memory", memory=row["memory"])
        self.db.insert("standings", [row])

    def evidence(self, memory: str) -> list[QuoteRow]:
        return self.db.rows(
            "SELECT event, session, at, quote FROM evidence WHERE memory = :memory ORDER BY at, event",
            QuoteRow,
            memory=memory,
        )

    def drop_evidence(self, memory: str) -> None:
        self.db.execute("DELETE FROM evidence WHERE memory = :memory", memory=memory)

    def replaced_by(self, memories: Sequence[str]) -> list[MemoryRow]:
        select = f"SELECT * FROM memories m WHERE superseded_by IN (:ids) AND {visible('m')} ORDER BY id"
        return self.db.rows(select, MemoryRow, ids=memories)

    def note_retirement(self, id: str, left_at: float) -> None:
        """Before a memory is retired: how it stands, and what it had replaced."""
        self.db.execute("DELETE FROM retirements WHERE retired = :id", id=id)
        self.db.execute(
            """INSERT INTO retirements SELECT :id, id, :left_at, status, updated_at FROM memories
               WHERE id = :id OR superseded_by = :id""",
            id=id,
            left_at=left_at,
        )

    def before_retirement(self, row: MemoryRow) -> dict[str, EarlierRow]:
        select = "SELECT memory, status, updated_at FROM retirements WHERE retired = :id AND left_at = :at"
        return {one["memory"]: one for one in self.db.rows(select, EarlierRow, id=row["id"], at=row["updated_at"])}

    def hand_on(self, old: str, new: str) -> None:
        """Two memories have turned out to be one. What people ruled about the old one holds for the new."""
        for change in (
            """INSERT INTO gates (memory, source, form, words, author, version, since, switch, switched_at, replayed,
                                  ordinary, announced)
               SELECT :new, source, form, words, author, version, since, switch, switched_at, -1, 0, announced
               FROM gates WHERE memory = :old
               ON CONFLICT (memory) DO UPDATE SET switch = excluded.switch, switched_at = excluded.switched_at
               WHERE excluded.switched_at > 0 AND excluded.switched_at > gates.switched_at""",
            "UPDATE gate_log SET gate = :new WHERE gate = :old",
            "UPDATE feedback SET memory = :new WHERE memory = :old",
            "UPDATE memories SET superseded_by = :new WHERE superseded_by = :old AND id <> :new",
            """INSERT INTO triggers SELECT :new, conditions, '{}', changed_at FROM triggers WHERE memory = :old
               ON CONFLICT DO NOTHING""",
        ):
            self.db.execute(change, old=old, new=new)

    def add_verdict(self, memory: str, verdict: str, at: float) -> None:
        self.db.insert("verdicts", [{"memory": memory, "at": at, "verdict": verdict}], "ON CONFLICT DO NOTHING")

    def verdicts(self, memory: str) -> list[VerdictRow]:
        return self.db.rows("SELECT * FROM verdicts WHERE memory = :memory ORDER BY at", VerdictRow, memory=memory)
