"""Cursor's history: `projects/<folder>/agent-transcripts/`, and the editor's database."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import database, paths
from hardwon.agents.cursor import NAME, config_folder, folder, state, steps, transcript
from hardwon.agents.fields import editor_settings, mapping
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, SessionRef

_TEXT_SIGN = re.compile(rb"<user_query>|[\r\n](?:assistant|A):[ \t]*[\r\n]")


def locations(environ: Mapping[str, str]) -> list[Path]:
    databases = [root / "Cursor/User/globalStorage/state.vscdb" for root in editor_settings(environ)]
    written = paths.files_under(config_folder(environ).glob("projects/*/agent-transcripts"), "*")
    # The database goes first, because it knows times, folders and results that transcripts lack.
    return [*filter(Path.is_file, databases), *(path for path in written if path.suffix in (".jsonl", ".txt"))]


def recognises(log: LogFile) -> bool:
    if transcript.TEXT_START.match(log.start):
        return bool(_TEXT_SIGN.search(log.start))
    return "cursorDiskKV" in database.tables(log) or any(
        row.get("role") in ("user", "assistant") and "content" in mapping(row.get("message")) and "sessionId" not in row
        for row in log.head
    )


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    if database.tables(log):
        return state.read(log)
    found = transcript.read(log)
    log.began = found.first_time
    path = log.path.absolute()
    subagent = log.name if path.parent.name == "subagents" else ""
    name = (path.parent.parent.name if subagent else "") or log.name
    return steps.events(SessionRef(NAME, name, folder.find(path, found.steps, found.workspace)), found.steps, subagent)
