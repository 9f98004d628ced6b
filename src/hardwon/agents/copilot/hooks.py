"""Copilot CLI's hook payloads. None has an id, so the ingest pairs their events with the log's by content."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents import claude_style
from hardwon.agents.base import Advice, HookCall
from hardwon.agents.claude_style import Dialect
from hardwon.agents.copilot import NAME, TOOLS, config_folder
from hardwon.agents.fields import first_string, mapping, string
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
MOMENTS = claude_style.moments(" ".join(claude_style.MOMENTS), compaction="PreCompact")


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    name = payload.get("hook_event_name") or ("SubagentStart" if "agentName" in payload else "")
    if name == "Stop" and payload.get("agent_id"):  # SubagentStop follows
        return None
    session = first_string(payload, "parent_agent_id", "session_id", "sessionId")
    log = str(config_folder(environ) / "session-state" / session / "events.jsonl")
    known = {"transcript_path": log, **payload, "hook_event_name": name, "session_id": session}
    call = _DIALECT.parse(known, environ, now)
    if not call or call.moment != "prompt" or call.subagent:
        return call
    # The hooks of a session's start and of its first prompt run side by side, so the brief is left to the second.
    journal = claude_style.logged(NAME, call.log)
    events = (replace(one, kind="request") if journal.was_sent_back(one.text) else one for one in call.events)
    return replace(call, events=tuple(events), fresh_context=journal.log.state.get("begins", not os.path.exists(log)))


def render(call: HookCall, advice: Advice) -> str:
    if advice.context and call.takes_context and not advice.deny:  # it reads this only at the top
        return json.dumps({"additionalContext": advice.context})
    return claude_style.render(call, Advice(deny=advice.deny, send_back=advice.send_back))


def _tool_call(payload: Json) -> ToolCall:
    output = string(mapping(payload.get("tool_result")).get("text_result_for_llm"))
    return claude_style.described_call(TOOLS, payload, output or string(payload.get("error")))


_DIALECT = Dialect(
    NAME,
    claude_style.plain_prompt,
    _tool_call,
    MOMENTS,
    deaf=("SessionStart", "PreCompact", "Stop", "SubagentStop", "SessionEnd"),
    takes_notice=False,
    resumes_whole=False,
    reply_in_log=True,
    runs_claudes=True,
)
