"""Stops a call that meets a gate, or warns about it. After a call, follows which checks have passed."""

import contextlib
import time
from collections.abc import Sequence
from functools import partial

from hardwon.agents.base import Advice
from hardwon.core.model import ToolCall, digest
from hardwon.gates import checks, guard, lifts, verdicts
from hardwon.gates.gate import CompiledGate
from hardwon.gates.location import CallLocation
from hardwon.gates.rulebook import line_of
from hardwon.gates.snapshot import SNAPSHOT, Armed
from hardwon.gates.verdicts import Ruling
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.shell.own_commands import names_us
from hardwon.text.plain import marked, one_line

# In the session's state.
_PASSED = "gates.passed"  # checks, since the last edit
_STOPPED = "gates.stopped"  # first attempts
_ASKED = "gates.asked"  # by call: the gate that the user was asked about
_OWED = "gates.owed"  # gates whose warning waits for the host to take it
_CAN_ASK = "gates.can_ask"

_RETRY = "It only warns. If the user really wants this, the same call will go through the next time."


def advise(hook: HookContext) -> Advice:
    call, armed = hook.call, SNAPSHOT.read(hook.config.home)
    if call.moment == "before_tool":
        return _before(hook, call.pending, armed) if call.pending else Advice()
    done = call.pending or next((event.call for event in call.events if event.call), None)
    return _after(hook, done, armed) if done else Advice()


def _before(hook: HookContext, pending: ToolCall, armed: Armed) -> Advice:
    call, state = hook.call, hook.state
    own = line_of(pending) if pending.action == "shell" and names_us(pending.subject) else []
    if command := guard.forbidden(own, armed):
        _log(hook, None, "blocked", verdicts.shown(command.text))
        return Advice(deny=marked(verdicts.for_the_user(command.text)))
    if armed and call.repeats and call.asks and not state.marks.get(_CAN_ASK):
        state.mark(**{_CAN_ASK: True})
    hits = armed.hits(pending, _site(hook, pending), state.marks.get(_PASSED, ())) if armed else []
    return _answer(hook, pending, verdicts.ruled(hits, call.session.key)) if hits else Advice()


def _answer(hook: HookContext, pending: ToolCall, rulings: list[Ruling]) -> Advice:
    home, now = hook.config.home, time.time()
    same = digest(pending.subject) if hook.call.repeats else ""
    lifted = [one for one in rulings if lifts.is_granted(home, one.hit.gate.id, now, same)]
    standing = [one for one in rulings if one not in lifted]
    if (stop := _stop(hook, pending, standing)).deny:
        return stop  # leave that was given once is kept for a call that can run
    for ruling in lifted:
        if not lifts.use(home, ruling.hit.gate.id, now, same):
            standing.append(ruling)
            if (stop := _stop(hook, pending, [ruling])).deny:
                return stop
        else:
            _log(hook, ruling.hit.gate.id, "let through", ruling.subject)
    return stop if stop.ask or not standing else _warn(hook, standing)


def _stop(hook: HookContext, pending: ToolCall, rulings: Sequence[Ruling]) -> Advice:
    """A warning reaches the model only after the call, which is too late for a destructive one."""
    call, state = hook.call, hook.state
    for ruling in rulings:
        gate, attempt = ruling.hit.gate, digest(ruling.hit.gate.id, ruling.hit.subject)
        notice = f"Hardwon stopped a call ({one_line(gate.rule, 100)}). To allow it once: `hardwon gate lift {gate.id}`"
        if ruling.decision == "block":
            _log(hook, gate.id, "blocked", ruling.subject)
            return Advice(notice=notice, deny=marked(verdicts.explained(ruling, "Blocked, and not run")))
        if ruling.decision == "ask":
            _log(hook, gate.id, "asked", ruling.subject)
            reason = marked(verdicts.explained(ruling, "This needs the user's approval"))
            return Advice(ask=reason) if call.asks else Advice(deny=reason)
        if not ruling.hit.destructive or attempt in state.marks.get(_STOPPED, ()):
            continue
        if call.asks:
            state.mark(**{_ASKED: {digest(pending.tool, pending.subject): [gate.id, attempt]}})
            _log(hook, gate.id, "asked", ruling.subject)
            return Advice(ask=marked(verdicts.explained(ruling, "This needs the user's approval")))
        if not (pending.action == "shell" and call.repeats and state.marks.get(_CAN_ASK)):  # or the next hook asks
            _note_stopped(hook, attempt)
            _log(hook, gate.id, "stopped", ruling.subject)
            return Advice(notice=notice, deny=marked(f"{verdicts.explained(ruling, 'Stopped, and not run')}\n{_RETRY}"))
    return Advice()


def _warn(hook: HookContext, rulings: Sequence[Ruling]) -> Advice:
    for ruling in rulings:
        _log(hook, ruling.hit.gate.id, "warned", ruling.subject)
    gates = [ruling.hit.gate for ruling in rulings[:3]]
    if hook.call.takes_context:
        return _reminder(hook, gates)
    hook.state.mark(**{_OWED: [gate.id for gate in gates]})
    return Advice()


def _after(hook: HookContext, done: ToolCall, armed: Armed) -> Advice:
    state = hook.state
    if not armed:
        return Advice()
    _follow_checks(hook, done, armed)
    if (asked := state.marks.get(_ASKED, {}).get(digest(done.tool, done.subject))) and done.status != "rejected":
        state.mark(**{_ASKED: {}})
        _note_stopped(hook, asked[1])
        _log(hook, asked[0], "overridden", verdicts.shown(done.subject), occasion_key="approved")
    if hook.call.takes_context and (owed := state.marks.get(_OWED)):
        state.mark(**{_OWED: []})
        return _reminder(hook, [armed.gate(armed.ids[id]) for id in owed if id in armed.ids])
    return Advice()


def _follow_checks(hook: HookContext, done: ToolCall, armed: Armed) -> None:
    site, before = _site(hook, done), hook.state.marks.get(_PASSED, [])
    if done.action in ("shell", "edit") and (needs := armed.needs(site)):
        from hardwon.text.failures import hides_failure

        ok = done.status in ("ok", "unknown")
        if ok and done.action == "shell":
            ok = not hides_failure(done.subject, done.output, exit_code_known=done.status == "ok")
        if (now := sorted(checks.after(before, needs, done, line_of(done), site, ok))) != before:
            hook.state.mark(**{_PASSED: now})


def _reminder(hook: HookContext, gates: Sequence[CompiledGate]) -> Advice:
    if not gates:
        return Advice()
    text, ids = marked(verdicts.reminder(gates)), [gate.id for gate in gates]
    hook.state.tell(ids, hook.call.subagent)
    with contextlib.suppress(OSError):
        hook.log("gate", "", text, ids)
    return Advice(text, f"Hardwon warned the agent. To stop that: `hardwon gate off {ids[0]}`.")


def _site(hook: HookContext, call: ToolCall) -> CallLocation:
    folder = hook.call.cwd or hook.call.session.folder
    return CallLocation(hook.place, folder, partial(snapshots.project_at, hook.config.home)).of_call(call)


def _note_stopped(hook: HookContext, attempt: str) -> None:
    hook.state.mark(**{_STOPPED: [*hook.state.marks.get(_STOPPED, ())[-50:], attempt]})


def _log(hook: HookContext, gate: str | None, action: str, subject: str, occasion_key: str = "") -> None:
    """The gate holds whether or not this can be written."""
    session, now = hook.call.session, time.time()
    moment = occasion_key or f"{subject} {now // 5 if hook.call.repeats else now}"
    entry = {
        "id": "g" + digest(gate or "", action, session.key, moment),
        "gate": gate,
        "agent": session.agent,
        "session": session.id,
        "at": now,
        "action": action,
        "subject": subject,
    }
    with contextlib.suppress(OSError):
        hook.spool.put("gate", entry=entry, place=hook.place)
