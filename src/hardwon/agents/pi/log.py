"""Pi's session logs, `sessions/<folder>/<time>_<id>.jsonl`.

Entries form a tree, and every branch of it happened, so they are read in the order written. Their ids are no use as
keys: version 1 has none, and gets random ones when a newer client rewrites the file. Times survive that, and forks.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.droid import log as droid_log
from hardwon.agents.fields import mapping, mappings, string, text_of, timestamp
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.logfile import LogFile
from hardwon.agents.pi import NAME, config_folder, messages, tools
from hardwon.core.model import Event, Json, SessionRef, Status


def locations(environ: Mapping[str, str]) -> list[Path]:
    folder = Path(environ.get("PI_CODING_AGENT_SESSION_DIR") or config_folder(environ) / "sessions")
    return paths.files_under([folder], "*.jsonl")


def recognises(log: LogFile) -> bool:
    return not droid_log.recognises(log) and any(
        (row.get("type") == "session" and "cwd" in row and "id" in row)
        or (row.get("type") == "message" and "role" in mapping(row.get("message")) and "sessionId" not in row)
        for row in log.head
    )


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    return _Reader(log).read()


class _Reader:
    def __init__(self, log: LogFile) -> None:
        self.log = log
        self.session = SessionRef(NAME, log.state.get("session") or log.name[-36:], log.state.get("folder", ""))
        self.keys = EventKeys(self.session.id)
        self.open_calls: dict[str, tuple[Event, Json]] = {}
        self.timed = True  # without times, keys count repeats from the start of the file

    def read(self) -> Iterator[Event | SessionRef]:
        for row in self.log.records():
            kind = row.get("type")
            if kind == "session":
                self.session = SessionRef(NAME, string(row.get("id")) or self.session.id, string(row.get("cwd")))
                self.keys = EventKeys(self.session.id)
                self.log.state.update(session=self.session.id, folder=self.session.folder)
            elif kind == "session_info":
                yield replace(self.session, title=string(row.get("name")))
            elif kind == "message":
                message = mapping(row.get("message"))
                at = timestamp(row.get("timestamp")) or timestamp(message.get("timestamp"))
                self.timed = self.timed and bool(at)
                yield from self._message(message, at)
                if message.get("role") == "assistant" and self.timed and not self.open_calls:
                    self.log.settle()
        yield from self._unanswered()
        yield self.session

    def _message(self, message: Json, at: float) -> Iterator[Event]:
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "user" and (found := messages.classify(text)):
            yield Event(self.session, found[0], self.keys.next(found[1], stamp=at), at, found[1])
        elif role == "assistant":
            yield from self._unanswered()  # the turn that asked for them was aborted
            yield from self._assistant(message, text.strip(), at)
        elif role == "toolResult" and (opened := self.open_calls.pop(string(message.get("toolCallId")), None)):
            event, block = opened
            status: Status = "failed" if message.get("isError") else "ok"
            yield replace(
                event, call=tools.tool_call(string(block.get("name")), mapping(block.get("arguments")), text, status)
            )

    def _assistant(self, message: Json, text: str, at: float) -> Iterator[Event]:
        model = string(message.get("model"))
        if text:
            yield Event(self.session, "reply", self.keys.next("reply", text, stamp=at), at, text, model=model)
        for block in mappings(message.get("content")):
            if block.get("type") == "toolCall":
                call_id = string(block.get("id"))
                key = call_key(call_id) or self.keys.next("tool", call_id, stamp=at)
                self.open_calls[call_id or key] = Event(self.session, "tool", key, at, model=model), block

    def _unanswered(self) -> Iterator[Event]:
        for event, block in self.open_calls.values():
            yield replace(event, call=tools.tool_call(string(block.get("name")), mapping(block.get("arguments"))))
        self.open_calls.clear()
