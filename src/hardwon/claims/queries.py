"""Claims: the statements found in events, from which learned memories are derived."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from hardwon.capture.row_types import JudgedCallRow
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


class BareClaimRow(TypedDict):
    id: str
    wording: str
    event: str
    position: int
    memory: str | None
    source: str
    kind: str
    strength: int
    score: float
    text: str
    quote: str
    model: str
    vector: bytes


class ClaimRow(BareClaimRow):
    at: float
    session: str
    native_id: str
    parent: str


class PromptReadRow(TypedDict):
    event: str
    context: str
    model: str


class ClaimQueries(Queries):
    def add(self, rows: Sequence[BareClaimRow]) -> None:
        self.db.insert(
            "claims",
            rows,
            """ON CONFLICT (id) DO UPDATE SET wording = excluded.wording, position = excluded.position,
                   source = excluded.source, kind = excluded.kind, strength = excluded.strength, score = excluded.score,
                   text = excluded.text, quote = excluded.quote, model = excluded.model, vector = excluded.vector""",
        )

    def replace(self, mark: PromptReadRow, rows: Sequence[BareClaimRow]) -> None:
        """Record a reading of a prompt. A claim that is found again keeps its link to its memory."""
        self.db.execute(
            "DELETE FROM claims WHERE event = :event AND source <> 'proposed' AND id NOT IN (:ids)",
            event=mark["event"],
            ids=["", *(row["id"] for row in rows)],
        )
        self.add(rows)
        self.db.insert(
            "prompts_read",
            [mark],
            "ON CONFLICT (event) DO UPDATE SET context = excluded.context, model = excluded.model",
        )

    def marks(self, session: str) -> dict[str, PromptReadRow]:
        select = "SELECT r.* FROM prompts_read r JOIN events e ON e.id = r.event WHERE e.session = :session"
        return {row["event"]: row for row in self.db.rows(select, PromptReadRow, session=session)}

    def of_project(self, project: str) -> list[ClaimRow]:
        # CROSS JOIN makes SQLite start from the few claims, and not from the many events.
        return self.db.rows(
            """SELECT c.*, e.at, e.session, s.native_id, s.parent
               FROM claims c CROSS JOIN events e CROSS JOIN sessions s
               WHERE e.id = c.event AND s.id = e.session AND s.project = :project""",
            ClaimRow,
            project=project,
        )

    def link(self, homes: Mapping[str, str | None]) -> None:
        """`homes` gives each claim's memory."""
        rows = [{"id": id, "memory": memory} for id, memory in homes.items()]
        self.db.execute_many("UPDATE claims SET memory = :memory WHERE id = :id", rows)

    def unlink(self, session: str) -> list[str]:
        """Part a session's claims from their memories. Returns the learned ones that no claim is left for."""
        of_session = "event IN (SELECT id FROM events WHERE session = :session)"
        orphans = self.db.column(
            f"""SELECT id FROM memories m WHERE author = 'learned'
                    AND id IN (SELECT memory FROM claims WHERE {of_session})
                    AND NOT EXISTS (SELECT 1 FROM claims WHERE memory = m.id AND NOT {of_session})""",
            session=session,
        )
        self.db.execute(f"UPDATE claims SET memory = NULL WHERE {of_session}", session=session)
        return orphans

    def keys_of(self, memories: Sequence[str]) -> list[str]:
        """What must be marked as forgotten for these memories not to be learned again."""
        select = "SELECT id, wording FROM claims WHERE memory IN (:ids)"
        return [key for batch in in_batches(memories) for row in self.db.tuples(select, ids=batch) for key in row]

    def memories_from(self, events: Sequence[str]) -> list[str]:
        select = "SELECT memory FROM claims WHERE event IN (:ids) AND memory IS NOT NULL"
        return [id for batch in in_batches(events) for id in self.db.column(select, ids=batch)]

    def calls_mentioning(self, project: str, word: str, limit: int) -> list[JudgedCallRow]:
        """Commands and edits whose end is known. `word` is in lower case."""
        return self.db.rows(
            """SELECT e.id, e.session, e.at, e.tool, e.action, e.status, e.exit_code, e.hidden_failure, e.error,
                      e.files, e.text
               FROM events e JOIN sessions s ON s.id = e.session
               WHERE s.project = :project AND e.action IN ('shell', 'edit') AND e.status <> 'unknown'
                   AND replace(lower(e.text), :word, '') <> lower(e.text)
               ORDER BY e.at DESC, e.id LIMIT :limit""",
            JudgedCallRow,
            project=project,
            word=word,
            limit=limit,
        )
