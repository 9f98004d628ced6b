"""Derives the ledger's rows from edit events, and from what hooks saw of the files."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.rows import event_id
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.model import Json, SessionRef, ToolCall, digest
from hardwon.ledger import hunks, lines, outcomes, recorded
from hardwon.ledger.journal import is_inside
from hardwon.ledger.queries import BareChangeRow, LedgerQueries
from hardwon.runtime.learning_run import LearningRun
from hardwon.shell.steps import steps
from hardwon.store import Store

_APPENDING = ("append", "NotebookEdit", "morph")
_INTERIM = 0  # as a row's `seen`: it was found while its turn was open
_SAME_CALL_SECONDS = 120  # between a hook's time for a call and the log's, where the two share no id


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    record(run.store, session, events)


def record(store: Store, session: SessionRow, events: Sequence[EventRow]) -> None:
    turns = _turns(events)
    stored, sightings = LedgerQueries(store).of_session(session["id"]), LedgerQueries(store).sightings(session["id"])
    # Where the host gives verdicts, a call without one never ran.
    applied = ("ok",) if any(e["action"] == "edit" and e["status"] == "ok" for e in events) else ("ok", "unknown")
    edits = {event["id"]: event for event in events if event["action"] == "edit" and event["status"] in applied}
    rows = {row["id"]: row for row in stored if row["source"] == "shell" or row["event"] in edits}
    current = {(row["event"], row["seen"]) for row in rows.values()}
    for event in edits.values():
        if (event["id"], event["seen"]) not in current and (call := EventQueries(store).call(event)):
            for row in _of_edit(session, event, call):
                old = rows.get(row["id"], row)
                rows[row["id"]] = row | {
                    "sha_before": old["sha_before"],
                    "sha_after": old["sha_after"],
                    "prior": old["prior"],
                }
    for data in sorted((json.loads(one["data"]) for one in sightings), key=lambda data: "interim" not in data):
        _take_in(rows, session, events, data)
    fresh = [row | {"turn": turns.get(row["event"], "")} for row in rows.values()]
    before = {row["id"]: row for row in stored}
    changed, void = [row for row in fresh if row != before.get(row["id"])], list(before.keys() - rows.keys())
    if changed or void or sightings:
        with store.transaction():
            present = EventQueries(store).by_ids([row["event"] for row in changed])  # some may be forgotten by now
            LedgerQueries(store).replace(void, [row for row in changed if row["event"] in present])
            LedgerQueries(store).drop_sightings([sighting["id"] for sighting in sightings])


def from_project(run: LearningRun) -> None:
    """Not after every call of a turn, since it reads files."""
    latest = SessionQueries(run.store).recent(run.project, 1, mine=True)
    calls = EventQueries(run.store).latest_calls(run.project, 1)
    if calls and not (is_running(latest[0], run.now) and calls[0]["at"] >= latest[0]["last_at"]):
        outcomes.weigh(run.store, run.project, run.now)


def _turns(events: Sequence[EventRow]) -> dict[str, str]:
    turn, found = "", {}
    for event in events:
        if not turn or (event["kind"] in ("prompt", "request") and not event["subagent"]):
            turn = event["id"]
        found[event["id"]] = turn
    return found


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


def _take_in(rows: dict[str, BareChangeRow], session: SessionRow, events: Sequence[EventRow], seen: Json) -> None:
    file, before, after = places.normal(seen["path"]), seen["sha_before"], seen["sha_after"]
    fitting = [e for e in events if e["action"] == seen["source"] and e["status"] != "rejected"]
    calls = list(filter(None, (_event(session, fitting, key, at) for key, at in seen["calls"])))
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


def _event(session: SessionRow, events: Sequence[EventRow], key: str, at: float) -> EventRow | None:
    if key:
        id = event_id(SessionRef(session["agent"], session["native_id"]), "tool", key)
        return next((event for event in events if id in (event["id"], event["alias"])), None)
    near = (event for event in events if abs(event["at"] - at) < _SAME_CALL_SECONDS)
    return min(near, key=lambda event: abs(event["at"] - at), default=None)


def _culprit(calls: list[EventRow], file: str) -> EventRow | None:
    """A command that only looks changed nothing: then the person did, while the agent worked."""
    able = [call for call in calls if ">" in call["text"] or not all(step.only_looks for step in steps(call["text"]))]
    return next((call for call in able if file.rpartition("/")[2] in call["text"]), able[0] if able else None)
