"""Gemini CLI's session logs, `tmp/<project>/chats/`: one JSON object in older clients, a change log in newer ones.

The change log's removals, rewinds and patches shape the model's context. They do not undo what happened, so they are
not applied.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.fields import mapping, mappings, string, timestamp
from hardwon.agents.gemini import NAME, config_folder, folder, messages, tools
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, Json, SessionRef, Status

_STATUSES: dict[str, Status] = {"success": "ok", "error": "failed"}
_OWN_FIELD = re.compile(rb'"(?:projectHash"\s*:|type"\s*:\s*"gemini")')
_DOCUMENT_START = re.compile(
    rb'\s*\{\s*"(?:sessionId|projectHash|startTime|lastUpdated|messages|kind|summary|directories)"'
)
_COPYING_SECONDS = 1


def locations(environ: Mapping[str, str]) -> list[Path]:
    return paths.files_under(config_folder(environ).glob("tmp/*/chats"), "*.json*")


def companions(path: Path) -> list[Path]:
    return [path.parents[1] / ".project_root"] if path.parent.name == "chats" else []


def recognises(log: LogFile) -> bool:
    if log.head:
        return any(_is_header(row) or row.get("type") == "gemini" for row in log.head)
    return bool(_DOCUMENT_START.match(log.start) and _OWN_FIELD.search(log.start))


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    history = _History()
    for row in log.records() if log.head else [mapping(log.document())]:
        history.add(row)
    header = history.header
    own_id = string(header.get("sessionId")) or log.name
    where = folder.find(log.path, string(header.get("projectHash")), list(history.messages.values()))
    session, subagent = SessionRef(NAME, own_id, where, title=string(header.get("summary"))), ""
    if header.get("kind") == "subagent":
        subagent, beside = own_id, log.path.absolute().parent
        if beside.parent.name == "chats":  # hooks report its calls under the parent's id, which names this folder
            session = SessionRef(NAME, beside.name, where)
        else:
            session = SessionRef(NAME, own_id, where, parent="unknown")
    for key, message in history.messages.items():
        yield from _events(session, subagent, own_id, key, message)
    yield session


def _is_header(row: Json) -> bool:
    return "sessionId" in row and "type" not in row and ("projectHash" in row or "startTime" in row)


class _History:
    """Each message in its last state, without the summary and the copies that a compaction appends."""

    def __init__(self) -> None:
        self.header: Json = {}
        self.messages: dict[str, Json] = {}
        self._said: set[str] = set()
        self._compacted_at: float | None = None
        self._keys = EventKeys("")

    def add(self, row: Json) -> None:
        if "type" in row:
            self._message(row)
            return
        fields = mapping(row.get("$set")) or row
        self.header |= {
            name: fields[name] for name in ("sessionId", "projectHash", "kind", "summary") if name in fields
        }
        said = self._said.copy() if "messages" in fields else set()
        for message in mappings(fields.get("messages")):  # a whole list repeats what we have, perhaps under new ids
            if message.get("toolCalls") or messages.text(message.get("content")) not in said:
                self._message(message)
        self._compacted_at = None

    def _message(self, message: Json) -> None:
        kind, text, at = message.get("type"), messages.text(message.get("content")), timestamp(message.get("timestamp"))
        if kind not in ("user", "gemini"):
            return
        if kind == "gemini" and text == messages.COMPACTION_REPLY:
            self._compacted_at = at
            summary = next(reversed(self.messages.values()), {})
            if summary.get("type") == "user" and abs(timestamp(summary.get("timestamp")) - at) < _COPYING_SECONDS:
                self.messages.popitem()
            return
        copying = self._compacted_at is not None and abs(at - self._compacted_at) < _COPYING_SECONDS
        if copying and text in self._said and not message.get("toolCalls"):
            return
        self._said.add(text)
        self.messages[string(message.get("id")) or self._keys.next(text)] = message


def _events(session: SessionRef, subagent: str, scope: str, key: str, message: Json) -> Iterator[Event]:
    """Neither messages' nor calls' ids are unique across sessions, so keys start with `scope`."""
    at = timestamp(message.get("timestamp"))
    text = messages.text(message.get("content"))
    model = string(message.get("model"))
    if message.get("type") == "user":
        if found := messages.classify(text, messages.text(message.get("displayContent"))):
            yield Event(session, "request" if subagent else found[0], f"{scope}:{key}", at, found[1], None, subagent)
        return
    if text.strip():
        yield Event(session, "reply", f"{scope}:{key}", at, text.strip(), None, subagent, model)
    for index, logged in enumerate(mappings(message.get("toolCalls"))):
        status = _STATUSES.get(string(logged.get("status")), "unknown")
        name, arguments = string(logged.get("name")), mapping(logged.get("args"))
        call = tools.tool_call(name, arguments, tools.logged_output(logged), status, logged.get("resultDisplay"))
        own_key = call_key(string(logged.get("id"))) or f"{key}:{index}"
        done = max(at, timestamp(logged.get("timestamp")))  # after its message's text, even if a hook stored it first
        yield Event(session, "tool", f"{scope}:{own_key}", done, "", call, subagent, model)
