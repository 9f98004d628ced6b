"""The checkpoint, as soon as the host takes text again after compacting its context."""

import os
from contextlib import suppress

from hardwon.agents.base import Advice
from hardwon.core.errors import StoreError
from hardwon.runtime.hook_context import HookContext


def advise(hook: HookContext) -> Advice:
    call, state = hook.call, hook.state
    if not state.marks.get("checkpoint_due") or not call.takes_context or call.subagent:
        return Advice()
    from hardwon.checkpoints import composing
    from hardwon.checkpoints.queries import CheckpointQueries

    store, now = hook.host.runtime().store, hook.started
    budget = min(composing.TOKENS, hook.host_tokens * 3 // 5)  # the rest is for the brief
    text, ids = composing.compose(store, call.session.key, float("inf"), budget)
    state.mark(checkpoint_due=False)
    if not text:
        return Advice()
    with suppress(StoreError):  # a busy store costs only the entry in the list
        id = "k" + os.urandom(8).hex()[:15]
        CheckpointQueries(store).add(
            {"id": id, "session": call.session.key, "at": now, "cause": "compaction", "note": ""}
        )
    hook.log("checkpoint", "", text, ids)
    return Advice(text, "Hardwon gave back a checkpoint of this session.")
