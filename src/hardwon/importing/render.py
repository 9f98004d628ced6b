"""What an import brought in, as text."""

from hardwon.capture.imported import Imported
from hardwon.core.figures import counted
from hardwon.exchange.render import merged
from hardwon.notes.render import knowledge_base
from hardwon.projects.render import moved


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
    if not lines and (others := sum(one.others for one in new.exports)):
        lines.append(f"Imported {counted(others, 'record')}.")
    return "\n".join(lines) or "Nothing new to import."
