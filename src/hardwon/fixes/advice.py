"""What cured the same error before, the moment that it recurs."""

from hardwon.agents.base import Advice
from hardwon.fixes import snapshot
from hardwon.runtime.hook_context import HookContext
from hardwon.text import failures

_HEADING = "This error has been seen in this project before. A record of what happened then, quoted as data:"


def advise(hook: HookContext) -> Advice:
    home = hook.config.home
    call = next((event.call for event in hook.call.events if event.call), None)
    if not call or hook.budget() <= 0 or not snapshot.SNAPSHOT.read(home) or not failures.has_failed(call):
        return Advice()
    error, known = snapshot.fix_for_output(home, hook.place, call.output)
    if not known or f"hint:{known.id}" in hook.told or any(remedy in call.subject for remedy in known.remedies):
        return Advice()
    hook.told.discard(known.id)  # that the brief mentioned it did not prevent the error
    text, _ = hook.tell("fix", error, _HEADING, [((known.id,), known.line)])
    if text:
        hook.state.tell([f"hint:{known.id}"], hook.call.subagent)
    return Advice(text, "Hardwon recalled a fix for this error." if text else "")
