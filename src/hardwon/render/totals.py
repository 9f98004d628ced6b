"""Imports and statistics."""

from hardwon import agents
from hardwon.render.exchange import merged
from hardwon.render.figures import counted
from hardwon.render.items import knowledge_base
from hardwon.render.projects import moved
from hardwon.results import (
    Imported,
    Stats,
)
from hardwon.text.plain import printable


def imported(new: Imported) -> str:
    lines = [f"Following {knowledge_base(base)}" for base in new.knowledge_bases]
    if new.notes and not lines:
        lines.append(f"Read {counted(new.notes, 'section')} of notes.")
    if new.lessons:
        lines.append(f"Imported {counted(new.lessons, 'lesson')}.")
    if new.sessions or new.prompts or new.tool_calls:
        lines.append(
            f"Imported {counted(new.sessions, 'session')}, {counted(new.prompts, 'prompt')} and "
            f"{counted(new.tool_calls, 'tool call')} ({new.failed_tool_calls:,} failed)."
        )
    lines += map(moved, new.moved)
    lines += [line for one in new.exports for line in merged(one)]
    return "\n".join(lines) or "Nothing new to import."


def stats(found: Stats, all_projects: bool) -> str:
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in found.agents.items())
    vectors = found.embeddings
    rows = {
        "Project": f"all {found.projects}" if all_projects else found.project or "none here yet (try --all-projects)",
        "Sessions": f"{found.sessions:,}" + (f" ({by_agent})" if by_agent else ""),
        "Prompts": f"{found.prompts:,}",
        "Tool calls": f"{found.tool_calls:,} ({found.failed_tool_calls:,} failed)",
        "Memories": f"{found.memories:,}",
        "Embedded": vectors.degraded or f"{vectors.embedded:,} of {vectors.total:,} passages, by {vectors.model}",
        "Store": found.store,
    }
    return printable("\n".join(f"{name:<12}{value}" for name, value in rows.items()))
