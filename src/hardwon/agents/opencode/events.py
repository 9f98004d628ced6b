"""OpenCode's messages as events. Its plugins and its stores see the same shapes, and so get the same keys."""

import re
from collections.abc import Iterator

from hardwon.agents import wrappers
from hardwon.agents.fields import mapping, mappings, string, timestamp
from hardwon.agents.keys import EventKeys, call_key
from hardwon.agents.opencode import NAME, tools
from hardwon.core.model import Event, EventKind, Json, SessionRef

_PLACEHOLDER_TITLES = ("New session - ", "Child session - ")
_STABLE_START = 40  # a reply's row is rewritten as it streams in
# `opencode run "two words"` stores the quotes.
_QUOTED_ARGUMENT = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_FEEDBACK = "with the following feedback:"


def session_of(info: Json, fallback_id: str = "") -> SessionRef:
    title = string(info.get("title"))
    return SessionRef(
        NAME,
        string(info.get("id")) or fallback_id,
        string(info.get("directory")),
        title="" if title.startswith(_PLACEHOLDER_TITLES) else title,
        parent=string(info.get("parentID")),
    )


def is_headless(info: Json) -> bool:
    """`opencode run` has nobody to put a question to, and makes its session so."""
    return {"permission": "question", "pattern": "*", "action": "deny"} in mappings(info.get("permission"))


def of_message(
    session: SessionRef, keys: EventKeys, message: Json, parts: list[Json], *, headless: bool = False
) -> Iterator[Event]:
    at, subagent = timestamp(mapping(message.get("time")).get("created")), session.id if session.parent else ""
    if message.get("role") == "user":
        if found := classify(parts):
            kind, text = "request" if subagent else found[0], found[1]
            key = keys.next(text, stamp=at)
            yield Event(session, kind, key, at, text, None, subagent, headless=headless and not subagent)
    elif message.get("summary") is not True:  # which marks a compaction's summary
        model = string(message.get("modelID"))
        for part in parts:
            if is_text(part) and (text := string(part.get("text")).strip()):
                key = keys.next(text[:_STABLE_START], stamp=at)
                yield Event(session, "reply", key, at, text, None, subagent, model)
            elif part.get("type") == "tool":
                call_id = string(part.get("callID"))
                key = call_key(call_id) or keys.next(call_id, string(part.get("tool")), stamp=at)
                yield from of_tool(session, key, at, part, model)


def of_tool(session: SessionRef, key: str, at: float, part: Json, model: str) -> Iterator[Event]:
    call = tools.tool_call(string(part.get("tool")), mapping(part.get("state")))
    yield Event(session, "tool", key, at, "", call, session.id if session.parent else "", model)
    if key and call.status == "rejected" and (note := rejection_note(call.output)):
        yield Event(session, "prompt", key + ":note", at, note, rejects=key)


def is_text(part: Json) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))


def classify(parts: list[Json]) -> tuple[EventKind, str] | None:
    """The kind and the text to keep of a user's message, or None if OpenCode and its plugins wrote all of it."""
    text = "\n".join(string(part.get("text")) for part in parts if is_text(part))
    text = wrappers.without(text, "system-reminder").strip()
    if " " in text and (quoted := _QUOTED_ARGUMENT.fullmatch(text)):
        text = quoted[1].replace('\\"', '"')
    return wrappers.typed(text)


def rejection_note(error: str) -> str:
    """What the person typed while rejecting a call."""
    return error.partition(_FEEDBACK)[2].strip() if error.startswith("The user rejected permission") else ""
