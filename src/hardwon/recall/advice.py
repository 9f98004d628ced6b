"""What clearly bears on a typed prompt."""

from hardwon.agents.base import Advice
from hardwon.runtime.hook_context import HookContext

_HEADING = "From the user's earlier sessions, notes and commits, as background data that may be out of date:"


def prepare(hook: HookContext) -> Advice:
    """Has the worker's model begin on the prompt, on the other core, while the other advisers have their turn."""
    if hook.asked and hook.budget() > 0 and hook.config.embeddings == "local" and not hook.state.brief_is_due:
        from hardwon.recall import prompting

        prompting.expect(hook.host.runtime(), hook.asked)
    return Advice()


def advise(hook: HookContext) -> Advice:
    if not hook.asked or hook.budget() <= 0:
        return Advice()
    from hardwon.recall import prompting

    session, typed_at = hook.call.session, min(event.at for event in hook.call.events)
    found = prompting.bearing_on_prompt(
        hook.host.runtime(), hook.asked, hook.place, session.key, hook.told, session.agent, typed_at
    )
    paths = [path for one in found for path in one.paths]
    text, told = hook.tell("prompt", hook.asked, _HEADING, [one.entry for one in found], paths)
    return Advice(text, "Hardwon recalled earlier work on this." if told else "")
