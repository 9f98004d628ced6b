"""Asks each adviser what it has to say at this moment, and joins the answers. One that fails costs only its own."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from hardwon import wiring
from hardwon.agents.base import Advice
from hardwon.core import diagnostics
from hardwon.core.errors import StoreAway
from hardwon.core.loading import load
from hardwon.hook import faults
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import estimate_tokens


def advise(hook: HookContext) -> Advice:
    call, answers = hook.call, [Advice()]
    is_around_tool = call.moment in ("before_tool", "after_tool", "aging")
    if not is_around_tool:
        _follow_context(hook)
    with hook.guarding():  # first, and apart from the store's deadline: nothing else may cost a gate its turn
        answers = [load(wiring.GUARD)(hook)] if call.moment != "aging" else answers
    if answers[0].deny or answers[0].ask or hook.only_guards:
        return answers[0]
    hook.host_tokens -= estimate_tokens(answers[0].context) + bool(answers[0].context)
    run: Callable[[Callable[[], Any]], Advice] = operator.call
    if not is_around_tool:
        if hook.config.database_url:
            from hardwon.hook.deadline import StoreDeadline

            hook.host = patient = StoreDeadline(hook.host)
            run = patient.within_time
        with _reported(hook, "catching up"):
            run(partial(hook.host.catch_up, call))
    for name in wiring.ADVISERS[call.moment]:
        answer = Advice()
        with _reported(hook, name.partition(":")[0]):
            answer = run(partial(load(name), hook))
        hook.host_tokens -= estimate_tokens(answer.context) + bool(answer.context)
        answers.append(answer)
    return _joined(answers)


@contextmanager
def _reported(hook: HookContext, step: str) -> Iterator[None]:
    try:
        yield
    except StoreAway:
        hook.faults += [faults.AWAY] * (hook.call.moment == "prompt")  # a session's start has a notice of its own
    except Exception as error:
        hook.faults.append(faults.FAILING)
        diagnostics.report(hook.config.home, f"{hook.call.session.agent} {hook.call.name} ({step})", error)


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
