"""Makes an event fit to be written anywhere: clean, without secrets, and without our own words."""

import re
from dataclasses import replace
from typing import Any

from hardwon.capture.withholding import withheld
from hardwon.core.model import SHELL_FOLDER, Event, SessionRef, ToolCall
from hardwon.core.redact import redact, redact_json
from hardwon.shell.endings import is_unfinished
from hardwon.text.plain import clean, without_marked

_OWN_TOOL = re.compile(r"(?:mcp_{1,2}|MCP:)?hardwon[_:.-]")
_OWN_COMMAND = re.compile(r"(?:^|[;&|(\n])[^\S\n]*+(?:\S{0,200}/)?hardwon (?!run\b|compact\b|index\b)[a-z]")
_MAX_ID = 300
_MAX_DEPTH = 40


def safe_text(text: str) -> str:
    return redact(without_marked(clean(text)))


def is_own(call: ToolCall) -> bool:
    """A call to Hardwon itself. Its output repeats what is stored, or what has since been forgotten."""
    if call.action == "shell":
        return "hardwon " in call.subject and bool(_OWN_COMMAND.search(call.subject))
    return bool(_OWN_TOOL.match(call.tool))


def formerly_safe(text: str) -> str:
    """What an older store would have made of it, for its hash alone."""
    from hardwon.core.redact import former

    return former.redact(without_marked(clean(text)))


def safe_session(session: SessionRef) -> SessionRef:
    return SessionRef(
        _name(session.agent),
        _name(session.id),
        clean(session.folder)[:2000],
        safe_name(session.branch),
        redact(re.sub(r"//[^/]*@", "//", clean(session.remote)))[:2000],
        safe_text(session.title),
        _name(session.parent),
    )


def safe_event(event: Event, session: SessionRef, exclude: tuple[str, ...] = ()) -> Event | None:
    """None when nothing is left of it. `session` is the event's own, already made safe."""
    text, call = safe_text(event.text).strip(), event.call
    if call:
        if (output := clean(call.output)) is not call.output:
            call = replace(call, output=output)
        if call.action == "shell" and call.status == "ok" and call.exit_code is None and is_unfinished(call):
            call = replace(call, status="unknown")  # its host reports a success, but it is no pass
        if call.action == "shell" and event.folder not in ("", session.folder):
            call = replace(call, input={**call.input, SHELL_FOLDER: event.folder})
        # A hook names the folder in which a command ended, which need not be where it began.
        for folder in dict.fromkeys([event.folder or session.folder, session.folder]):
            call = withheld(call, folder, exclude)
        call = safe_call(call)
    if not text and not call:
        return None
    key, rejects = clean(event.key), clean(event.rejects)
    subagent, model, polls = _name(event.subagent), _name(event.model), tuple(map(clean, event.polls))
    return Event(
        session, event.kind, key, event.at, text, call, subagent, model, rejects, polls, headless=event.headless
    )


def safe_call(call: ToolCall) -> ToolCall:
    own = is_own(call)
    return ToolCall(
        _name(call.tool),
        call.action,
        "" if own and call.action != "shell" else safe_text(call.subject),
        {} if own or not call.input else redact_json(_cleaned(dict(call.input))),
        tuple(redact(clean(file)).replace("\n", " ") for file in call.files if file),
        redact(clean(call.patch)),
        "" if own else safe_text(call.output),
        call.status,
        call.exit_code,
    )


def safe_name(text: str) -> str:
    return redact(clean(text))[:_MAX_ID]


def _name(text: str) -> str:
    return clean(text)[:_MAX_ID]


def _cleaned(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return clean(value)
    if depth > _MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {clean(str(key)): _cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item, depth + 1) for item in value]
    return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value
