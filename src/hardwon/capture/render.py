"""Sessions and events as text."""

from collections.abc import Sequence

from hardwon import agents
from hardwon.capture.records import Session, StoredEvent
from hardwon.core.figures import counted, minute
from hardwon.core.times import local_day
from hardwon.text.plain import one_line, printable, short_id


def session(one: Session, name_project: bool = False) -> str:
    facts = [
        minute(one.last_at),
        agents.title(one.agent),
        one.person if one.is_teammates else "",
        one.project if name_project else "",
        one.branch,
        f"{counted(one.prompts, 'prompt')}, {counted(one.tool_calls, 'call')}",
        "running" if one.running else "",
        "subagent" if one.parent else "",
    ]
    return printable(
        f"{short_id(one.session)}  {' · '.join(filter(None, facts))}" + (f"\n  {one.title}" if one.title else "")
    )


def event_line(event: StoredEvent, width: int) -> str:
    who = {"prompt": "user:", "request": "task:", "reply": "agent:"}.get(event.kind) or (
        "$" if event.action == "shell" else event.tool
    )
    line = f"{event.id} {minute(event.at)[-5:]} {'(subagent) ' if event.subagent else ''}{who} "
    line += one_line(event.text, min(width, 200) if event.tool else width)
    if event.status in ("failed", "rejected"):
        line += f" → {event.status}" + (f": {event.error}" if event.error else "")
    return printable(line.rstrip())


def timeline(events: Sequence[StoredEvent], id: str) -> str:
    heading = f"{local_day(events[0].at)} · {agents.title(events[0].agent)} · session {short_id(events[0].session)}"
    return "\n".join(
        [heading, *(("> " if event.id.startswith(id) else "  ") + event_line(event, 300) for event in events)]
    )
