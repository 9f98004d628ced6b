"""A digest in place of a noisy output, once the original is safe in the spool."""

from hardwon.agents.base import Advice
from hardwon.core.model import ToolCall
from hardwon.core.redact import PRIVATE_MASK
from hardwon.outputs import accounts
from hardwon.runtime.hook_context import HookContext
from hardwon.text import digests
from hardwon.text.plain import marked

_LEAST = 2000  # characters, below which nothing more is even imported
_CUT_HINT = (
    "The host cut this output, and what it left out is lost. "
    "`hardwon run -- COMMAND` keeps all of a command's output and prints its failures and totals."
)


def advise(hook: HookContext) -> Advice:
    hook_call, event = hook.call, next(iter(hook.call.events), None)
    if not event or not event.call or len(event.call.output) < _LEAST or hook.config.compaction == "off":
        return Advice()
    call = event.call
    if not (hook.hooks.REPLACES_OUTPUT and hook_call.replaceable and hook.spooled):
        return _hint(hook, call)
    if call.output.endswith(PRIVATE_MASK):  # an unclosed tag: the rest was not stored, so the agent must keep it
        return Advice()
    if call.action != "shell" or not hook.unmasked:
        return Advice()
    from hardwon.outputs import noise

    if not noise.kinds(hook.unmasked.subject):
        return Advice()
    from hardwon.capture import rows
    from hardwon.outputs import unasked

    id = rows.live_id(event)
    short, reference = unasked.shortened(id, hook.unmasked, call.output, hook_call.shown)
    if short:
        size = len(call.output.encode())
        sizes = {"whole": size, "before": hook_call.shown or size, "after": len(short.encode())}
        accounts.shortened(hook.config.home, hook.place, id, "replaced", **sizes)
    return Advice(output=short, reference=reference if hook_call.ages else "")


def _hint(hook: HookContext, call: ToolCall) -> Advice:
    """Once in a session, where a failing run has just lost part of its output."""
    if call.action != "shell" or call.status != "failed" or hook.state.marks.get("cut_hint"):
        return Advice()
    if not hook.call.takes_context or not digests.was_cut(call):
        return Advice()
    hook.state.mark(cut_hint=True)
    hook.log("compaction", "", marked(_CUT_HINT), ())
    return Advice(marked(_CUT_HINT))
