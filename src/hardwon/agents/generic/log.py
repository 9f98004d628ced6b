"""Generic event files: JSON Lines, an event on each, which names its own agent and session.

People write these against our documentation, so a wrong record is refused with its cause instead of being guessed at.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from hardwon.agents.fields import integer, strings, timestamp
from hardwon.agents.keys import EventKeys
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import InvalidInput
from hardwon.core.model import EVENT_KINDS, Action, Event, Json, SessionRef, Status, ToolCall

_AGENT = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
_SESSION_FIELDS = ("folder", "branch", "remote", "title", "parent")
_TYPE_NAMES: dict[type, str] = {str: "text", dict: "an object", list: "a list"}


def locations(environ: Mapping[str, str]) -> list[Path]:
    return []


def recognises(log: LogFile) -> bool:
    return any({"agent", "session", "kind"} <= row.keys() for row in log.head)


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    sessions: dict[str, tuple[SessionRef, EventKeys]] = {}
    for row in log.records():
        try:
            session = SessionRef(_agent(row), _id(row, "session") or _required(row, "session"))
            session, keys = sessions.get(session.key) or (session, EventKeys(session.id))
            session = replace(session, **{name: value for name in _SESSION_FIELDS if (value := _field(row, name))})
            sessions[session.key] = session, keys
            yield _event(row, session, keys)
        except InvalidInput as error:
            log.problem(f"line {log.line}: {error}")


def _event(row: Json, session: SessionRef, keys: EventKeys) -> Event:
    kind, at, subagent = _choice(row, "kind", EVENT_KINDS), timestamp(row.get("time")), _field(row, "subagent")
    if row.get("time") and not at:
        raise InvalidInput("`time` must be ISO 8601, or seconds or milliseconds since 1970")
    call = _call(row) if kind == "tool" else None
    text = "" if call else _required(row, "text")
    own_id = _id(row, "id")
    key = f"{session.id}:{own_id}" if own_id else keys.next(kind, str(at), call.subject if call else text)
    if kind == "prompt" and (subagent or session.parent):  # a subagent's task is not a person's word
        kind = "request"
    return Event(session, kind, key, at, text, call, subagent, _field(row, "model"))


def _call(row: Json) -> ToolCall:
    command, files = _field(row, "command"), tuple(strings(_field(row, "files", list)))
    patch, exit_code = _field(row, "patch"), integer(row.get("exit_code"))
    if exit_code is None and row.get("exit_code") is not None:
        raise InvalidInput("`exit_code` must be a whole number")
    action = _choice(row, "action", get_args(Action), "shell" if command else "edit" if patch else "other")
    status = _choice(
        row, "status", get_args(Status), "unknown" if exit_code is None else "failed" if exit_code else "ok"
    )
    subject = command or _field(row, "subject") or " ".join(files)
    tool, arguments = _field(row, "tool") or action, _field(row, "input", dict)
    return ToolCall(tool, action, subject, arguments, files, patch, _field(row, "output"), status, exit_code)


def _agent(row: Json) -> str:
    if not _AGENT.fullmatch(agent := _required(row, "agent").lower()):
        raise InvalidInput("`agent` must be up to 40 letters, digits, dots, dashes or underscores")
    return agent


def _id(row: Json, name: str) -> str:
    number = integer(row.get(name))
    return str(_field(row, name) if number is None else number)


def _required(row: Json, name: str) -> str:
    if not (value := str(_field(row, name)).strip()):
        raise InvalidInput(f"`{name}` is missing")
    return value


def _choice(row: Json, name: str, choices: tuple[str, ...], default: str = "") -> Any:
    if (value := _field(row, name).strip().lower() or default) not in choices:
        raise InvalidInput(f"`{name}` must be one of: {', '.join(choices)}")
    return value


def _field(row: Json, name: str, expected: type = str) -> Any:
    value = row.get(name)
    if value is not None and not isinstance(value, expected):
        raise InvalidInput(f"`{name}` must be {_TYPE_NAMES[expected]}")
    return expected() if value is None else value
