"""Aider's history: every session in a repository, appended to `.aider.chat.history.md` at its root."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import wrappers
from hardwon.agents.aider import NAME, tools, transcript
from hardwon.agents.fields import timestamp
from hardwon.agents.keys import EventKeys
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, SessionRef, digest

_FILE = ".aider.chat.history.md"
_HEADER = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")
_CHAT_COMMAND = re.compile(r"/(?:ask|code|architect|context)\s+")
# Aider sends these to the model by way of the user's input.
_MACHINE_TEXT = ("# Fix any errors below", "I ran this command:", "<blank>")


def locations(environ: Mapping[str, str]) -> list[Path]:
    """Aider keeps no list of the places where it ran, so only the current repository's history can be found."""
    try:
        here = Path.cwd()
    except OSError:
        return []
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    named = environ.get("AIDER_CHAT_HISTORY_FILE")
    return [path for path in (root / _FILE, *([here / named] if named else [])) if path.is_file()]


def recognises(log: LogFile) -> bool:
    start = log.start.lstrip()
    if start.startswith(b"# aider chat started at "):
        return True
    return start.startswith((b"#### ", b"> ")) and (log.path.name == _FILE or b"\n# aider chat started at " in start)


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    folder, seen = str(log.path.absolute().parent), Counter[str]()
    for started, lines in _sessions(log):
        passages = list(transcript.passages(lines))
        # A session has no id, and a script can start Aider in many repositories within one second.
        first_input = next((text for voice, text in passages if voice == "input"), "")
        name = f"{started.replace(' ', 'T').replace(':', '-') or 'undated'}-{digest(first_input, size=3)}"
        seen[name] += 1
        session = SessionRef(NAME, name if seen[name] == 1 else f"{name}-{seen[name]}", folder)
        yield from _events(session, timestamp(started, local=True), passages)
        yield session


def _sessions(log: LogFile) -> Iterator[tuple[str, list[str]]]:
    started, lines = "", list[str]()
    for line in log.lines():
        if header := _HEADER.match(line):
            if started or any(lines):
                yield started, lines
            started, lines = header[1], []
        else:
            lines.append(line)
    yield started, lines


def _events(session: SessionRef, at: float, passages: list[tuple[transcript.Voice, str]]) -> Iterator[Event]:
    keys, reply, model = EventKeys(session.id), "", ""
    for index, (voice, text) in enumerate(passages):
        previous = passages[index - 1][0] if index else ""
        next_voice, next_text = passages[index + 1] if index + 1 < len(passages) else ("", "")
        if voice == "reply":
            reply = text
            if next_voice != "note":
                yield Event(session, "reply", keys.next("reply", reply), at, reply, model=model)
        elif voice == "note":
            if announced := re.search(r"^(?:Main model|Models?): (\S+) with ", text, re.MULTILINE):
                model = announced[1]
            for noted in tools.noted(text, reply):
                yield Event(session, "tool", keys.next(noted.tool, noted.subject), at, "", noted, model=model)
            if previous == "reply":  # after its edits, as it is the turn's last word and not a step on the way
                yield Event(session, "reply", keys.next("reply", reply), at, reply, model=model)
        elif call := tools.asked_for(text, next_text if next_voice == "note" else ""):
            yield Event(session, "tool", keys.next(call.tool, call.subject), at, "", call)
        elif chat := _CHAT_COMMAND.match(text):
            question = text[chat.end() :]
            if (next_voice, next_text) != ("input", question):  # most versions log the question again by itself
                yield Event(session, "prompt", keys.next(question), at, question)
        elif not (wrappers.is_command(text) or text.startswith(_MACHINE_TEXT) or text == reply):  # an architect's plan
            yield Event(session, "prompt", keys.next(text), at, text)
