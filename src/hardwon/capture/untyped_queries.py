"""Messages and calls of the viewer's own, across sessions."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from hardwon.capture.row_types import CallRow, MomentRow
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, made_here

_OWN = f"events e CROSS JOIN sessions s WHERE s.id = e.session AND {made_here('s')}"
_CALL = "SELECT e.id, e.tool, e.action, e.text, e.files, e.status, e.exit_code, e.session, e.at, e.seq, e.subagent"
_MESSAGE = "SELECT e.id, e.session, e.at, e.text, s.native_id"
_IS_MESSAGE = "kind <> 'tool' AND kind <> 'reply' AND subagent = ''"  # in the words of their index


class SenderRow(CallRow, MomentRow):
    """A call that may have sent a prompt."""


class MessageRow(TypedDict):
    id: str
    session: str
    at: float
    text: str
    native_id: str


class UntypedQueries(Queries):
    def calls_between(self, start: float, end: float) -> list[SenderRow]:
        select = f"{_CALL} FROM {_OWN} AND e.at BETWEEN :start AND :end AND e.action IN ('shell', 'other')"
        return self.db.rows(select, SenderRow, start=start, end=end)

    def other_calls(self, session: str, is_wanted: Callable[[str], object]) -> list[SenderRow]:
        """To the tools that are wanted, among those that neither run commands nor read or edit files."""
        where = "FROM events e WHERE e.session = :session AND e.action = 'other'"
        tools = list(filter(is_wanted, self.db.column(f"SELECT DISTINCT e.tool {where}", session=session)))
        return (
            self.db.rows(f"{_CALL} {where} AND e.tool IN (:tools)", SenderRow, session=session, tools=tools)
            if tools
            else []
        )

    def prompts_between(self, start: float, end: float) -> list[MessageRow]:
        select = f"{_MESSAGE} FROM {_OWN} AND e.at BETWEEN :start AND :end AND e.kind = 'prompt'"
        return self.db.rows(select, MessageRow, start=start, end=end)

    def messages(self, session: str) -> list[MessageRow]:
        select = f"{_MESSAGE} FROM {_OWN} AND e.session = :session AND {_IS_MESSAGE}"
        return self.db.rows(select, MessageRow, session=session)

    def openings(self, limit: int) -> list[MessageRow]:
        """The first message of each of the sessions that were stored last."""
        latest = f"SELECT * FROM sessions WHERE {made_here('sessions')} ORDER BY number DESC LIMIT :limit"
        return self.db.rows(
            f"""{_MESSAGE} FROM ({latest}) s CROSS JOIN events e WHERE e.id = (
                    SELECT id FROM events WHERE session = s.id AND {_IS_MESSAGE} ORDER BY at, seq LIMIT 1)""",
            MessageRow,
            limit=limit,
        )

    def top_level(self, sessions: Sequence[str]) -> set[str]:
        select = "SELECT id FROM sessions WHERE id IN (:ids) AND parent = ''"
        return {id for batch in in_batches(sessions) for id in self.db.column(select, ids=batch)}

    def set_parent(self, session: str, parent: str) -> None:
        update = "UPDATE sessions SET parent = :parent, revision = revision + 1 WHERE id = :id AND parent <> :parent"
        self.db.execute(update, id=session, parent=parent)
