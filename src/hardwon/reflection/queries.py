"""Which sessions a model has read, and what the configured one has cost."""

from typing import TypedDict

from hardwon.capture.row_types import SessionRow
from hardwon.core.model import RUNNING_FOR
from hardwon.store.queries import Queries, made_here, own, scoped

_CALLS_KEPT = 30 * 86_400
# A subagent's session is its parent's work, and one in which nothing was asked teaches nothing.
# A teammate's is never sent to my model.
_READABLE = f"""
    FROM sessions s LEFT JOIN reflections r ON r.session = s.id
    WHERE (:all OR s.project = :project) AND s.parent = '' AND {made_here("s")}
        AND EXISTS (SELECT 1 FROM events WHERE session = s.id AND kind IN ('prompt', 'request'))"""
_UNREAD = """(s.revision > COALESCE(r.revision, 0)
    AND EXISTS (SELECT 1 FROM events WHERE session = s.id AND seq > COALESCE(r.through, 0)))"""
# An imported log has no hook to say that it has ended, so there too only silence counts.
_ENDED = """((s.ended_at > 0 AND s.ended_at >= s.live_at AND s.ended_at + 60 >= s.last_at)
    OR (s.live_at <= :since AND s.last_at <= :since))"""


class UnreadSessionRow(SessionRow):
    through: int
    prompts: int  # unread ones
    tries: int
    retry_at: float


class LlmCallRow(TypedDict):
    number: int
    at: float
    settings: str
    tokens: int
    ended: int
    error: str
    failures: int
    retry_at: float
    person: str


class ReflectionQueries(Queries):
    def unread(self, project: str | None, now: float) -> list[UnreadSessionRow]:
        """Ended sessions with events that no model has read.

        Those with a struggle that ended in success come first, then the latest. Those that have failed come last.
        """
        return self.db.rows(
            f"""SELECT s.*, COALESCE(r.through, 0) AS through, COALESCE(r.tries, 0) AS tries,
                    COALESCE(r.retry_at, 0) AS retry_at,
                    (SELECT COUNT(*) FROM events e
                     WHERE e.session = s.id AND e.kind = 'prompt' AND e.seq > COALESCE(r.through, 0)) AS prompts
                {_READABLE} AND {_ENDED} AND {_UNREAD} ORDER BY COALESCE(r.tries, 0),
                    EXISTS (SELECT 1 FROM findings WHERE session = s.id AND kind = 'struggle') DESC,
                    s.last_at DESC, s.id""",
            UnreadSessionRow,
            since=now - RUNNING_FOR,
            **scoped(project),
        )

    def readers(self, project: str) -> dict[str, int]:
        """How many sessions have been read to their end, by reader."""
        select = f"SELECT r.reader, COUNT(*) {_READABLE} AND NOT {_UNREAD} GROUP BY r.reader"
        return dict(self.db.tuples(select, all=False, project=project))

    def read_through(self, session: str) -> int:
        return int(self.db.value("SELECT through FROM reflections WHERE session = :id", id=session) or 0)

    def mark_read(self, session: SessionRow, through: int, reader: str) -> None:
        """Does nothing for a session that has been forgotten meanwhile."""
        with self.db.transaction():
            self._ensure(session["id"])
            self.db.execute(
                """UPDATE reflections SET through = :through, revision = :revision, reader = :reader, tries = 0,
                       retry_at = 0 WHERE session = :id""",
                id=session["id"],
                revision=session["revision"],
                through=through,
                reader=reader,
            )

    def count_try(self, session: str, retry_at: float) -> None:
        """Before the call, so that a crash counts too."""
        with self.db.transaction():
            self._ensure(session)
            update = "UPDATE reflections SET tries = tries + 1, retry_at = :retry_at WHERE session = :id"
            self.db.execute(update, id=session, retry_at=retry_at)

    def struggles_won(self, session: str) -> set[str]:
        """The calls that ended them."""
        return set(self.db.column("SELECT key FROM findings WHERE session = :id AND kind = 'struggle'", id=session))

    def begin_call(self, now: float, settings: str, tokens: int) -> int:
        self.db.execute("DELETE FROM llm_calls WHERE at < :old", old=now - _CALLS_KEPT)
        number = self._reserve("llm_calls")
        row = {"number": number, "at": now, "settings": settings, "tokens": tokens, "person": self.db.identity.person}
        self.db.insert("llm_calls", [row | {"ended": 0, "error": "", "failures": 0, "retry_at": 0}])
        return number

    def end_call(self, number: int, tokens: int, error: str = "", failures: int = 0, retry_at: float = 0) -> None:
        with self.db.transaction():
            self.db.execute(
                """UPDATE llm_calls SET ended = 1, tokens = :tokens, error = :error, failures = :failures,
                       retry_at = :retry_at WHERE number = :number""",
                number=number,
                tokens=tokens,
                error=error,
                failures=failures,
                retry_at=retry_at,
            )

    def last_call(self) -> LlmCallRow | None:
        return self.db.row(
            f"SELECT * FROM llm_calls c WHERE ended = 1 AND {own('c')} ORDER BY number DESC LIMIT 1", LlmCallRow
        )

    def tokens_since(self, since: float) -> int:
        select = f"SELECT SUM(tokens) FROM llm_calls c WHERE at > :since AND {own('c')}"
        return int(self.db.value(select, since=since) or 0)

    def _ensure(self, session: str) -> None:
        self.db.execute(
            "INSERT INTO reflections (session) SELECT id FROM sessions WHERE id = :id ON CONFLICT DO NOTHING",
            id=session,
        )
