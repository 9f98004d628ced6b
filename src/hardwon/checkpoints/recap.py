"""The middle of a session, which its agent may no longer see: by turn, by file, or its last error."""

import re
from dataclasses import dataclass

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.checkpoints.records import Recap, Turn
from hardwon.core.errors import InvalidInput
from hardwon.outputs import digest
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import digests

_EVENTS = 30  # of one turn
_TURNS = 40  # in an outline
_FILE_EVENTS = 25
_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS = {word: number for number, word in enumerate(_UNITS.split(), 1)} | {"twenty": 20, "thirty": 30}
_AGO = re.compile(rf"\b(\d{{1,6}}|{'|'.join(_NUMBERS)}) (?:turn|step|prompt|message)s? (?:ago|back|earlier)\b")
_TURN = re.compile(r"\bturn[ :#]+(-?\d{1,6})\W*$")
_LAST_ERROR = re.compile(r"\b(?:last|latest|most recent)[ _-](?:error|failure)\W*$")
_FILE = re.compile(r"file[ :]++((?=\S*[./]\S)\S++)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Wanted:
    """With nothing set, an outline of the turns."""

    turn: int | None = None  # from 1
    ago: int | None = None  # 0 is the latest
    file: str | None = None
    last_error: bool = False


def understood(query: str) -> Wanted | None:
    """What a query asks for, if it is "15 turns ago", "turn 3", "last error", "file PATH" or "turns"."""
    words = " ".join(query.lower().split())
    if match := _AGO.search(words):
        return Wanted(ago=_NUMBERS.get(match[1]) or int(match[1]))
    if match := _TURN.search(words):
        return Wanted(ago=-int(match[1])) if match[1][0] == "-" else Wanted(turn=int(match[1]))
    if match := _FILE.fullmatch(query.strip()):
        return Wanted(file=match[1])
    if _LAST_ERROR.search(words):
        return Wanted(last_error=True)
    return Wanted() if words in ("turns", "timeline") else None


def of_session(store: Store, session: SessionRow, wanted: Wanted) -> Recap:
    events = EventQueries(store).of_session(session["id"])
    unit, turns = "turn", _turns(events)
    if wanted.turn is not None or wanted.ago is not None:
        steps = [[row] for row in events if row["kind"] == "tool"]
        if wanted.ago is not None and len(turns) <= wanted.ago < len(steps):
            unit, turns = "step", steps
        number = wanted.turn if wanted.turn is not None else len(turns) - (wanted.ago or 0)
        if not 1 <= number <= len(turns):
            raise InvalidInput(f"There is no such turn: this session has had {len(turns)}.")
        # People count from either side of the present turn, so the neighbours come too, briefly.
        near = [near for near in (number - 1, number, number + 1) if 1 <= near <= len(turns)]
        picked = {near: _gist(turns[near - 1]) if near == number else turns[near - 1][:1] for near in near}
    else:
        picked = _picked(turns, events, wanted)
    found = tuple(Turn(n, tuple(map(described, rows)), len(turns[n - 1]) - len(rows)) for n, rows in picked.items())
    detail = _detail(store, _failures(events)[-1]) if wanted.last_error and found else None
    return Recap(session["native_id"], session["agent"], unit, len(turns), found, detail)


def _turns(events: list[EventRow]) -> list[list[EventRow]]:
    turns: list[list[EventRow]] = []
    for row in events:
        if not turns or (row["kind"] in ("prompt", "request") and not row["subagent"]):
            turns.append([])
        turns[-1].append(row)
    return turns


def _gist(turn: list[EventRow]) -> list[EventRow]:
    """Of a long turn: its ends, then failures and edits, then the latest of the rest."""

    def need(index: int) -> tuple[bool, bool, int]:
        row = turn[index]
        return index in (0, len(turn) - 1), row["status"] == "failed" or row["action"] == "edit", index

    return [turn[index] for index in sorted(sorted(range(len(turn)), key=need)[-_EVENTS:])]


def _failures(events: list[EventRow]) -> list[EventRow]:
    return [row for row in events if row["status"] == "failed"]


def _picked(turns: list[list[EventRow]], events: list[EventRow], wanted: Wanted) -> dict[int, list[EventRow]]:
    if wanted.file:
        rows = [row for row in events if _touches(row, wanted.file)]
        rows = (_failures(rows)[-1:] if wanted.last_error else rows)[-_FILE_EVENTS:]
    elif wanted.last_error:
        rows = _failures(events)[-1:]
    else:
        rows = [turn[0] for turn in turns[-_TURNS:]]
    ids = {row["id"] for row in rows}
    return {
        number: [row for row in turn if row["id"] in ids or row is turn[0]]
        for number, turn in enumerate(turns, 1)
        if any(row["id"] in ids for row in turn)
    }


def _touches(row: EventRow, file: str) -> bool:
    if any(f"/{name}".endswith("/" + file.lstrip("/")) for name in lines(row["files"])):
        return True
    return row["action"] == "shell" and bool(re.search(rf"(?<![\w.-]){re.escape(file)}(?![\w-])", row["text"]))


def _detail(store: Store, row: EventRow) -> str | None:
    if not (call := EventQueries(store).call(row)):
        return None
    note = digests.CUT_NOTE if digests.was_cut(call) else ""
    short = digest.of_text(call.output, digest.Origin(row["id"], call.subject, call.exit_code, note))
    return short or call.output[-digest.SMALL :]
