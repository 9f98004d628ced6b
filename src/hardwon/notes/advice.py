"""Says nothing, but has the notes up to date for the session's first prompt."""

from hardwon.agents.base import Advice
from hardwon.runtime.hook_context import HookContext

# The brief waits for this. What is left over waits for the worker, or for the next search.
_SECONDS = 0.3
_MAX_FILE_BYTES = 100_000


def advise(hook: HookContext) -> Advice:
    from hardwon.notes import following

    following.follow_notes(hook.host.runtime(), [hook.place], _SECONDS, _MAX_FILE_BYTES)
    return Advice()
