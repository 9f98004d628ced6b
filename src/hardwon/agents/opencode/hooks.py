"""What our OpenCode plugin sends: a hook's name, the session's record, and the hook's own arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from hardwon.agents.base import HookCall, Moment
from hardwon.agents.fields import integer, mapping, mappings, string, text_of
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.opencode import events, tools
from hardwon.agents.plugin_style import CONTEXT_LIMIT, render
from hardwon.core.model import Event, Json, SessionRef

__all__ = ["CONTEXT_LIMIT", "REPLACES_OUTPUT", "parse", "render"]

REPLACES_OUTPUT = True

_MOMENTS: dict[str, Moment] = {
    "session.opened": "session_start",
    "session.compacted": "session_start",
    "chat.message": "prompt",
    "tool.execute.before": "before_tool",
    "tool.execute.after": "after_tool",
    "message.part.updated": "after_tool",  # the only word of a call that threw or was refused
    "experimental.chat.messages.transform": "aging",
    "session.idle": "turn_end",
    "dispose": "session_end",
}


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    name, session = string(payload.get("hook")), events.session_of(mapping(payload.get("session")))
    if name not in _MOMENTS or not session.id:
        return None
    moment, given, output = _MOMENTS[name], mapping(payload.get("input")), mapping(payload.get("output"))
    if moment == "session_start":
        # The brief is in the system prompt, which is not stored, so a resumed session needs all of it too.
        moment = "subagent_start" if session.parent else moment
        return HookCall(moment, name, session, fresh_context=True, compacted=name == "session.compacted")
    if moment == "aging":
        aged = [(string(one.get("reference")), integer(one.get("size")) or 0) for one in mappings(payload.get("aged"))]
        return HookCall(moment, name, session, aged=tuple(aged))
    if moment == "prompt":
        return HookCall(moment, name, session, tuple(_prompts(session, payload, output)))
    if moment == "before_tool":
        pending = tools.tool_call(string(given.get("tool")), {"input": output.get("args")})
        return HookCall(moment, name, session, pending=pending)
    if moment == "after_tool":
        part = mapping(payload.get("part")) or _completed(given, output)
        found = events.of_tool(session, call_key(string(part.get("callID"))), now, part, string(payload.get("model")))
        saved = string(mapping(output.get("metadata")).get("outputPath"))
        return HookCall(moment, name, session, tuple(found), saved_output=saved, replaceable=bool(output), ages=True)
    replies = tuple(_replies(session, mappings(payload.get("replies"))))
    return HookCall(moment, name, session, replies, finishes=bool(payload.get("finishes")))


def _prompts(session: SessionRef, payload: Json, output: Json) -> Iterator[Event]:
    """A slash command arrives as its template, filled in, which nobody typed."""
    message, parts = mapping(output.get("message")) | {"role": "user"}, mappings(output.get("parts"))
    headless = events.is_headless(mapping(payload.get("session")))
    for event in events.of_message(session, EventKeys(session.id), message, parts, headless=headless):
        yield replace(event, kind="request") if payload.get("command") else event


def _completed(given: Json, output: Json) -> Json:
    """The part that OpenCode is about to store. An MCP tool's result has `content` in place of `output`."""
    text = string(output.get("output")) or text_of(output.get("content"))
    state = {"status": "completed", "input": given.get("args"), "output": text, "metadata": output.get("metadata")}
    return given | {"state": state | ({"status": "error"} if output.get("isError") else {})}


def _replies(session: SessionRef, replies: list[Json]) -> Iterator[Event]:
    keys = EventKeys(session.id)
    for reply in replies:
        yield from events.of_message(session, keys, mapping(reply.get("message")), [mapping(reply.get("part"))])
