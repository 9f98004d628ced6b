"""What our gptme plugin sends: a hook's name, the conversation's folder, and its new messages."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.base import HookCall, Moment
from hardwon.agents.fields import mapping, mappings, string, strings
from hardwon.agents.gptme import events, tools
from hardwon.agents.plugin_style import CONTEXT_LIMIT, render
from hardwon.core.model import Json, ToolCall

__all__ = ["CONTEXT_LIMIT", "REPLACES_OUTPUT", "parse", "render"]

REPLACES_OUTPUT = False  # a result is out before any hook sees it

_MOMENTS: dict[str, Moment] = {
    "session.start": "session_start",
    "turn.pre": "prompt",
    "tool.confirm": "before_tool",
    "step.pre": "after_tool",
    "turn.post": "turn_end",
    "session.end": "session_end",
}


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    name, folder = string(payload.get("hook")), Path(string(payload.get("logdir")))
    if name not in _MOMENTS or not folder.name:
        return None
    session = events.session_in(folder, string(payload.get("workspace")))
    moment = _MOMENTS[name]
    if moment == "session_start":
        moment = "subagent_start" if events.is_subagent(session) else moment
        fresh = not payload.get("briefed")  # a session that has a past and no brief has been compacted
        return HookCall(moment, name, session, fresh_context=fresh, compacted=fresh)
    if moment == "before_tool":
        return HookCall(moment, name, session, pending=_pending(mapping(payload.get("tool_use"))))
    found = tuple(events.of_rows(session, mappings(payload.get("messages")), headless=events.is_headless(folder)))
    return HookCall(
        moment, name, session, found, log=string(payload.get("log")), finishes=bool(payload.get("finishes"))
    )


def _pending(use: Json) -> ToolCall:
    name = string(use.get("tool"))
    if arguments := mapping(use.get("kwargs")):
        return tools.from_arguments(name, arguments)
    argument = " ".join(strings(use.get("args"))).removeprefix(f"{name} ")  # for edits, it is a block's whole label
    return tools.requested(name, argument, string(use.get("content")))
