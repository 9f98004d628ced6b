"""What the buttons do. Each calls one action."""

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
        return Successor(accept(runtime, actor, id, text=text, kind=kind).id)
    return Successor(correct(runtime, actor, id, text).id)


BUTTONS = {
    "memory/accept": Button(
        lambda runtime, actor, id, form: Successor(accept(runtime, actor, id).id), "Accepted: it is now your word."
    ),
    "memory/edit": Button(_edit, "Saved. Any earlier words are kept as history."),
    "memory/reject": Button(
        lambda runtime, actor, id, form: reject(runtime, actor, id), "Rejected: it will not be learned again."
    ),
    "memory/up": Button(
        lambda runtime, actor, id, form: give_feedback(runtime, actor, "up", id, note=form.get("note")),
        "Marked helpful.",
    ),
    "memory/down": Button(
        lambda runtime, actor, id, form: give_feedback(runtime, actor, "down", id, note=form.get("note")),
        "Marked harmful.",
    ),
    "memory/archive": Button(
        lambda runtime, actor, id, form: archive(runtime, actor, id), "Archived: agents are no longer told it."
    ),
    "memory/forget": Button(
        lambda runtime, actor, id, form: forget(runtime, actor, why(runtime, id).id),
        "Forgotten for good.",
        leads_to="/playbook",
    ),
    "gate/lift": Button(
        lambda runtime, actor, id, form: lift_gate(runtime, actor, id, duration=form.get("for") or None), "Lifted."
    ),
    "gate/restore": Button(lambda runtime, actor, id, form: end_lift(runtime, actor, id), "The lift has ended."),
    "gate/off": Button(
        lambda runtime, actor, id, form: gate_off(runtime, actor, id), "Turned off. The rule stays, as advice."
    ),
    "gate/on": Button(lambda runtime, actor, id, form: gate_on(runtime, actor, id), "Turned on."),
    "gate/confirm": Button(
        lambda runtime, actor, id, form: confirm_gate(runtime, actor, id), "Confirmed: it now always blocks."
    ),
}
