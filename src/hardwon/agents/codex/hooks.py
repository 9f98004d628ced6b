"""Codex's hook payloads."""

import os
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents import claude_style
from hardwon.agents.base import Advice, HookCall
from hardwon.agents.claude_style import turn_key
from hardwon.agents.codex import NAME, messages, tools
from hardwon.agents.codex.processes import only_waits
from hardwon.agents.fields import embedded, first_string, mapping, string
from hardwon.core.model import Event, Json, SessionRef, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
_LOG_TAIL_BYTES = 256 * 2**10  # an item holds at most 64 KiB of output, before escaping


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    session = SessionRef(NAME, string(payload.get("session_id")), string(payload.get("cwd")))
    turn = string(payload.get("turn_id"))

    def prompt(text: str) -> Event | None:
        if not (message := messages.classify(text)):
            return None
        subagent = string(payload.get("agent_id"))
        start = _logged_start(string(payload.get("transcript_path")))
        headless = not subagent and messages.is_headless(start)
        untyped = subagent or messages.is_program(start) or (headless and claude_style.in_agents_shell(environ))
        kind, text = "request" if untyped else message[0], message[1]
        return Event(session, kind, turn_key(turn, text), now, text, subagent=subagent, headless=headless)

    call = claude_style.parse(payload, session, now, turn=turn, prompt=prompt, tool_call=lambda: _tool_call(payload))
    if call and any(event.call and only_waits(event.call) for event in call.events):
        return replace(call, events=())  # the log gives its result to the command that it waited for
    return call


def render(call: HookCall, advice: Advice) -> str:
    # Codex takes a rewrite only beside this word. It does not skip approval, or the sandbox.
    rewrite = {"permissionDecision": "allow", "updatedInput": {"command": advice.command}}
    return claude_style.render(call, advice, rewrite if advice.command and call.moment == "before_tool" else None)


def _tool_call(payload: Json) -> ToolCall:
    call = tools.requested(string(payload.get("tool_name")), payload.get("tool_input"))
    # A patch names its files from the call's folder, which need not be the session's.
    call = replace(call, files=tuple(os.path.join(string(payload.get("cwd")), file) for file in call.files))
    if payload["hook_event_name"] == "PreToolUse":
        return call
    response = payload.get("tool_response")
    if call.action != "shell":
        call = tools.answered(call, response)[0]
        return replace(call, status="failed") if mapping(response).get("isError") else call
    call = replace(call, output=string(response) or first_string(mapping(response), "output", "stdout"))
    logged = _logged_call(string(payload.get("transcript_path")), string(payload.get("tool_use_id")))
    return replace(call, status=logged.status, exit_code=logged.exit_code) if logged else call


def _logged_start(log: str) -> Json:
    """Only the log's first line says how the session was started."""
    if not os.path.isfile(log):
        return {}
    try:
        with open(log, "rb") as file:
            return mapping(embedded(file.readline(_LOG_TAIL_BYTES).decode("utf-8", "replace")).get("payload"))
    except OSError:
        return {}


def _logged_call(log: str, call_id: str) -> ToolCall | None:
    """The payload has no exit code, but the log's item for the call is written before the hook runs."""
    if not call_id or not os.path.isfile(log):
        return None
    try:
        with open(log, "rb") as file:
            file.seek(max(0, os.path.getsize(log) - _LOG_TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return None
    wanted = call_id.encode("utf-8", "replace")
    for line in reversed(lines):
        if wanted in line and b"CommandExecution" in line:
            item = mapping(mapping(embedded(line.decode("utf-8", "replace")).get("payload")).get("item"))
            if item.get("id") == call_id:
                return tools.from_item(item)
    return None
