"""Follows a session's edits and checks, and sends back an agent that stops before a check which a gate demands."""

import time

from hardwon.agents.base import Advice
from hardwon.capture.session_state import SessionState
from hardwon.core.model import ToolCall
from hardwon.gates import checks, consent, lifts, verdicts
from hardwon.gates.calls import line_of
from hardwon.gates.gate import CompiledGate, session_random
from hardwon.gates.watch import PASSED, Watch
from hardwon.shell.tools import as_shell
from hardwon.text.plain import marked, one_line

# In the session's state.
_DUE = "gates.due"  # the gates on finishing that this turn has brought into play, and whether each is still unmet
_SENT_BACK = "gates.sent_back"


def follow(watch: Watch, done: ToolCall) -> Advice:
    state, done = watch.state, as_shell(done)
    site, before = watch.site(done), state.marks.get(PASSED, [])
    if done.action in ("read", "search") or not (needs := {need for book in watch.books for need in book.needs(site)}):
        return Advice()
    from hardwon.text.failures import hides_failure

    ok, line = done.status in ("ok", "unknown"), line_of(done)
    if ok and done.action == "shell":
        ok = not hides_failure(done.subject, done.output, exit_code_known=done.status == "ok")
    if (passed := sorted(checks.after(before, needs, done, line, site, ok))) != before:
        state.mark(**{PASSED: passed})
    due = state.marks.get(_DUE, {})
    changed = {id for book in watch.books for id in book.called_for(line, site) if checks.took_effect(done, ok)}
    # An edit elsewhere undoes a pass for a commit, but not for a gate on other files.
    judged = [
        gate
        for gate in filter(None, map(watch.gate, sorted({*due, *changed})))
        if gate.id in changed or any(checks.is_run(need, one, site) for need in gate.form.needs for one in line)
    ]
    if (now := due | {gate.id: any(str(need) not in passed for need in gate.form.needs) for gate in judged}) != due:
        state.mark(**{_DUE: now})
    untold = [gate for gate in judged if now[gate.id] and gate.id not in watch.hook.told and not _stops(watch, gate)]
    return watch.reminder(untold) if watch.call.takes_context else Advice()


def begin_turn(state: SessionState) -> None:
    """A turn that the user cut short has no end of its own."""
    if state.marks.get(_SENT_BACK):
        state.mark(**{_SENT_BACK: False, _DUE: {}})


def at_finish(watch: Watch) -> Advice:
    """Never twice in a row: the second time, the user is told and the matter rests until the next edit."""
    call, state = watch.call, watch.state
    is_finishing = call.finishes and not (call.subagent or call.session.parent or consent.is_sought(state))
    if not is_finishing or not (due := state.marks.get(_DUE)):
        return Advice()
    unmet = [gate for gate in map(watch.gate, due) if gate and due[gate.id] and _stops(watch, gate)]
    unmet = [gate for gate in unmet if not lifts.use(watch.home, gate.id, time.time())]
    sends_back = bool(unmet) and not (call.is_sent_back or state.marks.get(_SENT_BACK))
    state.mark(**{_SENT_BACK: sends_back, _DUE: {gate.id: True for gate in unmet if sends_back}})
    for gate in unmet:
        watch.log(gate.id, "stopped" if sends_back else "warned", "finishing")
    if sends_back:
        return Advice(send_back=marked(verdicts.unfinished(unmet)))
    notices = (f"The agent finished without {gate.form.needed} ({one_line(gate.rule, 100)})." for gate in unmet[:3])
    return Advice(notice=" ".join(notices))


def _stops(watch: Watch, gate: CompiledGate) -> bool:
    return gate.decide(session_random(gate, watch.session.key)) != "warn"
