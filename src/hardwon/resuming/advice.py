"""Gives an agent that `resume-in` has started its handoff. One that gets none reads the file."""

from hardwon.agents.base import Advice
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import OPEN_MARK, estimate_tokens, marked


def advise(hook: HookContext) -> Advice:
    request, mark, record = hook.call.handoff.partition(OPEN_MARK)
    text = f"{marked(request.strip())}\n{mark}{record}"
    return Advice(text) if request and estimate_tokens(text) <= hook.host_tokens else Advice()
