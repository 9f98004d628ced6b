"""Gives old sessions the benefit of today's readers: first from the logs that are still there, then from the rows.

Machine text stops counting as typed, a polled command becomes one run, and Cursor's sessions are filed and dated.
"""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.agents.codex import processes
from hardwon.agents.cursor.steps import follow_ups
from hardwon.capture import importer, revising, untyped
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.log_queries import LogQueries
from hardwon.capture.revision_queries import RevisionQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.untyped_queries import UntypedQueries
from hardwon.core.config import Config
from hardwon.core.model import Status
from hardwon.store import Store
from hardwon.text import authorship
from hardwon.text.digests import EXPIRED_FLAG

_LOGS, _SESSIONS = "logs ", "sessions "
_LOG_BYTES = 2**20
_SESSIONS_AT_ONCE, _EVENTS_AT_ONCE = 50, 2000


def step(store: Store, config: Config, after: str) -> str | None:
    if after.startswith(_SESSIONS):
        return _mend_sessions(store, after.removeprefix(_SESSIONS))
    return _read_logs(store, config, after.removeprefix(_LOGS))


def _read_logs(store: Store, config: Config, after: str) -> str:
    """Only those that were read before: the rest are the user's to import."""
    logs = {importer.log_id(path): path for path in importer.known_logs()}
    ids = list(logs)  # in the order of an import, in which a fork follows what it copies
    reader, size = importer.Importer(store, config), 0
    batch: list[importer.Pending] = []
    for id in ids[ids.index(after) + 1 if after in logs else 0 :]:
        if importer.is_outdated(LogQueries(store).get(id)) and logs[id].is_file():
            batch += (found := reader.pending([logs[id]]))
            size += sum(log.size for log in found)
        if size >= _LOG_BYTES:
            reader.read(batch)
            return _LOGS + id
    reader.read(batch)
    return _SESSIONS


def _mend_sessions(store: Store, after: str) -> str | None:
    done, last = 0, None
    for session in RevisionQueries(store).sessions_after(after, _SESSIONS_AT_ONCE):
        with store.transaction():
            events = EventQueries(store).of_session(session["id"])
            _mend_messages(store, session, events)
            untyped.disown_sent(store, [row for row in events if row["kind"] == "tool"])
            if session["agent"] == "codex":
                _fold_polls(store, events)
        done, last = done + len(events), _SESSIONS + session["id"]
        if done >= _EVENTS_AT_ONCE:
            break
    if last is None:
        with store.transaction():  # the rows do not say which runs were headless
            tasks = [row["text"] for row in UntypedQueries(store).openings(2**31)]
            untyped.disown_jobs(store, tasks, untyped.UNMARKED_RUNS, (), 2**31)
    return last


def _mend_messages(store: Store, session: SessionRow, events: Sequence[EventRow]) -> None:
    prompts = [row["text"] for row in events if row["kind"] == "prompt"]
    sent = follow_ups(prompts) if session["agent"] == "cursor" else []
    for row in (row for row in events if row["kind"] in ("prompt", "request")):
        said = authorship.judged("request" if row["text"] in sent else row["kind"], row["text"])
        if not said:
            revising.discard(store, row)
        elif said != (row["kind"], row["text"]):
            revising.reword(store, row | {"kind": said[0], "text": said[1]})


def _fold_polls(store: Store, events: Sequence[EventRow]) -> None:
    """A poll was stored under its command's text. Which call started its process was not: it is the latest one open."""
    unfinished: list[EventRow] = []
    runs: dict[tuple[str, str], EventRow] = {}
    polls: dict[str, tuple[EventRow, list[EventRow]]] = {}
    for row in (row for row in events if row["action"] == "shell"):
        if row["tool"] not in processes.POLLING_TOOLS:
            unfinished += [row] if row["status"] == "unknown" or row["hidden_failure"] else []
        elif (call := EventQueries(store).call(row)) and (process := (processes.process_of(call), row["text"])):
            start = next((one for one in reversed(unfinished) if one["text"] == row["text"]), None)
            if process not in runs:  # where the start was forgotten or has its verdict, the first poll stands for it
                runs[process] = start or row
                unfinished = [one for one in unfinished if one is not start]
            polls.setdefault(runs[process]["id"], (runs[process], []))[1].append(row)
            if row["exit_code"] is not None:
                del runs[process]
    for run, own in polls.values():
        _fold(store, run, [row for row in own if row is not run])


def _fold(store: Store, run: EventRow, polls: Sequence[EventRow]) -> None:
    start, *rest = calls = [call for row in (run, *polls) if (call := EventQueries(store).call(row))]
    if not rest:
        return
    last, is_expired = rest[-1], any(EXPIRED_FLAG in call.input for call in calls)
    if polls[-1]["hidden_failure"] and not is_expired:  # which is judged again, from the whole output
        last = replace(last, status="ok" if last.exit_code == 0 else "unknown")
    whole = replace(
        start,
        input={**start.input, EXPIRED_FLAG: True} if is_expired else start.input,
        output="" if is_expired else "".join(call.output for call in calls),
        status=last.status,
        exit_code=last.exit_code,
    )
    revising.recast(store, run, whole)
    typed = {row["id"]: (row, call) for row, call in zip(polls, rest, strict=True) if not processes.only_waits(call)}
    for row, call in typed.values():
        status: Status = "failed" if call.status == "failed" and call.exit_code is None else "ok"
        revising.recast(store, row, replace(call, action="other", subject="", status=status, exit_code=None))
    revising.absorb(store, run["id"], [row["id"] for row in polls if row["id"] not in typed])
    RevisionQueries(store).span(run["session"])
