"""What the buttons do. Each calls one action."""

from collections.abc import Callable
from functools import partial

from hardwon.claims.actions import accept, reject, why
from hardwon.core.actor import Actor
from hardwon.core.model import MEMORY_KINDS
from hardwon.forgetting.actions import forget
from hardwon.gates.actions import confirm_gate, end_lift, gate_off, gate_on, lift_gate
from hardwon.playbook.actions import archive, correct
from hardwon.playbook.feedback import give_feedback
from hardwon.runtime.page import Button, Form, Successor
from hardwon.runtime.runtime import Runtime


def _edit(runtime: Runtime, actor: Actor, id: str, form: Form) -> Successor:
    """Rewording what was inferred is a verdict on it, and keeps its evidence."""
    old, text = why(runtime, id), form.get("text", "").replace("\r\n", "\n")
    kind = form.get("kind") or old.kind
    if old.kind in MEMORY_KINDS and (old.author != "user" or kind != old.kind):
        new = accept(runtime, actor, id, text=text, kind=kind)
    else:
        new = correct(runtime, actor, id, text)
    return Successor(new.id)


def _thumb(verdict: str, runtime: Runtime, actor: Actor, id: str, form: Form) -> object:
    return give_feedback(runtime, actor, verdict, id, note=form.get("note"))


def _without_form(action: Callable[[Runtime, Actor, str], object]) -> Callable[[Runtime, Actor, str, Form], object]:
    return lambda runtime, actor, id, form: action(runtime, actor, id)


BUTTONS = {
    "memory/accept": Button(
        lambda runtime, actor, id, form: Successor(accept(runtime, actor, id).id), "Accepted: it is now your word."
    ),
    "memory/edit": Button(_edit, "Saved. Any earlier words are kept as history."),
    "memory/reject": Button(_without_form(reject), "Rejected: it will not be learned again."),
    "memory/up": Button(partial(_thumb, "up"), "Marked helpful."),
    "memory/down": Button(partial(_thumb, "down"), "Marked harmful."),
    "memory/archive": Button(_without_form(archive), "Archived: agents are no longer told it."),
    "memory/forget": Button(
        lambda runtime, actor, id, form: forget(runtime, actor, why(runtime, id).id),
        "Forgotten for good.",
        leads_to="/playbook",
    ),
    "gate/lift": Button(
        lambda runtime, actor, id, form: lift_gate(runtime, actor, id, duration=form.get("for") or None), "Lifted."
    ),
    "gate/restore": Button(_without_form(end_lift), "The lift has ended."),
    "gate/off": Button(_without_form(gate_off), "Turned off. The rule stays, as advice."),
    "gate/on": Button(_without_form(gate_on), "Turned on."),
    "gate/confirm": Button(_without_form(confirm_gate), "Confirmed: it now always blocks."),
}
