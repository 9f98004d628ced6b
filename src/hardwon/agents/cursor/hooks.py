"""Cursor's hook payloads, whether they come through its own hooks or through Claude Code's.

Its logs have no ids, so the ingest pairs these events with theirs by content.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.cursor import NAME, messages, tools
from hardwon.agents.fields import embedded, first_string, string, strings
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Event, Json, SessionRef, Status, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False

MOMENTS: dict[str, Moment] = {
    "sessionStart": "session_start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "beforeShellExecution": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "preCompact": "session_start",  # of a new context, whose brief waits for the next prompt
    "afterAgentResponse": "turn_end",
    "stop": "turn_end",
    "sessionEnd": "session_end",
}
_TAKING_CONTEXT = ("sessionStart", "beforeSubmitPrompt", "postToolUse")
_SPELLINGS = {name.lower(): name for name in MOMENTS} | {"userpromptsubmit": "beforeSubmitPrompt"}
_DISTINCTIVE = ("generation_id", "tool_use_id", "tool_input", "prompt", "text")


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    name = _SPELLINGS.get(string(payload.get("hook_event_name")).lower())
    session = SessionRef(NAME, first_string(payload, "conversation_id", "session_id"), _folder(payload))
    if not name or not session.id:
        return None
    moment, model, log = MOMENTS[name], string(payload.get("model")), string(payload.get("transcript_path"))
    event = pending = None
    if moment == "prompt" and (message := messages.classify(string(payload.get("prompt")))):
        event = Event(session, message[0], "", now, message[1])
    elif name == "beforeShellExecution":
        pending = tools.tool_call("Shell", {"command": payload.get("command")})
    elif moment == "before_tool":
        pending = tools.tool_call(string(payload.get("tool_name")), payload.get("tool_input"))
    elif moment == "after_tool":
        pending = _result(name, payload)
        # A hook may not be told an MCP tool's server, and then our own answers would come back in as history.
        if not pending.tool.startswith("MCP:"):
            event = Event(session, "tool", "", now, "", pending, model=model)
    elif name == "afterAgentResponse" and not os.path.isfile(log):  # a transcript may divide replies differently
        event = Event(session, "reply", "", now, string(payload.get("text")), model=model)
    return HookCall(
        moment,
        name,
        session,
        events=(event,) if event else (),
        pending=pending,
        fresh_context=moment == "session_start",
        compacted=name == "preCompact",
        log=log,
        follow_up=_last_prompt(log) if name == "stop" and payload.get("loop_count") else "",
        finishes=name == "stop" and payload.get("status", "completed") == "completed",
        is_sent_back=bool(payload.get("loop_count")),
        takes_context=name in _TAKING_CONTEXT,
        takes_notice=False,
        cwd=string(payload.get("cwd")),
        repeats=moment == "before_tool",
        # Before a call, both hooks act: there is nothing to store or tell, and a refusal must not depend on a race.
        identity="" if moment == "before_tool" else repr([name, *map(payload.get, _DISTINCTIVE)]),
    )


def render(call: HookCall, advice: Advice) -> str:
    """Always an object, and never an `allow`, which could stand in for the user's approval.

    Nor an `ask`: in Auto-review mode, which no payload names, Cursor runs the command without asking.
    """
    answer: Json = {}
    if advice.deny and call.moment == "before_tool":
        answer = {"permission": "deny", "agent_message": advice.deny, "user_message": advice.notice or advice.deny}
    elif advice.send_back and call.finishes:
        answer = {"followup_message": advice.send_back}
    elif advice.context and call.takes_context:
        answer = {"additional_context": advice.context}
    return json.dumps(answer)


def _last_prompt(log: str) -> str:
    from hardwon.agents.cursor import transcript
    from hardwon.agents.logfile import LogFile

    try:
        steps = transcript.read(LogFile(Path(log))).steps if os.path.isfile(log) else []
    except UnreadableLog:  # importing it will name the cause
        return ""
    last = next((step for step in reversed(steps) if step.kind in ("prompt", "request")), None)
    return last.text if last else ""


def _folder(payload: Json) -> str:
    """Of a workspace's several roots, the one that this call works in."""
    roots, arguments = strings(payload.get("workspace_roots")), embedded(payload.get("tool_input"))
    cwd = string(payload.get("cwd"))
    where = paths.pure(first_string(arguments, "file_path", "path", "working_directory", "cwd") or cwd)
    return next((root for root in roots if where.is_relative_to(root)), roots[0] if roots else cwd)


def _result(name: str, payload: Json) -> ToolCall:
    status: Status = "ok"
    result = payload.get("tool_output")
    if name == "postToolUseFailure":
        refused = payload.get("failure_type") == "permission_denied" or payload.get("is_interrupt") is True
        result, status = {"error": string(payload.get("error_message"))}, "rejected" if refused else "failed"
    elif "exitCode" in (fields := embedded(result)):
        streams = (string(fields.get(stream)).rstrip("\n") for stream in ("output", "stdout", "stderr"))
        result = fields | {"output": "\n".join(filter(None, streams))}
    return tools.tool_call(string(payload.get("tool_name")), payload.get("tool_input"), result, status)
