"""What our Cline plugin sends. Cline's own hook scripts cannot add to a prompt, and their refusal ends the run."""

from collections.abc import Mapping

from hardwon.agents import plugin_style
from hardwon.agents.base import HookCall, Moment
from hardwon.agents.cline import NAME, events, files
from hardwon.agents.fields import mapping, mappings, string
from hardwon.core.model import Event, Json, SessionRef, Status

CONTEXT_LIMIT = plugin_style.CONTEXT_LIMIT
REPLACES_OUTPUT = False
MOMENTS: dict[str, Moment] = {
    "systemPrompt": "session_start",  # the brief is part of it, and it is built anew for a resumed session
    "beforeRun": "prompt",
    "beforeTool": "before_tool",
    "afterTool": "after_tool",
    "afterRun": "turn_end",
}
render = plugin_style.render


def parse(payload: Json, environ: Mapping[str, str], now: float) -> HookCall | None:
    name, subagent = string(payload.get("event")), string(payload.get("subagent"))
    session = SessionRef(NAME, string(payload.get("session")), string(payload.get("cwd")))
    if name not in MOMENTS or not session.id:
        return None
    moment, log = MOMENTS[name], files.log_of(environ, session.id)
    tool, given, result = string(payload.get("tool")), payload.get("input"), mapping(payload.get("result"))
    headless = moment == "prompt" and files.is_headless(files.manifest(log))
    messages = mappings(payload.get("messages"))
    found = [event for message in messages for event in events.said(session, message, subagent, headless=headless)]
    if moment == "after_tool":
        status: Status = "failed" if result.get("isError") else "ok"
        parts = events.done(string(payload.get("id")), tool, given, result.get("output"), status)
        found = [Event(session, "tool", key, now, "", call, subagent) for key, call in parts]
    return HookCall(
        moment,
        name,
        session,
        tuple(found),
        pending=events.asked(tool, given) if moment == "before_tool" else None,
        subagent=subagent,
        fresh_context=moment == "session_start",
        log=str(log),
        takes_context=moment != "turn_end",
        takes_notice=False,
    )
