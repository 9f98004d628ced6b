"""gptme's messages as events. Our plugin passes them on as the log holds them, so both get the same keys."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hardwon.agents import paths, wrappers
from hardwon.agents.fields import embedded, mapping, string, timestamp
from hardwon.agents.gptme import NAME, tools
from hardwon.agents.keys import EventKeys, call_key
from hardwon.core.model import Event, EventKind, Json, SessionRef

_SUBAGENT = "subagent-"  # how the client begins the name of a subagent's conversation
# The client appends each file and page that a prompt names, in a block labelled with that name.
_BLOCK = re.compile(r"\n\n`{3,}((?=[^\s`]*[./])[^\s`]++)\n")
_PIPED = re.compile(r"(?:\A|\n\n)(`{3,})stdin\n")


def is_subagent(session: SessionRef) -> bool:
    return session.id.startswith(_SUBAGENT)


def is_headless(folder: Path) -> bool:
    return "\ninteractive = false" in paths.side_file(folder / "config.toml")


def session_in(folder: Path, workspace: str, title: str = "") -> SessionRef:
    """A subagent in a thread has an unused folder for its `workspace`. Its record names the one that it works in."""
    record = embedded(paths.side_file(folder / "subagent-meta.json")) if folder.name.startswith(_SUBAGENT) else {}
    parent = paths.pure(string(record.get("parent_logdir"))).name
    return SessionRef(NAME, folder.name, string(record.get("workdir")) or workspace, title=title, parent=parent)


def of_rows(session: SessionRef, rows: Iterable[Json], *, headless: bool = False) -> Iterator[Event]:
    keys, subagent = EventKeys(session.id), session.id if is_subagent(session) else ""
    waiting: list[tuple[str, Event]] = []
    summarising = False  # the answer to a call for a checkpoint retells the conversation, and what we added to it
    for row in rows:
        role, stamp = row.get("role"), string(row.get("timestamp"))
        text = string(row.get("content")).replace("\r\n", "\n")
        at, metadata = timestamp(stamp, local=True), mapping(row.get("metadata"))
        if role == "system":
            yield from _result(waiting, row, text)
            continue
        yield from (event for _, event in waiting)
        waiting = []
        if role == "user":
            summarising = any(name.startswith("compaction") for name in metadata)
            if not (summarising or row.get("hide")) and (found := classify(text)):
                kind = "request" if subagent or "skill_invocation_id" in metadata else found[0]
                key = keys.next(found[1], stamp=stamp)
                yield Event(session, kind, key, at, found[1], None, subagent, headless=headless and not subagent)
        elif role == "assistant":
            prose, uses = tools.split(wrappers.without(text, "think", "thinking"))
            model = string(metadata.get("model"))
            if prose and not summarising:
                yield Event(session, "reply", keys.next(prose, stamp=stamp), at, prose, None, subagent, model)
            summarising = summarising and bool(uses)
            for call, call_id in uses:
                key = call_key(call_id) or keys.next(call.tool, call.subject, stamp=stamp)
                waiting.append((call_id, Event(session, "tool", key, at, "", call, subagent, model)))
    yield from (event for _, event in waiting)


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None for what gptme itself sends in the user's role."""
    if text.startswith("<system>") or "\n<verifier-output>\n" in text:
        return None
    if piped := _PIPED.search(text):  # alone it is a task from a script; after a prompt it is data
        if not piped.start():
            return "request", text[piped.end() :].rstrip().removesuffix(piped[1]).strip()
        text = text[: piped.start()]
    included = next((block for block in _BLOCK.finditer(text) if text.find(block[1], 0, block.start()) >= 0), None)
    return wrappers.typed(text[: included.start()] if included and text.rstrip().endswith("```") else text)


def _result(waiting: list[tuple[str, Event]], row: Json, text: str) -> Iterator[Event]:
    answers, tool = string(row.get("call_id")), mapping(row.get("metadata")).get("tool")
    for index, (call_id, event) in enumerate(waiting):
        assert event.call
        if answers and call_id:
            matches = answers == call_id
        else:
            matches = tool == event.call.tool or (not row.get("hide") and tools.is_result(event.call, text))
        if matches:
            del waiting[index]
            yield replace(event, call=tools.answered(event.call, text))
            return
