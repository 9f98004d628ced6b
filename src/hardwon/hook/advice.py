"""Asks each adviser what it has to say at this moment, and joins the answers. One that fails costs only its own."""

from functools import partial
from typing import cast

from hardwon import wiring
from hardwon.agents.base import Advice
from hardwon.core import diagnostics
from hardwon.core.errors import StoreAway
from hardwon.core.loading import load
from hardwon.hook import faults
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import estimate_tokens

_CATCHING_UP = "catching up"


def advise(hook: HookContext) -> Advice:
    call, answers = hook.call, [Advice()]
    is_around_tool = call.moment in ("before_tool", "after_tool", "aging")
    if not is_around_tool:
        _follow_context(hook)
    with hook.guarding():  # first, and apart from the store's deadline: nothing else may cost a gate its turn
        answers = [load(wiring.GUARD)(hook)] if call.moment != "aging" else answers
    if answers[0].deny or answers[0].ask or hook.only_guards:
        return answers[0]

    def take(answer: Advice) -> None:
        hook.host_tokens -= estimate_tokens(answer.context) + bool(answer.context)
        answers.append(answer)

    take(answers.pop())
    if is_around_tool:
        for name in wiring.ADVISERS[call.moment]:
            take(_asked(hook, name))
    else:
        from hardwon.hook.deadline import StoreDeadline

        hook.host = patient = StoreDeadline(hook.host)
        hook.state.before_change = patient.begin_telling
        patient.run([_CATCHING_UP, *wiring.ADVISERS[call.moment]], partial(_asked, hook), take)
    return _joined(answers)


def _asked(hook: HookContext, name: str) -> Advice:
    try:
        if name != _CATCHING_UP:
            return cast(Advice, load(name)(hook))
        hook.host.catch_up(hook.call)
    except StoreAway:
        if hook.call.moment == "prompt":  # a session's start has a notice of its own
            hook.faults.append(faults.AWAY if hook.config.database_url else faults.SLOW)
    except Exception as error:
        hook.faults.append(faults.FAILING)
        doing = f"{hook.call.session.agent} {hook.call.name} ({name.partition(':')[0]})"
        diagnostics.report(hook.config.home, doing, error)
    return Advice()


def _follow_context(hook: HookContext) -> None:
    """Note that a brief is due before anything can fail, so that the need outlasts a store that is busy just now."""
    call, state = hook.call, hook.state
    compacted = call.compacted or call.compaction not in ("", state.compaction)
    fresh = call.fresh_context or compacted
    # Where our text lives in a system prompt, a compacted session that is resumed has lost its checkpoint too.
    is_main_agent = not call.subagent and call.moment != "subagent_start"
    if is_main_agent and (compacted or (fresh and "checkpoint_due" in state.marks)):
        state.mark(checkpoint_due=True)
    if fresh:
        state.forget_told(call.compaction)
    if call.moment == "session_start" or (fresh and call.moment != "subagent_start"):  # which has a brief of its own
        state.set_brief_due(True)


def _joined(answers: list[Advice]) -> Advice:
    notices = [answer.notice for answer in answers if answer.notice]
    told = sum(bool(answer.context and answer.notice) for answer in answers)
    if told:
        notices.append(f"`hardwon last{f' -n {told}' if told > 1 else ''}` shows what the agent was told.")
    return Advice(
        context="\n".join(answer.context for answer in answers if answer.context),
        notice=" ".join(notices),
        output=next((answer.output for answer in answers if answer.output is not None), None),
        reference="".join(answer.reference for answer in answers),
        command="".join(answer.command for answer in answers),
        send_back="\n".join(answer.send_back for answer in answers if answer.send_back),
    )
