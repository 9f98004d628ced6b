"""Kimi Code's hook payloads. It takes our text only with a prompt, and does not wait for the hook after a call."""

import glob
import json
from collections.abc import Mapping

from hardwon.agents import claude_style
from hardwon.agents.base import Advice, HookCall
from hardwon.agents.claude_style import Dialect
from hardwon.agents.fields import mapping, string
from hardwon.agents.kimi import NAME, TOOLS, config_folder
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
MOMENTS = claude_style.moments(
    "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop SessionEnd", compaction="PostCompact"
)


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    session = glob.escape(string(payload.get("session_id")))
    if payload.get("hook_event_name") in ("Stop", "SessionEnd") and session:
        logs = config_folder(environ).glob(f"sessions/*/{session}/agents/main/wire.jsonl")
        payload = {**payload, "transcript_path": (log := str(next(logs, "")))}
        # A subagent's stop looks like the main agent's, whose calls may still be waiting for the user's approval.
        if payload["hook_event_name"] == "Stop" and claude_style.logged(NAME, log).log.state.get("working"):
            return None
    return _DIALECT.parse(payload, environ, now)


def render(call: HookCall, advice: Advice) -> str:
    """At a prompt, the model is given anything that we print. A denial at the turn's end sends it back."""
    if reason := advice.deny if call.moment == "before_tool" else advice.send_back if call.finishes else "":
        return json.dumps({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}})
    return json.dumps({"message": advice.context}) if advice.context and call.takes_context else ""


def _tool_call(payload: Json) -> ToolCall:
    error = string(mapping(payload.get("error")).get("message"))
    return claude_style.described_call(TOOLS, payload, string(payload.get("tool_output")) or error)


_DIALECT = Dialect(
    NAME,
    claude_style.plain_prompt,
    _tool_call,
    MOMENTS,
    call_id="tool_call_id",
    any_model=True,
    deaf=tuple(name for name in MOMENTS if name != "UserPromptSubmit"),
    takes_notice=False,
    reply_in_log=True,
)
