"""Qwen Code's session logs, `projects/<folder>/chats/<session>.jsonl`, and those in `subagents` beside them."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import first_string, mapping, mappings, string
from hardwon.agents.journal import Format, Journal
from hardwon.agents.logfile import LogFile
from hardwon.agents.qwen import NAME, TOOLS, config_folder, messages
from hardwon.agents.wrappers import is_command
from hardwon.core.model import Json, Status


def locations(environ: Mapping[str, str]) -> list[Path]:
    folder = Path(environ.get("QWEN_RUNTIME_DIR") or config_folder(environ))
    return sorted([*folder.glob("projects/*/chats/**/*.jsonl"), *folder.glob("projects/*/subagents/*/*.jsonl")])


def recognises(log: LogFile) -> bool:
    return any(
        "sessionId" in row and ("systemPayload" in row or "parts" in mapping(row.get("message"))) for row in log.head
    )


def _row(journal: Journal, row: Json) -> None:
    journal.name_session(row.get("sessionId"), row.get("cwd"), branch=row.get("gitBranch"))
    journal.subagent, journal.model = string(row.get("agentId")), string(row.get("model"))
    parts = mappings(mapping(row.get("message")).get("parts"))
    text = "".join(string(part.get("text")) for part in parts if not part.get("thought"))
    if row.get("type") == "user" and row.get("subtype") in (None, "mid_turn_user_message"):
        is_template = is_command(string(mapping(row.get("systemPayload")).get("displayText")))
        is_typed = row.get("provenance", "real_user") == "real_user" and not is_template
        journal.ask(row.get("uuid"), messages.words(text), typed=is_typed)
    elif row.get("type") == "assistant":
        journal.reply(row.get("uuid"), text)
    for part in parts:
        if call := mapping(part.get("functionCall")):
            journal.begin(call.get("id"), call.get("name"), call.get("args"))
        elif result := mapping(part.get("functionResponse")):
            response, verdict = mapping(result.get("response")), mapping(row.get("toolCallResult"))
            failure: Status = "rejected" if verdict.get("errorType") == "execution_denied" else "failed"
            output = first_string(response, "output", "error")
            journal.end(result.get("id"), output, failure if "error" in response else "ok")


read = Format(NAME, TOOLS, _row).read
