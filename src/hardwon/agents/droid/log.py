"""Droid's session logs, `sessions/<folder>/<session>.jsonl`. A subagent has a session of its own."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents import paths, wrappers
from hardwon.agents.droid import NAME, TOOLS, config_folder
from hardwon.agents.fields import embedded, mapping, mappings, string, text_of
from hardwon.agents.journal import Format, Journal
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Json


def locations(environ: Mapping[str, str]) -> list[Path]:
    return paths.files_under([config_folder(environ) / "sessions"], "*.jsonl")


def recognises(log: LogFile) -> bool:
    return any(row.get("type") == "session_start" and {"id", "owner"} <= row.keys() for row in log.head)


def _row(journal: Journal, row: Json) -> None:
    message = mapping(row.get("message"))
    content, journal.model = message.get("content"), string(message.get("modelId"))
    if row.get("type") == "session_start":
        journal.name_session(row.get("id"), row.get("cwd"), parent=row.get("callingSessionId"))
        journal.title = string(row.get("title"))
        settings = embedded(paths.side_file(journal.log.path.with_name(f"{journal.log.name}.settings.json")))
        journal.log.state["headless"] = {"name": "exec"} in mappings(settings.get("tags"))
    elif message.get("hookEventName") == "Stop":
        for result in mappings(message.get("hookResults")):
            if reason := embedded(result.get("stdout")).get("reason") or result.get("stderr"):
                journal.send_back(reason)
    elif message.get("role") == "assistant":
        journal.reply(row.get("id"), text_of(content))
    elif message.get("role") == "user" and message.get("visibility") in (None, "both"):
        words = wrappers.without(text_of(content), "system-reminder", "system-notification")
        journal.ask(row.get("id"), words, headless=bool(journal.log.state.get("headless")))
    for block in mappings(content):
        if block.get("type") == "tool_use":
            journal.begin(block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            output = text_of(block.get("content"))
            journal.end(block.get("tool_use_id"), output, "failed" if block.get("is_error") else "ok")


FORMAT = Format(NAME, TOOLS, _row)
read = FORMAT.read
