"""Writes and reads logs as the importer does, without a store."""

import json
from dataclasses import asdict
from pathlib import Path

from hardwon import agents
from hardwon.agents.logfile import Cursor, LogFile
from hardwon.core.model import Event

SAMPLES = Path(__file__).parents[1] / "samples"
# Every sample that is a text file, and the format that must claim it.
TEXT_SAMPLES = {
    "claude-code/session.jsonl": "claude-code",
    "codex/session.jsonl": "codex",
    "codex/session-direct-tools.jsonl": "codex",
    "gemini/session.jsonl": "gemini",
    "gemini/resumed-and-compacted.jsonl": "gemini",
    "gemini/legacy.json": "gemini",
    "opencode/export.json": "opencode",
    "cursor/transcript.jsonl": "cursor",
    "cursor/transcript.txt": "cursor",
    "aider/history.md": "aider",
    "pi/session.jsonl": "pi",
    "gptme/conversation.jsonl": "gptme",
    "copilot/session.jsonl": "copilot",
    "qwen/session.jsonl": "qwen",
    "cline/messages.json": "cline",
    "kimi/session.jsonl": "kimi",
    "droid/session.jsonl": "droid",
    "chatgpt/conversations.json": "chatgpt",
    "claude-ai/conversations.json": "claude-ai",
    "vscode/session.json": "vscode",
    "vscode/session.jsonl": "vscode",
    "generic/events.jsonl": "generic",
}


def claims(path):
    log = LogFile(path)
    return [name for name, log_format in agents.log_formats().items() if log_format.recognises(log)]


class Reading:
    """One pass over a log. `events` holds the last report of each."""

    def __init__(self, path, cursor=None, format=None):
        (self.format,) = [format] if format else claims(path)
        log = LogFile(path, cursor)
        items = list(agents.log_formats()[self.format].read(log))
        self.by_key = {(item.kind, item.key): item for item in items if isinstance(item, Event)}
        self.events = list(self.by_key.values())
        self.refs = [item.session if isinstance(item, Event) else item for item in items]
        self.sessions = {ref.id: ref for ref in self.refs}
        self.problems = log.problems
        self.cursor = Cursor(**json.loads(json.dumps(asdict(log.final_cursor()))))  # as it comes back from a store

    @property
    def session(self):
        (session,) = self.sessions.values()
        return session

    @property
    def calls(self):
        return [event.call for event in self.events if event.call]

    @property
    def story(self):
        return [(e.call.action, e.call.subject, e.call.status) if e.call else (e.kind, e.text) for e in self.events]

    def texts(self, kind):
        return [event.text for event in self.events if event.kind == kind]


def write(path, content):
    """Bytes and text go as they are, a list as JSON Lines, and an object as JSON."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    elif isinstance(content, dict):
        content = json.dumps(content, indent=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def sample_rows(name):
    return [json.loads(line) for line in (SAMPLES / name).read_bytes().splitlines()]


def assert_resumes(whole, scratch, cuts=None):
    """Reading a log cut at any point, then again once it is whole, gives the events of one pass."""
    data, path = whole.read_bytes(), scratch / "growing" / whole.name
    expected = Reading(write(path, data))
    ends = [index + 1 for index, byte in enumerate(data) if byte == 10] if cuts is None else []
    for cut in cuts or [end - short for end in ends for short in (0, 1, 9)]:
        first = Reading(write(path, data[:cut]), format=expected.format)
        second = Reading(write(path, data), first.cursor, expected.format)
        assert first.by_key | second.by_key == expected.by_key, f"cut at byte {cut}"
