"""Gemini CLI's hook payloads. None has an id, so the ingest pairs their events with the log's by content."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.fields import first_string, mapping, string, text_of
from hardwon.agents.gemini import NAME, messages, tools, traces
from hardwon.core.model import Event, Json, SessionRef

CONTEXT_LIMIT = 30_000
REPLACES_OUTPUT = False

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
    name, log = string(payload.get("hook_event_name")), string(payload.get("transcript_path"))
    session = SessionRef(NAME, string(payload.get("session_id")), string(payload.get("cwd")))
    if name not in MOMENTS or not session.id:
        return None
    call = HookCall(MOMENTS[name], name, session, log=log, takes_context=False)
    call = replace(call, finishes=name == "AfterAgent", is_sent_back=bool(payload.get("stop_hook_active")))
    match call.moment:
        case "session_start":
            # Text given here is put in front of the first prompt, which `--resume` then drops whole.
            return replace(call, fresh_context=payload.get("source") != "resume")
        case "prompt":
            return _prompt(call, string(payload.get("prompt")), now)
        case "before_tool":
            asked = tools.tool_call(string(payload.get("tool_name")), mapping(payload.get("tool_input")))
            return replace(call, pending=asked)
        case "after_tool":
            return _result(call, payload, now)
        case "turn_end" if not os.path.isfile(log):
            # This is all of the turn's replies joined into one. The log, when there is one, has them apart.
            if (text := string(payload.get("prompt_response"))) != _NO_REPLY:
                return replace(call, events=(Event(session, "reply", "", now, text),))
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


def _prompt(call: HookCall, text: str, now: float) -> HookCall:
    message = messages.classify(text, traces.typed_command(call.log, call.session.id, now))
    events = (Event(call.session, message[0], "", now, message[1]),) if message else ()
    return replace(call, events=events, takes_context=True, compaction=traces.last_compaction(call.log))


def _result(call: HookCall, payload: Json, now: float) -> HookCall:
    response = mapping(payload.get("tool_response"))
    error, content = response.get("error"), response.get("llmContent")
    output = first_string(mapping(error), "message") or text_of([content] if isinstance(content, dict) else content)
    name, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
    done = tools.tool_call(name, arguments, output, "failed" if error else "ok", response.get("returnDisplay"))
    # The client drops our text when the tool itself fails, though not when a command exits with an error.
    return replace(
        call, events=(Event(call.session, "tool", "", now, "", done),), pending=done, takes_context=not error
    )
