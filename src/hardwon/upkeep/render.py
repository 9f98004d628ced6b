"""How things stand, and what a history holds that is worth a look."""

import textwrap

from hardwon import agents
from hardwon.core import pauses
from hardwon.core.figures import counted, minute
from hardwon.text.plain import one_line, printable
from hardwon.upkeep.status_records import DemoLine, Highlights, Holdings, Paused, Status

_WIDTH = 110


def glance(found: Status) -> str:
    connected = ", ".join(map(agents.title, found.agents)) or "none connected"
    others = f" (not set up: {', '.join(map(agents.title, found.unconnected))})" if found.unconnected else ""
    pending = ["learning"] if found.learning else []
    pending += [f"embedding {counted(found.unembedded, 'passage')}"] if found.unembedded else []
    when = "" if found.worker_running else "waiting for the worker or `hardwon learn`: "
    since = found.paused_since
    rows = {
        "Paused": since and f"since {minute(since)}: nothing is recorded, recalled or blocked",
        "Problem": found.problem,
        "Agents": connected + others,
        "Project": f"{found.project}: {_holdings(found.here)}" if found.project else "nothing recorded in this folder",
        "In all": _holdings(found.everywhere),
        "Background": pending and when + ", ".join(pending),
    }
    table = [f"{name:<12}{value}" for name, value in rows.items() if value]
    step = f"Next: `{found.next.command}` {found.next.reason}."
    return printable("\n".join([*table, "", step, "`hardwon --help` lists the commands."]))


def _holdings(held: Holdings) -> str:
    parts = [counted(held.sessions, "session"), counted(held.memories, "memory", "memories")]
    parts += [counted(held.gates, "gate")] * bool(held.gates) + [f"{held.to_review:,} to review"] * bool(held.to_review)
    return ", ".join(parts)


def pause(state: Paused) -> str:
    if not state.paused:
        return "Hardwon is on. Work that was done during a pause is not imported."
    return f"{pauses.NOTICE}\nWork done until then will not be imported later."


def highlights(found: Highlights) -> str:
    errors = [
        line
        for one in found.errors
        for line in (
            f"  {one_line(one.error, _WIDTH)}",
            f"    in {one.sessions} sessions of {one_line(one.project)}"
            + (f"; agents now get the fix: hardwon show {one.fix}" if one.fix else f": hardwon show {one.event}"),
        )
    ]
    stated = [
        line
        for one in found.stated
        for line in (
            f"  {one_line(one.text, _WIDTH)}",
            f"    in {one_line(one.project or 'every project')}: hardwon why {one.id}",
        )
    ]
    review = f"{counted(found.to_review, 'memory', 'memories')} to accept or reject: hardwon review --all-projects"
    parts = [
        errors and ["Errors that your agents keep meeting:", *errors],
        stated and ["What you told one agent, and all now get told:", *stated],
        [review] * bool(found.to_review),
    ]
    return printable("\n\n".join("\n".join(part) for part in parts if part))


def demo_line(line: DemoLine) -> str:
    if line.voice == "scene":
        return f"\n{line.text}\n"
    if line.voice in ("to agent", "to you"):
        rows = [
            part for row in line.text.splitlines() for part in textwrap.wrap(row, 84, subsequent_indent="  ") or [""]
        ]
        heading = f"Hardwon, to {line.agent or 'you'}:"
        return printable("\n".join([f"{'':13}{heading}", *(f"{'':13}| {row}".rstrip() for row in rows)]))
    speaker, prompt = line.agent or "You", "$ " * (line.voice == "terminal")
    return f"{speaker:13}{prompt}" + line.text.replace("\n", "\n" + " " * 15)
