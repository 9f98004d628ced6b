"""The brief, whenever the model's context is new: from the store, or else the copy that is ready."""

from hardwon.agents.base import Advice
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext

_BRIEFED = "its brief"  # among what a subagent was told


def advise(hook: HookContext) -> Advice:
    if not _is_due(hook):
        return Advice()
    runtime, call = hook.host.runtime(), hook.call
    from hardwon.brief.composing import compose
    from hardwon.runtime.sections import Audience

    project, for_subagent = runtime.project_at(hook.place), call.moment == "subagent_start"
    audience = Audience(
        hook.place, project.id if project else "", call.session.key, for_subagent, hook.told, call.session.agent
    )
    brief = compose(runtime.store, audience, _budget(hook), hook.started, hook.withhold)
    return _given(hook, brief.text, brief.ids, f"Hardwon gave a brief of {brief.tokens} tokens.")


def advise_without_store(hook: HookContext) -> Advice:
    home, call = hook.config.home, hook.call
    for_subagent = call.moment == "subagent_start"
    if not _is_due(hook) or (for_subagent and _BRIEFED in hook.told):
        return Advice()
    from hardwon.brief import fitting, ready
    from hardwon.runtime.sections import BriefEntry, Room

    copy = ready.read(home, snapshots.project_at(home, hook.place)) or ready.read(home, "")
    if "running" not in copy:  # or it is the last release's
        return Advice()
    version = "meanwhile" if ready.is_any_running(home, copy, hook.started) else "afterwards"
    offered = {
        Room(heading, share): [BriefEntry(tuple(ids), line) for ids, line in entries]
        for heading, share, entries in copy["subagent" if for_subagent else version]
    }
    brief = fitting.fitted(offered, _budget(hook), {*hook.told, call.session.key}, hook.withhold)
    notice = "Hardwon's store gave no answer in time, so the agent got the brief that was ready."
    return _given(hook, brief.text, brief.ids, notice) if brief.text else Advice()


def _is_due(hook: HookContext) -> bool:
    call = hook.call
    return call.takes_context and (call.moment == "subagent_start" or (hook.state.brief_is_due and not call.subagent))


def _budget(hook: HookContext) -> int:
    return min(hook.config.brief_tokens, hook.host_tokens)


def _given(hook: HookContext, text: str, ids: tuple[str, ...], notice: str) -> Advice:
    state, for_subagent = hook.state, hook.call.moment == "subagent_start"
    state.tell([*ids, *[_BRIEFED] * for_subagent], hook.call.subagent)
    state.set_brief_due(state.brief_is_due and for_subagent)
    hook.log("brief", "", text, ids)
    return Advice(text, notice if text and not for_subagent else "")
