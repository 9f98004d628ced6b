"""The brief, whenever the model's context is new."""

from hardwon.agents.base import Advice
from hardwon.brief import copies
from hardwon.brief.composing import compose
from hardwon.runtime.hook_context import HookContext
from hardwon.runtime.sections import Audience


def advise(hook: HookContext) -> Advice:
    call, state = hook.call, hook.state
    for_subagent = call.moment == "subagent_start"
    if not call.takes_context or not (for_subagent or (state.brief_is_due and not call.subagent)):
        return Advice()
    runtime = hook.host.runtime()
    project = runtime.project_at(hook.place)
    audience = Audience(
        hook.place, project.id if project else "", call.session.key, for_subagent, hook.told, call.session.agent
    )
    budget = min(hook.config.brief_tokens, hook.host_tokens)
    brief = compose(runtime.store, audience, budget, hook.started, hook.withhold)
    if runtime.store.shared and not for_subagent:
        copies.keep(hook.config.home, audience.project, hook.place, brief, hook.started)
    state.tell(brief.ids, call.subagent)
    state.set_brief_due(state.brief_is_due and for_subagent)
    hook.log("brief", "", brief.text, brief.ids)
    return Advice(
        brief.text, f"Hardwon gave a brief of {brief.tokens} tokens." if brief.text and not for_subagent else ""
    )
