"""Reads a log that is a list of messages, calls and results. A format supplies only what one row means."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hardwon.agents import paths, wrappers
from hardwon.agents.fields import embedded, string, timestamp
from hardwon.agents.keys import call_key
from hardwon.agents.logfile import LogFile
from hardwon.agents.toolbox import Toolbox
from hardwon.core.model import Event, EventKind, Json, SessionRef, Status, digest

_TAIL_BYTES = 2**19


def after_words(at: float) -> float:
    """The time of a call, which follows the words of the same message."""
    return at and at + 0.0005


class Format(NamedTuple):
    agent: str
    tools: Toolbox
    row: Callable[["Journal", Json], None]
    time: str = "timestamp"  # the field of a row that has it

    def read(self, log: LogFile) -> Iterator[Event | SessionRef]:
        journal = Journal(self, log)
        for row in log.records():
            yield from journal.take(row)
            if not journal.open_calls:
                log.settle()
        yield from journal.unanswered()
        yield replace(journal.session, title=journal.title)

    def ending(self, path: str) -> "Journal":
        """What the log ends with, for a hook that is told less than the log is."""
        journal = Journal(self, LogFile(Path(path)))
        for line in paths.tail(path, _TAIL_BYTES).split(b"\n"):
            journal.take(embedded(line.decode("utf-8", "replace")))
        return journal


class Journal:
    def __init__(self, format: Format, log: LogFile) -> None:
        self.log, self._format = log, format
        self.session = SessionRef(format.agent, **log.state.get("session", {"id": log.name}))
        self.subagent = self.model = ""  # of the current row, which the format sets
        self.title = ""
        self.open_calls: dict[str, tuple[Event, str, object]] = {}
        self.last: Event | None = None  # of the main agent
        self._found: list[Event] = []
        self._at = 0.0

    def take(self, row: Json) -> list[Event]:
        self._found, self._at = [], timestamp(row.get(self._format.time))
        self._format.row(self, row)
        return self._found

    def name_session(self, id: object, folder: object, **more: object) -> None:
        """The first folder stands. `more` are other fields of the session."""
        given = {"id": id, "folder": self.session.folder or folder, **more}
        self.session = replace(self.session, **{name: text for name, value in given.items() if (text := string(value))})
        self.log.state["session"] = {name: getattr(self.session, name) for name in ("id", "folder", "branch", "parent")}

    def send_back(self, reason: object) -> None:
        """A hook has sent the agent back to work, and its reason will come in the user's role."""
        self.log.state["sent_back"] = digest(string(reason).strip())

    def was_sent_back(self, text: str) -> bool:
        return self.log.state.get("sent_back") == digest(text.strip())

    def ask(self, id: object, text: str, *, typed: bool = True, headless: bool = False) -> None:
        if message := wrappers.typed(text):
            is_typed = typed and not (self.subagent or self.session.parent or self.was_sent_back(text))
            self._say(message[0] if is_typed else "request", id, message[1], headless)

    def was_headless(self) -> None:
        """The last prompt, for a log that says so only after it."""
        if self.last and self.last.kind == "prompt" and not self.subagent:
            self._found.append(replace(self.last, headless=True))

    def reply(self, id: object, text: object) -> None:
        if words := string(text).strip():
            self._say("reply", id, words)

    def begin(self, id: object, name: object, arguments: object) -> None:
        """Some model servers number calls from zero in every answer, so only a random id is a key by itself."""
        key = call_key(string(id)) or digest(self.session.id, string(id), repr(self._at))
        event = Event(self.session, "tool", key, after_words(self._at), subagent=self.subagent, model=self.model)
        self.open_calls[string(id)] = event, string(name), arguments
        self.last = self.last if self.subagent else event

    def end(self, id: object, output: str, status: Status) -> None:
        if opened := self.open_calls.pop(string(id), None):
            event, name, arguments = opened
            self._found.append(replace(event, call=self._format.tools.call(name, arguments, output, status)))

    def unanswered(self) -> Iterable[Event]:
        call = self._format.tools.call
        return [replace(event, call=call(name, given)) for event, name, given in self.open_calls.values()]

    def _say(self, kind: EventKind, id: object, text: str, headless: bool = False) -> None:
        key, model = string(id) or digest(text, repr(self._at)), self.model if kind == "reply" else ""
        event = Event(self.session, kind, key, self._at, text, None, self.subagent, model, headless=headless)
        self._found.append(event)
        self.last = self.last if self.subagent else event
