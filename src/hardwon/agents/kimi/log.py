"""Kimi Code's session logs, `sessions/<folder>/<session>/agents/<agent>/wire.jsonl`."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import embedded, first_string, mapping, string, text_of
from hardwon.agents.journal import Format, Journal
from hardwon.agents.kimi import NAME, TOOLS, config_folder
from hardwon.agents.logfile import LogFile
from hardwon.agents.paths import side_file
from hardwon.core.model import Json


def locations(environ: Mapping[str, str]) -> list[Path]:
    return sorted(config_folder(environ).glob("sessions/*/*/agents/*/wire.jsonl"))


def recognises(log: LogFile) -> bool:
    return any(row.get("type") == "metadata" and {"protocol_version", "created_at"} <= row.keys() for row in log.head)


def _row(journal: Journal, row: Json) -> None:
    journal.subagent = string(row.get("agentId")).removeprefix("main")
    message, event = mapping(row.get("message")), mapping(row.get("event"))
    match event.get("type") or row.get("type"):
        case "metadata":  # only the folders around a log say whose it is
            agents = journal.log.path.absolute().parent.parent
            state = embedded(side_file(agents.parent / "state.json"))
            id = agents.parent.name if agents.name == "agents" else f"wire-{row.get('created_at')}"
            journal.name_session(id, first_string(state, "cwd", "workDir"))
        case "profile.bind":
            journal.name_session("", mapping(row.get("environmentDisclosure")).get("cwd"))
        case "permission.set_mode":  # `--prompt` sets this mode just before its one message
            journal.log.state["headless"] = row.get("mode") == "auto"
        case "context.append_message" if message.get("role") == "user":
            origin = mapping(message.get("origin"))
            if origin.get("kind") == "user" or origin.get("name") == "subagent":
                headless = bool(journal.log.state.pop("headless", False))
                journal.ask(message.get("id"), text_of(message.get("content")), headless=headless)
        case "step.begin" | "step.end":
            journal.log.state["working"] = event.get("finishReason", "tool_use") == "tool_use"
        case "content.part":
            journal.reply(event.get("uuid"), mapping(event.get("part")).get("text"))
        case "tool.call":
            journal.begin(event.get("toolCallId"), event.get("name"), event.get("args"))
        case "tool.result":
            result = mapping(event.get("result"))
            output = text_of(result.get("output"))
            journal.end(event.get("toolCallId"), output, "failed" if result.get("isError") else "ok")


FORMAT = Format(NAME, TOOLS, _row, time="time")
read = FORMAT.read
