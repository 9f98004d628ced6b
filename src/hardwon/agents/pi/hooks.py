"""What our Pi extension sends: one of Pi's events, and the session that it belongs to.

A message gets its place and time in the log only later, so prompts and replies have no key, and are paired by content.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from hardwon.agents import plugin_style
from hardwon.agents.base import Advice, HookCall, Moment
from hardwon.agents.fields import mapping, mappings, string, text_of, timestamp
from hardwon.agents.keys import call_key
from hardwon.agents.pi import NAME, messages, tools
from hardwon.core.model import Event, Json, SessionRef, Status

CONTEXT_LIMIT = plugin_style.CONTEXT_LIMIT
REPLACES_OUTPUT = True

_MOMENTS: dict[str, Moment] = {
    "session_start": "session_start",
    "session_compact": "session_start",
    "session_tree": "session_start",  # another branch, on which the model was told other things
    "before_agent_start": "prompt",
    "message_end": "prompt",
    "tool_call": "before_tool",
    "tool_result": "after_tool",
    "tool_execution_end": "after_tool",
    "agent_end": "turn_end",
    "session_shutdown": "session_end",
}


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    event, info = mapping(payload.get("event")), mapping(payload.get("session"))
    name = string(event.get("type"))
    session = SessionRef(NAME, string(info.get("id")), string(info.get("cwd")), parent=string(info.get("parent")))
    if name not in _MOMENTS or not session.id or event.get("reason") == "reload":
        return None
    moment, subagent = _MOMENTS[name], session.id if session.parent else ""
    tool, arguments = string(event.get("toolName")), mapping(event.get("input"))
    if moment == "session_start":
        # The brief is in the system prompt, which Pi builds anew, so a resumed session needs all of it too.
        moment = "subagent_start" if subagent else moment
        return HookCall(moment, name, session, fresh_context=True, compacted=name == "session_compact")
    if moment == "prompt":
        text = string(event.get("prompt")) or text_of(mapping(event.get("message")).get("content"))
        if not (found := messages.classify(text)):
            return None
        kind = found[0] if not subagent and _was_typed(text, mappings(payload.get("inputs"))) else "request"
        headless = kind == "prompt" and bool(payload.get("headless"))
        said = Event(session, kind, "", now, found[1], None, subagent, headless=headless)
        return HookCall(moment, name, session, (said,))
    if moment == "before_tool":
        return HookCall(moment, name, session, pending=tools.tool_call(tool, arguments), asks=bool(payload.get("asks")))
    if moment == "after_tool":
        result = mapping(event.get("result")) or event
        status: Status = "failed" if event.get("isError") else "ok"
        call = tools.tool_call(tool, arguments, text_of(result.get("content")), status)
        key, model = call_key(string(event.get("toolCallId"))), string(payload.get("model"))
        saved = string(mapping(result.get("details")).get("fullOutputPath"))
        done = Event(session, "tool", key, now, "", call, subagent, model)
        return HookCall(
            moment, name, session, (done,), saved_output=saved, replaceable=not event.get("parentToolCallId")
        )
    replies = _replies(session, mappings(event.get("messages")), now, subagent)
    return HookCall(
        moment, name, session, tuple(replies), log=string(info.get("file")), finishes=bool(payload.get("finishes"))
    )


def render(call: HookCall, advice: Advice) -> str:
    done = call.events[0].call if call.events else None
    if advice.output is not None and done and done.exit_code:  # the model and the log have it only from this line
        advice = replace(advice, output=f"{advice.output}\n\nCommand exited with code {done.exit_code}")
    return plugin_style.render(call, advice)


def _was_typed(text: str, inputs: list[Json]) -> bool:
    """Extensions send messages in the user's role too, and a template or skill turns into words that nobody typed."""
    for entered in reversed(inputs):
        if (words := string(entered.get("text")).strip()) and text.strip().startswith(words):
            return entered.get("source") != "extension"
    return False


def _replies(session: SessionRef, said: list[Json], now: float, subagent: str) -> Iterator[Event]:
    for message in said:
        if text := text_of(message.get("content")).strip():
            at = timestamp(message.get("timestamp")) or now
            yield Event(session, "reply", "", at, text, None, subagent, string(message.get("model")))
