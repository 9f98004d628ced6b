"""The brief, on request."""

from hardwon.brief import actions
from hardwon.runtime.answers import PAGE_BYTES
from hardwon.runtime.tool import Arguments, Call, Tool


class Context(Arguments):
    task: str = ""


def _context(call: Call, given: Context) -> str:
    # A user who has turned off the brief at a session's start has not forbidden asking for it.
    budget = min(call.runtime.config.brief_tokens or PAGE_BYTES, PAGE_BYTES // 4)
    brief = actions.compose_brief(
        call.runtime, given.task or None, project=call.asker.folder, budget=budget, asker=call.asker
    )
    return brief.text or "Nothing is remembered about this project yet."


TOOL = Tool(
    "The project's standing rules and decisions, where the last sessions stopped, and what bears on a task.",
    "reads",
    Context,
    _context,
)
