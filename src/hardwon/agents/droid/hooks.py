"""Droid's hook payloads. It reports no call that fails, so those come from the log when the turn ends."""

from collections.abc import Mapping

from hardwon.agents import claude_style, wrappers
from hardwon.agents.claude_style import Dialect, Said
from hardwon.agents.droid import NAME, TOOLS
from hardwon.agents.fields import string, text_of
from hardwon.agents.paths import first_record
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
MOMENTS = claude_style.moments("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd")


def _prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    if not (message := wrappers.typed(string(payload.get("prompt")))):
        return None
    is_assignment = first_record(string(payload.get("transcript_path"))).get("callingSessionId")
    return Said("request" if is_assignment else message[0], message[1])


def _tool_call(payload: Json) -> ToolCall:
    return claude_style.described_call(TOOLS, payload, text_of(payload.get("tool_response")))


parse = Dialect(
    NAME,
    _prompt,
    _tool_call,
    MOMENTS,
    deaf=("PreToolUse", "Stop", "SessionEnd"),
    resumes_whole=False,
    reply_in_log=True,
    runs_claudes=True,
).parse
render = claude_style.render
