"""Asks each adviser what it has to say at this moment, and joins the answers. One that fails costs only its own."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from hardwon import diagnostics
from hardwon.agents.base import Advice, Moment
from hardwon.errors import StoreAway
from hardwon.hook.occasion import Occasion
from hardwon.text.plain import estimate_tokens

# Modules of `hook.advisers`, each with `advise(Occasion) -> Advice`, loaded only for their moments. The earlier ones
# have first call on the budget. Around tool calls, none may touch the store.
ADVISERS: dict[Moment, tuple[str, ...]] = {
    "session_start": ("ledger", "checkpoint", "brief", "last_brief", "notes", "new_gates", "team", "teammates"),
    "subagent_start": ("brief",),
    "prompt": ("ledger", "new_gates", "checkpoint", "brief", "last_brief", "lessons", "ambient", "loops", "team"),
    "before_tool": ("gates", "lessons", "files", "visits", "wrapping", "ledger"),
    "after_tool": ("ledger", "gates", "fixes", "loops", "lessons", "files", "visits", "outputs"),
    "aging": ("aged",),
    "turn_end": ("ledger", "new_gates"),
    "session_end": ("ledger",),
}


def advise(occasion: Occasion) -> Advice:
    call, answers = occasion.call, []
    run: Callable[[Callable[[], Any]], Advice] = operator.call
    if call.moment not in ("before_tool", "after_tool", "aging"):
        if occasion.config.database_url:
            from hardwon.hook.patience import Patient

            occasion.runtime = patient = Patient(occasion.runtime)
            run = patient.within_time
        _follow_context(occasion)
        with _reported(occasion, "catching up"):
            run(partial(occasion.runtime.catch_up, call))
    for name in ADVISERS[call.moment]:
        answer = Advice()
        with _reported(occasion, name):
            answer = run(partial(import_module(f"hardwon.hook.advisers.{name}").advise, occasion))
        if answer.deny or answer.ask:
            return answer
        occasion.host_tokens -= estimate_tokens(answer.context) + bool(answer.context)
        answers.append(answer)
    return _joined(answers)


@contextmanager
def _reported(occasion: Occasion, step: str) -> Iterator[None]:
    try:
        yield
    except StoreAway:
        pass
    except Exception as error:
        diagnostics.report(occasion.config.home, f"{occasion.call.session.agent} {occasion.call.name} ({step})", error)


def _follow_context(occasion: Occasion) -> None:
    """Note that a brief is due before anything can fail, so that the need outlasts a store that is busy just now."""
    call, state = occasion.call, occasion.state
    compacted = call.compacted or call.compaction not in ("", state.compaction)
    fresh = call.fresh_context or compacted
    # Where our text lives in a system prompt, a compacted session that is resumed has lost its checkpoint too.
    if (
        not call.subagent
        and call.moment != "subagent_start"
        and (compacted or (fresh and "checkpoint_due" in state.marks))
    ):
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
    )
