"""Qwen Code's hook payloads: Claude Code's events, with Gemini CLI's tools."""

import os
from collections.abc import Mapping

from hardwon.agents import claude_style, wrappers
from hardwon.agents.base import HookCall
from hardwon.agents.claude_style import Dialect, Said
from hardwon.agents.fields import mapping, string, text_of
from hardwon.agents.qwen import NAME, TOOLS, messages
from hardwon.core.model import Json, ToolCall

CONTEXT_LIMIT = 10_000
REPLACES_OUTPUT = False
MOMENTS = {name: moment for name, moment in claude_style.MOMENTS.items() if name != "SubagentStart"}
render = claude_style.render


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    # It reports all that it sends in the user's role, tool results too. Only a person's input has this field.
    if payload.get("hook_event_name") == "UserPromptSubmit" and not payload.get("submitted_prompt"):
        return None
    return _DIALECT.parse(payload, environ, now)


def _prompt(payload: Json, environ: Mapping[str, str], now: float) -> Said | None:
    """A custom command is stored as its template, since the log has only that, and does not mark it."""
    if not (message := wrappers.typed(messages.words(string(payload.get("prompt"))))):
        return None
    kind = "request" if wrappers.is_command(string(payload["submitted_prompt"])) else message[0]
    log = string(payload.get("transcript_path"))  # an interactive client keeps its status beside it
    return Said(kind, message[1], bool(log) and not os.path.exists(log.removesuffix("jsonl") + "runtime.json"))


def _tool_call(payload: Json) -> ToolCall:
    output = text_of(mapping(payload.get("tool_response")).get("llmContent"))
    return claude_style.described_call(TOOLS, payload, output or string(payload.get("error")))


_DIALECT = Dialect(
    NAME,
    _prompt,
    _tool_call,
    MOMENTS,
    call_id="tool_call_id",
    any_model=True,
    deaf=("PreToolUse", "Stop", "SubagentStop", "SessionEnd"),
    resumes_whole=False,
    runs_claudes=True,
)
