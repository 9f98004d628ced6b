"""Gemini CLI's hook payloads. None has an id, so the ingest pairs their events with the log's by content."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.claude_style import Dialect, Said
from hardwon.agents.fields import first_string, mapping, string, text_of
from hardwon.agents.gemini import NAME, messages, tools, traces
from hardwon.core.model import Event, Json, ToolCall

CONTEXT_LIMIT = 30_000
REPLACES_OUTPUT = False

# PreCompress is left out: it fires before every request, and says nothing about a compaction.
MOMENTS: dict[str, Moment] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "turn_end",
    "SessionEnd": "session_end",
}
_NO_REPLY = "[no response text]"


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    if not (call := _DIALECT.parse(payload, environ, now)):
        return None
    if call.moment == "prompt":
        return replace(call, compaction=traces.last_compaction(call.log))
    if call.moment == "after_tool":  # our text is dropped when the tool fails, though not when a command does
        return replace(call, takes_context=not (call.original or {}).get("error"))
    # This is all of the turn's replies joined into one. The log, when there is one, has them apart.
    if call.finishes and not os.path.isfile(call.log) and (text := string(payload.get("prompt_response"))) != _NO_REPLY:
        return replace(call, events=(Event(call.session, "reply", "", now, text),))
    return call


def render(call: HookCall, advice: Advice) -> str:
    answer: Json = {}
    if advice.deny and call.moment == "before_tool":  # after a call or a turn, a denial means something else
        answer = {"decision": "deny", "reason": advice.deny}
    elif advice.send_back and call.finishes:
        answer = {"decision": "deny", "reason": advice.send_back}
    elif advice.command and call.moment == "before_tool":
        answer = {"hookSpecificOutput": {"hookEventName": call.name, "tool_input": {"command": advice.command}}}
    elif advice.context and call.takes_context:
        answer = {"hookSpecificOutput": {"hookEventName": call.name, "additionalContext": advice.context}}
    if advice.notice:
        answer["systemMessage"] = advice.notice
    return json.dumps(answer) if answer else ""


def _prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    log, session = string(payload.get("transcript_path")), string(payload.get("session_id"))
    message = messages.classify(string(payload.get("prompt")), traces.typed_command(log, session, now))
    return Said(*message, traces.is_headless(log, session)) if message else None


def _tool_call(payload: Json) -> ToolCall:
    name, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
    if payload["hook_event_name"] == "BeforeTool":
        return tools.tool_call(name, arguments)
    response = mapping(payload.get("tool_response"))
    error, content = response.get("error"), response.get("llmContent")
    output = first_string(mapping(error), "message") or text_of([content] if isinstance(content, dict) else content)
    return tools.tool_call(name, arguments, output, "failed" if error else "ok", response.get("returnDisplay"))


# Text given at the session's start is put in front of the first prompt, which `--resume` then drops whole.
_DIALECT = Dialect(NAME, _prompt, _tool_call, MOMENTS, deaf=("SessionStart", "BeforeTool", "AfterAgent", "SessionEnd"))
