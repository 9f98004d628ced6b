"""What the buttons do. Each calls an action, and says what has come of it."""

from collections.abc import Sequence
from functools import partial

from hardwon.claims import actions as claims
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.figures import counted, minute
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS
from hardwon.forgetting.actions import forget
from hardwon.gates import actions as gates
from hardwon.gates.arming import gate_of_memory
from hardwon.gates.gate import ARMED
from hardwon.gates.render import effect
from hardwon.memories.lookup import find_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Gate, Memory
from hardwon.playbook.actions import archive, correct, remember
from hardwon.playbook.feedback import give_feedback
from hardwon.playbook.muting import mute
from hardwon.reports import stamps
from hardwon.reports.pages import history, projects
from hardwon.reports.pages.gates import gate_standing
from hardwon.reports.pages.memories import exact_parts
from hardwon.runtime.action import USER_ONLY, writes
from hardwon.runtime.page import ALL, Button, Form, Outcome, Press, Stale
from hardwon.runtime.runtime import Runtime
from hardwon.text.plain import one_line

CHOSEN = "chosen"  # as an id: all that the form has seen


def _add(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    owner = None if form.get("in", ALL) == ALL else projects.known(runtime, form["in"])
    text, kind = _typed(form), form.get("kind") or "rule"
    if parts := exact_parts(form):
        command = form.get("command", "").strip()
        id = gates.add_gate(runtime, actor, command, rule=text.strip(), project=owner, is_global=not owner, **parts).id
    else:
        id = remember(runtime, actor, text, kind=kind, project=owner, is_global=not owner).id
    gate = gate_of_memory(runtime.store, id)
    advice = "It stops no call, and is told as advice." * (kind == "rule")
    return Outcome(f"Saved. {_state(gate) or advice}", f"/memory/{id}")


def _edit(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    """Rewording what was inferred is a verdict on it, and keeps its evidence."""
    old, text = _as_seen(runtime, id, form)[0], _typed(form)
    kind = form.get("kind") or old.kind
    if old.kind in MEMORY_KINDS and (old.author != "user" or kind != old.kind):
        new = claims.accept(runtime, actor, id, text=text, kind=kind)
    else:
        new = correct(runtime, actor, id, text)
    notice = ["Saved.", new.gate.change if new.gate else None, _state(gate_of_memory(runtime.store, new.id))]
    was_replaced = find_memory(runtime, old.id)["superseded_by"] == new.id
    undo = Press(f"/memory/{old.id}/restore", _seen([new])) if was_replaced else None
    return Outcome(" ".join(filter(None, notice)), f"/memory/{new.id}", undo)


def _accept(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    chosen = [one for one in _as_seen(runtime, id, form) if one.author != "user" or one.is_teammates]
    if not chosen:
        raise InvalidInput("That is your word already, so there is nothing to accept.")
    done = claims.rule_on(runtime, actor, accept=[(one.id, None) for one in chosen])
    gate_states = (_state(gate_of_memory(runtime.store, one.id)) for one in done if one.status == "active")
    return _outcome("Accepted", done, *gate_states)


def _retire(verb: str, runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    ids = [one.id for one in _as_seen(runtime, id, form)]
    armed = [gate for id in ids if (gate := gate_of_memory(runtime.store, id)) and gate.state in ARMED]
    done = claims.rule_on(runtime, actor, reject=ids) if verb == "Rejected" else [archive(runtime, actor, id)]
    ended = (f"The gate on {gate.understood} has ended." for gate in armed)
    outcome = _outcome(verb, done, "Agents are no longer told it." * (len(done) == 1), *ended)
    return outcome._replace(undo=Press(f"/memory/{CHOSEN}/restore", _seen(done)))


@writes(USER_ONLY)
def _restore(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    chosen = _as_seen(runtime, id, form)
    with runtime.store.transaction():
        done = [claims.restore(runtime, actor, one.id) for one in chosen]
    waiting = ["It waits for review, as before."] * (len(done) == 1 and done[0].status == "candidate")
    return _outcome("Restored", done, *waiting, *(_state(one.gate) for one in done))


def _thumb(verdict: str, runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    mark = give_feedback(runtime, actor, verdict, _as_seen(runtime, id, form)[0].id, note=form.get("note"))
    fate = f"It is now {mark.judged.status}." if mark.judged and mark.judged.status not in CURRENT_STATUSES else ""
    notice = f"Marked {'helpful' if verdict == 'up' else 'harmful'}. {fate or _state(mark.gate)}"
    return Outcome(notice, f"/memory/{mark.memory}")


def _forget(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    remains = forget(runtime, actor, _as_seen(runtime, id, form)[0].id).remains
    return Outcome(" ".join(["Forgotten here.", *remains]) if remains else "Forgotten for good.", "/playbook")


def _mute(undo: bool, runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    id = mute(runtime, actor, id, undo=undo).id
    if undo:
        return Outcome("Agents may be told it again.", "")
    return Outcome("Agents are no longer told it unasked. A search still finds it.", "", Press(f"/told/{id}/unmute"))


def _switch(verb: str, runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    before = _gate_as_seen(runtime, id, form)
    gate = {"off": gates.gate_off, "on": gates.gate_on, "confirm": gates.confirm_gate}[verb](runtime, actor, id)
    if verb == "off":
        undo = Press(f"/gate/{gate.id}/on", _seen([gate])) if before.state != "off" else None
        return Outcome("Turned off. The rule stays, as advice.", f"/gate/{gate.id}", undo)
    lead = ("Turned on." if verb == "on" else "Confirmed.") if gate.state in ARMED else "It is not armed."
    return Outcome(f"{lead} {_state(gate)}", f"/gate/{gate.id}")


def _lift(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    lift = gates.lift_gate(runtime, actor, _gate_as_seen(runtime, id, form).id, duration=form.get("for") or None)
    return Outcome(f"Lifted. It holds again at {minute(lift.until)} at the latest.", f"/gate/{lift.id}")


def _end_lift(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    gate = gates.end_lift(runtime, actor, id)
    return Outcome(f"The lift has ended. {_state(gate)}", f"/gate/{gate.id}")


def _as_seen(runtime: Runtime, id: str, form: Form) -> list[Memory]:
    """The memories that a button is for. Nothing is done if any that its page showed has changed since."""
    seen = {name.removeprefix(stamps.FIELD): value for name, value in form.items() if name.startswith(stamps.FIELD)}
    for one in (_memory(runtime, shown) for shown in seen):
        if stamps.stamp(one) != seen.get(one.id):
            now, passed = one, {one.id}
            while now.superseded_by and now.superseded_by not in passed:
                passed.add((now := _memory(runtime, now.superseded_by)).id)
            state = f"It now says: “{one_line(now.text, 600)}”" + f" ({now.kind}, {now.status})"
            raise Stale(f"It was changed in another tab, or by a command or an agent. {state}", f"/memory/{now.id}")
    if id == CHOSEN and not seen:
        raise InvalidInput("Choose at least one row.")
    return [_memory(runtime, one) for one in (seen if id == CHOSEN else [id])]


def _gate_as_seen(runtime: Runtime, id: str, form: Form) -> Gate:
    now = stamps.stamp(gate := gate_standing(runtime, id).gate)
    if form.get(stamps.FIELD + gate.id, now) != now:
        raise Stale(f"This gate has changed since the page was made. {gate.reason}", f"/gate/{gate.id}")
    return gate


def _memory(runtime: Runtime, id: str) -> Memory:
    return MemoryQueries(runtime.store).described([find_memory(runtime, id)])[0]


def _seen(shown: Sequence[Memory | Gate]) -> Form:
    return {stamps.FIELD + one.id: stamps.stamp(one) for one in shown}


def _typed(form: Form) -> str:
    return form.get("text", "").replace("\r\n", "\n")


def _state(gate: Gate | None) -> str:
    if not (gate and gate.understood):
        return ""
    return effect(gate) + f" {gate.reason}" * (gate.state not in ("block", "ask"))


def _outcome(verb: str, done: Sequence[Memory], *more: str) -> Outcome:
    lead = f"{verb} {counted(len(done), 'memory', 'memories')}." if len(done) > 1 else f"{verb}."
    return Outcome(" ".join(filter(None, [lead, *more])), f"/memory/{done[0].id}" if len(done) == 1 else "")


BUTTONS: dict[str, Button] = {
    "memory/add": _add,
    "memory/edit": _edit,
    "memory/accept": _accept,
    "memory/reject": partial(_retire, "Rejected"),
    "memory/archive": partial(_retire, "Archived"),
    "memory/restore": _restore,
    "memory/up": partial(_thumb, "up"),
    "memory/down": partial(_thumb, "down"),
    "memory/forget": _forget,
    "told/mute": partial(_mute, False),
    "told/unmute": partial(_mute, True),
    "gate/lift": _lift,
    "gate/restore": _end_lift,
    **{f"gate/{verb}": partial(_switch, verb) for verb in ("off", "on", "confirm")},
    "history/agree": history.agree,
    "history/decline": history.decline,
    "project/rename": projects.rename,
    "project/merge": projects.merge,
    "project/split": projects.split,
    "project/exclude": projects.exclude,
    "project/include": projects.include,
    "project/share": projects.share,
    "project/withdraw": projects.withdraw,
}
