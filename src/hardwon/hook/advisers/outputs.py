"""A digest in place of a noisy output, once the original is safe in the spool."""

from hardwon.agents.base import Advice
from hardwon.capture import accounts, rows
from hardwon.hook.occasion import Occasion
from hardwon.model import ToolCall
from hardwon.redact import PRIVATE_MASK
from hardwon.text import digests
from hardwon.text.plain import marked

_LEAST = 2000  # characters, below which nothing more is even imported
_CUT_HINT = (
    "The host cut this output, and what it left out is lost. "
    "`hardwon run -- COMMAND` keeps all of a command's output and prints its failures and totals."
)


def advise(occasion: Occasion) -> Advice:
    hook, event = occasion.call, next(iter(occasion.call.events), None)
    if not event or not event.call or len(event.call.output) < _LEAST or occasion.config.compaction == "off":
        return Advice()
    call = event.call
    if not (occasion.hooks.REPLACES_OUTPUT and hook.replaceable and occasion.spooled):
        return _hint(occasion, call)
    if call.output.endswith(PRIVATE_MASK):  # an unclosed tag: the rest was not stored, so the agent must keep it
        return Advice()
    if call.action != "shell" or not occasion.unmasked:
        return Advice()
    from hardwon.compaction import noise

    if not noise.kinds(occasion.unmasked.subject):
        return Advice()
    from hardwon.compaction import unasked

    id = rows.live_id(event)
    short, reference = unasked.shortened(id, occasion.unmasked, call.output, hook.shown)
    if short:
        size = len(call.output.encode())
        sizes = {"whole": size, "before": hook.shown or size, "after": len(short.encode())}
        accounts.shortened(occasion.config.home, occasion.place, id, "replaced", **sizes)
    return Advice(output=short, reference=reference if hook.ages else "")


def _hint(occasion: Occasion, call: ToolCall) -> Advice:
    """Once in a session, where a failing run has just lost part of its output."""
    if call.action != "shell" or call.status != "failed" or occasion.state.marks.get("cut_hint"):
        return Advice()
    if not occasion.call.takes_context or not digests.was_cut(call):
        return Advice()
    occasion.state.mark(cut_hint=True)
    occasion.log("compaction", "", marked(_CUT_HINT), ())
    return Advice(marked(_CUT_HINT))
