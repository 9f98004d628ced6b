"""Derives the ledger's rows from edit events, and from what hooks saw of the files."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.rows import event_id
from hardwon.core.model import Json, SessionRef, ToolCall, digest
from hardwon.ledger import hunks, lines, outcomes, recorded
from hardwon.ledger.journal import is_inside
from hardwon.ledger.queries import BareChangeRow, LedgerQueries
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.shell.steps import steps
from hardwon.store import Store

_APPENDING = ("append", "NotebookEdit", "morph")
_INTERIM = 0  # as a row's `seen`: it was found while its turn was open
_SAME_CALL_SECONDS = 120  # between a hook's time for a call and the log's, where the two share no id
_WEIGHED_A_CALL = 8  # changes, at most, on average
_UNWEIGHED = "outcomes to weigh"


@dataclass
class Tally(LearnerTally):
    turn: str = ""
    has_verdicts: bool = False  # where the host gives them, a call without one never ran
    calls: int = 0
    working_turn: tuple[str, int] = ("", 0)  # the latest with a call, and how many calls came before it
    mid_turn: bool = False

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        is_open = bool(self.turn) and not self.has_verdicts
        has_voided = self.record_edits(run.store, session, events)
        if is_open and (self.has_verdicts or has_voided):  # the first verdict, or its loss, bears on earlier edits
            Tally().record_edits(run.store, session, EventQueries(run.store).of_session(session["id"]))

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        """Weighing reads files and all of the project's changes. So the more there are, the more calls go between."""
        _record_sightings(run.store, session)
        if not self.mid_turn or ended:
            step = 1 << (0 if ended else LedgerQueries(run.store).count(run.project) // _WEIGHED_A_CALL).bit_length()
            if step == 1 or self.calls // step != self.working_turn[1] // step:
                run.changes.add(_UNWEIGHED)

    def record_edits(self, store: Store, session: SessionRow, events: Sequence[EventRow]) -> bool:
        """Returns whether a change that was stored turned out not to have been made."""
        turns = {}
        for event in events:
            if not self.turn or (event["kind"] in ("prompt", "request") and not event["subagent"]):
                self.turn = event["id"]
            self.has_verdicts |= event["action"] == "edit" and event["status"] == "ok"
            self.mid_turn = event["kind"] == "tool"
            if self.mid_turn:
                self.working_turn = self.working_turn if self.working_turn[0] == self.turn else (self.turn, self.calls)
                turns[event["id"]], self.calls = self.turn, self.calls + 1
        applied = ("ok",) if self.has_verdicts else ("ok", "unknown")
        edits = {event["id"]: event for event in events if event["action"] == "edit" and event["status"] in applied}
        stored = LedgerQueries(store).of_events(list(turns))
        rows = {id: row for id, row in stored.items() if row["source"] == "shell" or row["event"] in edits}
        current, has_voided = {(row["event"], row["seen"]) for row in rows.values()}, len(rows) < len(stored)
        for event in edits.values():
            if (event["id"], event["seen"]) not in current and (call := EventQueries(store).call(event)):
                for row in _of_edit(session, event, call):
                    old = rows.get(row["id"], row)
                    rows[row["id"]] = row | {
                        "sha_before": old["sha_before"],
                        "sha_after": old["sha_after"],
                        "prior": old["prior"],
                    }
        _save(store, stored, {id: row | {"turn": turns[row["event"]]} for id, row in rows.items()})
        return has_voided


def from_project(run: LearningRun) -> None:
    if _UNWEIGHED in run.changes:
        outcomes.weigh(run.store, run.project, run.now)


def record(store: Store, session: SessionRow) -> None:
    Tally().record_edits(store, session, EventQueries(store).of_session(session["id"]))
    _record_sightings(store, session)


def _record_sightings(store: Store, session: SessionRow) -> None:
    ledger = LedgerQueries(store)
    if not (sightings := ledger.sightings(session["id"])):
        return
    seen = sorted((json.loads(one["data"]) for one in sightings), key=lambda data: "interim" not in data)
    calls = [
        [call for key, at in data["calls"] if (call := _call(store, session, data["source"], key, at))] for data in seen
    ]
    events = {call["id"]: call for own in calls for call in own}
    stored = ledger.of_events(list(events)) | ledger.interim(session["id"])
    rows = dict(stored)
    for data, own in zip(seen, calls, strict=True):
        _take_in(rows, own, data)
    rows |= {
        id: row | {"turn": EventQueries(store).opening(events[row["event"]])}
        for id, row in rows.items()
        if not row["turn"]
    }
    with store.transaction():
        _save(store, stored, rows)
        ledger.delete_rows("sightings", "id", [sighting["id"] for sighting in sightings])


def _save(store: Store, stored: dict[str, BareChangeRow], rows: dict[str, BareChangeRow]) -> None:
    changed, void = [row for id, row in rows.items() if row != stored.get(id)], list(stored.keys() - rows.keys())
    if changed or void:
        with store.transaction():
            present = EventQueries(store).by_ids([row["event"] for row in changed])  # some may be forgotten by now
            LedgerQueries(store).replace(void, [row for row in changed if row["event"] in present])


def _of_edit(session: SessionRow, event: EventRow, call: ToolCall) -> Iterator[BareChangeRow]:
    bodies = recorded.bodies(call.patch, call.files, session["folder"], session["root"])
    moves = {new: old for old, new in pairwise(call.files) if _is_move(call, bodies, old, new)}
    for file in filter(is_inside, call.files):
        if file not in moves.values() and (file in bodies or "delete" in call.tool.lower()):
            body = bodies.get(file, [])
            row = _row(event, file, _kind(call, file, body), body) | {"old_path": moves.get(file, "")}
            yield row | {"sha_after": call.input.get("sha256") if len(call.files) == 1 else None}


def _is_move(call: ToolCall, bodies: dict[str, list[str]], old: str, new: str) -> bool:
    """A file without a part of its own was moved or deleted. The host's report says which."""
    if bodies.get(old) or new not in bodies:
        return False
    return old not in bodies or (_is_reported("M", call, old, new) and not _is_reported("D", call, old))


def _is_reported(letter: str, call: ToolCall, *files: str) -> bool:
    names = "|".join(re.escape(file.rpartition("/")[2]) for file in files)
    return bool(re.search(rf"^{letter} (?:.*[/\\])?(?:{names})$", call.output, re.MULTILINE))


def _kind(call: ToolCall, file: str, body: list[str]) -> str:
    signs = {line[:1] for line in body if not line.startswith(("@@", "\\"))}
    is_envelope = call.tool.lower().replace("_", "") in ("applypatch", "patch", "exec")
    if _is_reported("D", call, file) and "+" not in signs:
        return "delete"
    if not body and (is_envelope or "delete" in call.tool.lower()) and not _is_reported("[AM]", call, file):
        return "delete"
    is_one_piece = not any(line.startswith("@@") for line in body[1:]) and not re.match(r"@@ -[1-9]", "".join(body[:1]))
    is_update = call.tool in _APPENDING or _is_reported("M", call, file)
    return "write" if signs == {"+"} and is_one_piece and not is_update else "edit"


def _row(event: EventRow, file: str, kind: str, body: Sequence[str]) -> BareChangeRow:
    parsed = hunks.parse(body)
    added, removed = ([lines.hash_of(key) for hunk in parsed for key in hunk.keys(sign)] for sign in "+-")
    return {
        "id": "c" + digest(event["id"], file),
        "session": event["session"],
        "event": event["id"],
        "seen": event["seen"],
        "turn": "",
        "source": "edit",
        "kind": kind,
        "path": file,
        "old_path": "",
        "sha_before": None,
        "sha_after": None,
        "added": recorded.packed(added),
        "removed": recorded.packed(removed),
        "prior": None,
        "patch": "",
    }


def _take_in(rows: dict[str, BareChangeRow], calls: list[EventRow], seen: Json) -> None:
    file, before, after = places.normal(seen["path"]), seen["sha_before"], seen["sha_after"]
    if seen["source"] == "edit":
        if calls and (row := rows.get("c" + digest(calls[0]["id"], file))):
            prior = recorded.packed(seen["prior"]) if row["kind"] == "write" and seen["prior"] is not None else None
            rows[row["id"]] = row | {"sha_before": before, "sha_after": after, "prior": prior}
    elif event := _culprit(calls, file):
        kind = "delete" if after == "" else "write" if before == "" else "edit"
        row = _row(event, file, kind, seen["patch"].split("\n"))
        row |= {"source": "shell", "old_path": seen["old_path"], "patch": seen["patch"]}
        if "interim" in seen:
            row["seen"] = _INTERIM
        for old in list(rows.values()):
            if (old["seen"], old["path"], old["sha_before"]) == (_INTERIM, file, before):
                del rows[old["id"]]
        rows[row["id"]] = row | {"sha_before": before, "sha_after": after, "prior": "" if kind == "write" else None}


def _call(store: Store, session: SessionRow, action: str, key: str, at: float) -> EventRow | None:
    if key:
        id = event_id(SessionRef(session["agent"], session["native_id"]), "tool", key)
        near = [event for event in EventQueries(store).starting_with(id) if event["session"] == session["id"]]
    else:
        near = EventQueries(store).between(session["id"], (at - _SAME_CALL_SECONDS, 0), (at + _SAME_CALL_SECONDS, 0))
    fitting = (event for event in near if event["action"] == action and event["status"] != "rejected")
    return min(fitting, key=lambda event: abs(event["at"] - at), default=None)


def _culprit(calls: list[EventRow], file: str) -> EventRow | None:
    """A command that only looks changed nothing: then the person did, while the agent worked."""
    able = [call for call in calls if ">" in call["text"] or not all(step.only_looks for step in steps(call["text"]))]
    return next((call for call in able if file.rpartition("/")[2] in call["text"]), able[0] if able else None)
