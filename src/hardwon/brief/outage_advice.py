"""The copy of the brief, when a shared store could not give a fresh one."""

from hardwon.agents.base import Advice
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import estimate_tokens


def advise(hook: HookContext) -> Advice:
    call, state, home = hook.call, hook.state, hook.config.home
    if not (hook.config.database_url and call.takes_context and state.brief_is_due) or call.subagent:
        return Advice()
    from hardwon.brief import copies

    kept = copies.read(home, snapshots.project_at(home, hook.place))
    if not kept.get("text"):
        return Advice()
    *lines, closing = kept["text"].split("\n")
    while estimate_tokens(text := "\n".join([*lines, closing])) > hook.host_tokens and lines:
        lines.pop()
    ids = [id for id in kept["ids"] if id in text]
    state.tell(ids, call.subagent)
    state.set_brief_due(False)
    hook.log("brief", "", text, ids)
    return Advice(text, "Hardwon cannot reach its database, so it gave the last brief that it had.")
