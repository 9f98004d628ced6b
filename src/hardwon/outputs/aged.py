"""Enters in the accounts the outputs that a host's plugin has swapped for their references."""

from hardwon.agents.base import Advice
from hardwon.outputs import accounts
from hardwon.runtime.hook_context import HookContext
from hardwon.text import digests


def advise(hook: HookContext) -> Advice:
    for reference, size in hook.call.aged:
        for id in digests.ids_in(reference):
            sizes = {"whole": size, "before": size, "after": len(reference.encode())}
            accounts.shortened(hook.config.home, hook.place, id, "aged", **sizes)
    return Advice()
