"""The gates' part in every hook. Before a call, it stops one that meets a gate, asks about it or warns."""

import time
from collections.abc import Sequence

from hardwon.agents.base import Advice
from hardwon.core.model import ToolCall, digest
from hardwon.gates import consent, guard, lifts, progress, session_advice, verdicts
from hardwon.gates.calls import line_of
from hardwon.gates.verdicts import Ruling
from hardwon.gates.watch import Watch
from hardwon.runtime.hook_context import HookContext
from hardwon.shell.own_commands import names_us
from hardwon.shell.tools import as_shell
from hardwon.text.plain import marked, one_line

# In the session's state.
_STOPPED = "gates.stopped"  # first attempts
_ASKED = "gates.asked"  # by call: the gate that the user was asked about, though it only warns
_OWED = "gates.owed"  # gates whose warning waits for the host to take it

_RETRY = "It only warns. If the user really wants this, the same call will go through the next time."


def advise(hook: HookContext) -> Advice:
    watch, call = Watch(hook), hook.call
    if call.moment == "before_tool":
        return _before(watch, call.pending) if call.pending else Advice()
    if call.moment == "after_tool":
        done = [event.call for event in call.events if event.call]  # gptme reports a step's calls together
        answers = [_after(watch, one) for one in ([call.pending] if call.pending else done) if any(watch.books)]
        return next((answer for answer in answers if answer.context), Advice())
    if call.moment == "turn_end":
        return progress.at_finish(watch)
    if call.moment == "prompt" and hook.asked and not (call.subagent or call.session.parent):
        consent.hear(watch.state, hook.asked)
        progress.begin_turn(watch.state)
    return session_advice.advise(watch)


def _before(watch: Watch, pending: ToolCall) -> Advice:
    command = as_shell(pending)
    own = line_of(command) if command.action == "shell" and names_us(command.subject) else []
    if forbidden := next(filter(None, (guard.forbidden(own, book) for book in watch.books)), None):
        watch.log(None, "blocked", verdicts.shown(forbidden.text))
        return Advice(deny=marked(verdicts.for_the_user(forbidden.text)))
    if not any(watch.books):
        return Advice()
    return _answer(watch, pending, rulings) if (rulings := watch.rulings(pending)) else Advice()


def _answer(watch: Watch, pending: ToolCall, rulings: list[Ruling]) -> Advice:
    home, now = watch.home, time.time()
    same = digest(pending.subject) if watch.call.repeats else ""
    agreed = [one for one in rulings if consent.is_given(watch.state, one)]
    lifted = [one for one in rulings if one not in agreed and lifts.is_granted(home, one.hit.gate.id, now, same)]
    standing = [one for one in rulings if one not in agreed + lifted]
    if (stop := _stop(watch, pending, standing)).deny:
        return stop  # leave that was given once is kept for a call that can run
    for ruling in agreed + lifted:
        if ruling in agreed or lifts.use(home, ruling.hit.gate.id, now, same):
            watch.log(ruling.hit.gate.id, "let through", ruling.subject)
            continue
        standing.append(ruling)
        if (stop := _stop(watch, pending, [ruling])).deny:
            return stop
    warnings = [one for one in standing if one.decision == "warn"]
    return stop if stop.ask or not warnings else _warn(watch, warnings)


def _stop(watch: Watch, pending: ToolCall, rulings: Sequence[Ruling]) -> Advice:
    """A warning reaches the model only after the call, which is too late for a destructive one."""
    call, state = watch.call, watch.state
    for ruling in rulings:
        gate, rule = ruling.hit.gate, one_line(ruling.hit.gate.rule, 100)
        notice = f"Hardwon stopped a call ({rule}). To allow it once: `hardwon gate lift {gate.id}`"
        if ruling.decision == "block":
            watch.log(gate.id, "blocked", ruling.subject)
            return Advice(notice=notice, deny=marked(verdicts.explained(ruling, "Blocked, and not run")))
        is_waived = not ruling.hit.destructive or ruling.attempt in state.marks.get(_STOPPED, ())
        if ruling.decision == "warn" and is_waived:
            continue
        watch.log(gate.id, "asked" if call.asks or ruling.decision == "ask" else "stopped", ruling.subject)
        if ruling.decision == "ask":
            consent.seek(state, rulings)
            question = marked(verdicts.question(ruling, is_put=call.asks))
            waits = f"Hardwon is holding a call ({rule}). Answer “yes” to let it through."
            return Advice(ask=question) if call.asks else Advice(notice=waits, deny=question)
        if call.asks:
            state.mark(**{_ASKED: {digest(pending.tool, pending.subject): [gate.id, ruling.attempt]}})
            return Advice(ask=marked(verdicts.explained(ruling, "This needs the user's approval")))
        _note_stopped(watch, ruling.attempt)
        return Advice(notice=notice, deny=marked(f"{verdicts.explained(ruling, 'Stopped, and not run')}\n{_RETRY}"))
    return Advice()


def _warn(watch: Watch, rulings: Sequence[Ruling]) -> Advice:
    for ruling in rulings:
        watch.log(ruling.hit.gate.id, "warned", ruling.subject)
    gates = [ruling.hit.gate for ruling in rulings[:3]]
    if watch.call.takes_context:
        return watch.reminder(gates)
    watch.state.mark(**{_OWED: [gate.id for gate in gates]})
    return Advice()


def _after(watch: Watch, done: ToolCall) -> Advice:
    state = watch.state
    consent.follow(watch, done)
    advice = progress.follow(watch, done)
    if (asked := state.marks.get(_ASKED, {}).get(digest(done.tool, done.subject))) and done.status != "rejected":
        state.mark(**{_ASKED: {}})
        _note_stopped(watch, asked[1])
        watch.log(asked[0], "overridden", verdicts.shown(done.subject), occasion_key="approved")
    if watch.call.takes_context and not advice.context and (owed := state.marks.get(_OWED)):
        state.mark(**{_OWED: []})
        return watch.reminder(list(filter(None, map(watch.gate, owed))))
    return advice


def _note_stopped(watch: Watch, attempt: str) -> None:
    watch.state.mark(**{_STOPPED: [*watch.state.marks.get(_STOPPED, ())[-50:], attempt]})
