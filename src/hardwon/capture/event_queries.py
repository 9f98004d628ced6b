"""Events."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import orjson

from hardwon.capture.records import StoredEvent
from hardwon.capture.row_types import CallRow, EventRow, MomentRow, WholeEventRow
from hardwon.core import zstd
from hardwon.core.model import EventKind, Status, ToolCall
from hardwon.core.times import iso
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, lines, made_here, prefix_range
from hardwon.text import digests
from hardwon.text.passages import Role

_SELECT = """
    SELECT e.seq, e.id, e.alias, e.fingerprint, e.seen, e.session, e.kind, e.at, e.subagent, e.model, e.rejects, e.tool,
           e.action, e.status, e.exit_code, e.hidden_failure, e.error, e.files, e.text, s.agent, s.native_id, s.project,
           s.person, s.received
    FROM events e JOIN sessions s ON s.id = e.session"""
_OWN_MESSAGES = "AND e.kind <> 'tool' AND e.subagent = ''"  # in the words of their index
_BACKWARDS = "ORDER BY e.at DESC, e.seq DESC"

Position = tuple[float, int]  # in a session's order: an event's `at` and `seq`
START: Position = (-1e300, 0)
_END: Position = (1e300, 0)


class TwinRow(TypedDict):
    """What it takes to pair a hook's report of an event with the log's."""

    id: str
    alias: str | None
    fingerprint: str | None
    seen: int
    session: str
    kind: EventKind
    status: Status | Literal[""]
    hidden_failure: int
    at: float
    seq: int


class EventTotalsRow(TypedDict):
    prompts: int
    tool_calls: int
    failed_tool_calls: int


def position(row: MomentRow) -> Position:
    return row["at"], row["seq"]


def pack_detail(call: ToolCall) -> bytes:
    return zstd.compress(orjson.dumps([call.input, call.patch, call.output]), 1)


def bare_call(row: CallRow) -> ToolCall:
    """Without its input, patch and output."""
    action, status = row["action"] or "other", row["status"] or "unknown"
    return ToolCall(row["tool"], action, row["text"], files=lines(row["files"]), status=status)


def unpack_call(row: CallRow, detail: bytes) -> ToolCall:
    arguments, patch, output = orjson.loads(zstd.decompress(detail))
    action, status, files = row["action"] or "other", row["status"] or "unknown", lines(row["files"])
    return ToolCall(row["tool"], action, row["text"], arguments, files, patch, output, status, row["exit_code"])


def described(row: EventRow, call: ToolCall | None = None) -> StoredEvent:
    return StoredEvent(
        id=row["id"],
        kind=row["kind"],
        text=row["text"],
        session=row["native_id"],
        agent=row["agent"],
        at=iso(row["at"]),
        exit_code=row["exit_code"],
        files=lines(row["files"]),
        input={name: value for name, value in call.input.items() if name != digests.EXPIRED_FLAG} if call else {},
        expired=bool(call and digests.EXPIRED_FLAG in call.input),
        patch=call.patch or None if call else None,
        output=call.output if call else None,
        cut=bool(call and digests.was_cut(call)),
        **{name: row[name] or None for name in ("subagent", "model", "tool", "action", "status", "error")},
    )


class EventQueries(Queries):
    def add(self, rows: Sequence[WholeEventRow]) -> None:
        first = self._reserve("events", len(rows))
        for offset, row in enumerate(rows):
            row["seq"] = first + offset
        self.db.insert("events", rows)

    def update(self, row: WholeEventRow) -> None:
        self.db.execute(
            """UPDATE events SET at = :at, model = :model, status = :status, exit_code = :exit_code, error = :error,
                   hidden_failure = :hidden_failure, files = :files, detail = :detail WHERE id = :id""",
            **row,
        )

    def mark_seen(self, rows: Sequence[TwinRow]) -> None:
        self.db.execute_many("UPDATE events SET seen = :seen, alias = :alias, at = :at WHERE id = :id", rows)

    def matching(self, ids: Sequence[str], fingerprints: Sequence[str], unseen_by: int) -> list[TwinRow]:
        """Events with one of these ids, or with one of these fingerprints and still without their twin."""
        select = "SELECT id, alias, fingerprint, seen, session, kind, status, hidden_failure, at, seq FROM events WHERE"
        found: list[TwinRow] = []
        for batch in in_batches(ids):
            found += self.db.rows(
                f"{select} id IN (:ids) UNION ALL {select} alias IN (:ids) AND alias IS NOT NULL", TwinRow, ids=batch
            )
        for batch in in_batches(fingerprints):
            found += self.db.rows(
                f"{select} fingerprint IN (:prints) AND fingerprint IS NOT NULL AND seen = :seen",
                TwinRow,
                prints=batch,
                seen=3 - unseen_by,
            )
        return sorted({row["id"]: row for row in found}.values(), key=lambda row: row["seq"])

    def by_ids(self, ids: Sequence[str]) -> dict[str, EventRow]:
        rows = (
            row
            for batch in in_batches(ids)
            for row in self.db.rows(f"{_SELECT} WHERE e.id IN (:ids)", EventRow, ids=batch)
        )
        return {row["id"]: row for row in rows}

    def starting_with(self, prefix: str) -> list[EventRow]:
        """A digest may name a call by the id that turned out to be its second."""
        return self.db.rows(
            f"{_SELECT} WHERE e.id BETWEEN :low AND :high LIMIT 5", EventRow, **prefix_range(prefix)
        ) or self.db.rows(f"{_SELECT} WHERE e.alias = :id AND e.alias IS NOT NULL", EventRow, id=prefix)

    def with_long_output(self, session: str) -> set[str]:
        """Commands that printed a lot, judged by the compressed size, so that none need be opened."""
        select = "SELECT id FROM events WHERE session = :session AND action = 'shell' AND length(detail) > 1000"
        return set(self.db.column(select, session=session))

    def call(self, row: CallRow) -> ToolCall | None:
        """The whole tool call, with its input, patch and output."""
        detail = self.db.value("SELECT detail FROM events WHERE id = :id", id=row["id"])
        return unpack_call(row, detail) if detail else None

    def patches(self, ids: Sequence[str]) -> dict[str, str]:
        select = "SELECT id, detail FROM events WHERE id IN (:ids) AND detail IS NOT NULL"
        rows = (row for batch in in_batches(ids) for row in self.db.tuples(select, ids=batch))
        return {id: orjson.loads(zstd.decompress(detail))[1] for id, detail in rows if detail}

    def of_session(self, session: str, limit: int = 2**31, offset: int = 0) -> list[EventRow]:
        return self.db.rows(
            f"{_SELECT} WHERE e.session = :session ORDER BY e.at, e.seq LIMIT :limit OFFSET :offset",
            EventRow,
            session=session,
            limit=limit,
            offset=offset,
        )

    def between(self, session: str, after: Position, before: Position = _END) -> list[EventRow]:
        return self._between(session, after, before, "ORDER BY e.at, e.seq")

    def prompts(self, session: str, before: Position = _END) -> list[EventRow]:
        """Those typed to the session's own agent, the latest first."""
        return self._between(session, START, before, f"{_OWN_MESSAGES} AND e.kind = 'prompt' {_BACKWARDS}")

    def opening(self, row: MomentRow) -> str:
        """The id of the request that opened an event's turn, or else that of its session's first event."""
        where = f"{_OWN_MESSAGES} AND e.kind <> 'reply' {_BACKWARDS} LIMIT 1"
        found = self._between(row["session"], START, (row["at"], row["seq"] + 1), where)
        return next((one["id"] for one in found or self.of_session(row["session"], 1)), "")

    def _between(self, session: str, after: Position, before: Position, rest: str) -> list[EventRow]:
        return self.db.rows(
            f"""{_SELECT} WHERE e.session = :session
                AND (e.at, e.seq) > (:at, :seq) AND (e.at, e.seq) < (:end_at, :end_seq) {rest}""",
            EventRow,
            session=session,
            **dict(zip(("at", "seq", "end_at", "end_seq"), (*after, *before), strict=True)),
        )

    def latest_calls(self, project: str, limit: int, offset: int = 0, native_id: str = "") -> list[EventRow]:
        """The newest first, of all the viewer's sessions in the project or of one."""
        return self.db.rows(
            f"""{_SELECT} WHERE s.project = :project AND e.kind = 'tool' AND (:session = '' OR s.native_id = :session)
                AND {made_here("s")} ORDER BY e.at DESC, e.seq DESC LIMIT :limit OFFSET :offset""",
            EventRow,
            project=project,
            session=native_id,
            limit=limit,
            offset=offset,
        )

    def hardest_won(self, sessions: Sequence[str]) -> str | None:
        """Of sessions that have not been studied, the one with the most failures of a command before it worked."""
        found: str | None = self.db.value(
            """SELECT session FROM events WHERE session IN (:ids) AND action = 'shell' GROUP BY session, text
               HAVING COUNT(*) FILTER (WHERE status = 'failed') > 1
                   AND MAX(at) FILTER (WHERE status = 'ok') > MAX(at) FILTER (WHERE status = 'failed')
               ORDER BY COUNT(*) FILTER (WHERE status = 'failed') DESC, MIN(at) LIMIT 1""",
            ids=sessions,
        )
        return found

    def count_in_session(self, session: str) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM events WHERE session = :session", session=session))

    def before(self, row: MomentRow, limit: int, kinds: Sequence[str]) -> list[EventRow]:
        """The events that led up to one, the nearest first."""
        return self._beside(row, limit, kinds, "<", "DESC")

    def after(self, row: MomentRow, limit: int, kinds: Sequence[str]) -> list[EventRow]:
        return self._beside(row, limit, kinds, ">", "ASC")

    def dialogue_around(self, row: MomentRow, limit: int) -> list[EventRow]:
        """From the request that opened an event's turn, to `limit` messages after the event. Narration is left out."""
        select = f"""{_SELECT} WHERE e.session = :session AND e.subagent = :subagent AND e.kind <> 'tool'
            AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.item = e.id AND p.role = {Role.NARRATION:d})"""
        place = {name: row[name] for name in ("session", "subagent", "at", "seq")}
        opening = (
            f"{select} AND e.kind <> 'reply' AND (e.at, e.seq) <= (:at, :seq) ORDER BY e.at DESC, e.seq DESC LIMIT 1"
        )
        rest = f"{select} AND (e.at, e.seq) >= (:at, :seq) ORDER BY e.at, e.seq LIMIT :limit"
        rows = self.db.rows(opening, EventRow, **place) + self.db.rows(rest, EventRow, **place, limit=limit)
        return list({row["id"]: row for row in rows}.values())

    def _beside(self, row: MomentRow, limit: int, kinds: Sequence[str], side: str, order: str) -> list[EventRow]:
        return self.db.rows(
            f"""{_SELECT} WHERE e.session = :session AND (e.at, e.seq) {side} (:at, :seq) AND e.kind IN (:kinds)
                ORDER BY e.at {order}, e.seq {order} LIMIT :limit""",
            EventRow,
            session=row["session"],
            at=row["at"],
            seq=row["seq"],
            kinds=kinds,
            limit=limit,
        )

    def totals(self, project: str | None) -> EventTotalsRow:
        [row] = self.db.rows(
            """SELECT COUNT(*) FILTER (WHERE kind = 'prompt') AS prompts,
                      COUNT(*) FILTER (WHERE kind = 'tool') AS tool_calls,
                      COUNT(*) FILTER (WHERE status IN ('failed', 'rejected')) AS failed_tool_calls
               FROM events WHERE :all OR session IN (SELECT id FROM sessions WHERE project = :project)""",
            EventTotalsRow,
            all=project is None,
            project=project or "",
        )
        return row

    def delete(self, ids: Sequence[str]) -> None:
        for batch in in_batches(ids):
            self.db.execute("DELETE FROM events WHERE id IN (:ids)", ids=batch)
