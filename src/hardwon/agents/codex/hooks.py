"""Codex's hook payloads."""

import os
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents import claude_style, paths
from hardwon.agents.base import Advice, HookCall
from hardwon.agents.claude_style import Dialect, Said
from hardwon.agents.codex import NAME, messages, tools
from hardwon.agents.codex.processes import only_waits
from hardwon.agents.fields import embedded, first_string, mapping, string
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
_LOG_TAIL_BYTES = 256 * 2**10  # an item holds at most 64 KiB of output, before escaping


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    call = _DIALECT.parse(payload, environ, now)
    if call and any(event.call and only_waits(event.call) for event in call.events):
        return replace(call, events=())  # the log gives its result to the command that it waited for
    return call


def render(call: HookCall, advice: Advice) -> str:
    # Codex takes a rewrite only beside this word. It does not skip approval, or the sandbox.
    rewrite = {"permissionDecision": "allow", "updatedInput": {"command": advice.command}}
    return claude_style.render(call, advice, rewrite if advice.command and call.moment == "before_tool" else None)


def _prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    if not (message := messages.classify(string(payload.get("prompt")))):
        return None
    # Only the log's first line says how the session was started.
    start = mapping(paths.first_record(string(payload.get("transcript_path"))).get("payload"))
    headless = not payload.get("agent_id") and messages.is_headless(start)
    return Said("request" if messages.is_program(start) else message[0], message[1], headless)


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


def _logged_call(log: str, call_id: str) -> ToolCall | None:
    """The payload has no exit code, but the log's item for the call is written before the hook runs."""
    lines = paths.tail(log, _LOG_TAIL_BYTES).split(b"\n") if call_id else []
    wanted = call_id.encode("utf-8", "replace")
    for line in reversed(lines):
        if wanted in line and b"CommandExecution" in line:
            item = mapping(mapping(embedded(line.decode("utf-8", "replace")).get("payload")).get("item"))
            if item.get("id") == call_id:
                return tools.from_item(item)
    return None


_DIALECT = Dialect(NAME, _prompt, _tool_call, turn_id="turn_id", call_id="tool_use_id")
