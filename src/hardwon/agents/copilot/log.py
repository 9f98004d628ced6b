"""Copilot CLI's session logs, `session-state/<session>/events.jsonl`. Subagents are in their parent's."""

import re
from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.copilot import NAME, TOOLS, config_folder
from hardwon.agents.fields import mapping, string
from hardwon.agents.journal import Format, Journal
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Json, Status

_FROM_HOOKS = re.compile(r'\n\nTool "\S+" succeeded\. Additional guidance from postToolUse hooks:\n')


def locations(environ: Mapping[str, str]) -> list[Path]:
    return sorted(config_folder(environ).glob("session-state/*/events.jsonl"))


def recognises(log: LogFile) -> bool:
    return any(row.get("type") == "session.start" and "copilotVersion" in mapping(row.get("data")) for row in log.head)


def _row(journal: Journal, row: Json) -> None:
    data = mapping(row.get("data"))
    journal.subagent, journal.model = string(row.get("agentId")), string(data.get("model"))
    if (kind := row.get("type")) in ("session.start", "session.resume", "user.message"):
        journal.log.state["begins"] = kind != "user.message"  # whether the next prompt is the first of a run
    match kind:
        case "session.start":
            place = mapping(data.get("context"))
            journal.name_session(data.get("sessionId"), place.get("cwd"), branch=place.get("branch"))
        case "hook.end" if data.get("hookType") == "agentStop":
            journal.send_back(mapping(data.get("output")).get("reason"))
        case "user.message":
            is_typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
            if not string(data.get("source")).startswith("skill"):
                journal.ask(row.get("id"), string(data.get("content")), typed=is_typed)
        case "system.message" if "You are running in non-interactive mode" in string(data.get("content"))[:500]:
            journal.was_headless()
        case "assistant.message":
            journal.reply(row.get("id"), data.get("content"))
        case "tool.execution_start":
            journal.begin(data.get("toolCallId"), data.get("toolName"), data.get("arguments"))
        case "tool.execution_complete":
            error = mapping(data.get("error"))
            output = string(mapping(data.get("result")).get("content")) or string(error.get("message"))
            failure: Status = "rejected" if error.get("code") in ("denied", "rejected") else "failed"
            journal.end(data.get("toolCallId"), _FROM_HOOKS.split(output)[0], "ok" if data.get("success") else failure)


FORMAT = Format(NAME, TOOLS, _row)
read = FORMAT.read
