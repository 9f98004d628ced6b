"""What the buttons do. Each is one call of the API, in the user's name."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from hardwon.claims.actions import accept, reject, why
from hardwon.core.actor import USER
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import MEMORY_KINDS
from hardwon.forgetting.actions import forget
from hardwon.gates.actions import confirm_gate, end_lift, gate_off, gate_on, lift_gate
from hardwon.memories.records import Memory
from hardwon.playbook.actions import archive, correct
from hardwon.playbook.feedback import give_feedback
from hardwon.runtime.page import Visit
from hardwon.runtime.runtime import Runtime

Form = Mapping[str, str]


class Action(NamedTuple):
    run: Callable[[Runtime, str, Form], object]
    notice: str


def _edit(memory: Runtime, id: str, form: Form) -> Memory:
    """Rewording what was inferred is a verdict on it, and keeps its evidence."""
    old, text = why(memory, id), form.get("text", "").replace("\r\n", "\n")
    kind = form.get("kind") or old.kind
    if old.kind in MEMORY_KINDS and (old.author != "user" or kind != old.kind):
        return accept(memory, USER, id, text=text, kind=kind)
    return correct(memory, USER, id, text)


ACTIONS = {
    "memory/accept": Action(lambda memory, id, form: accept(memory, USER, id), "Accepted: it is now your word."),
    "memory/edit": Action(_edit, "Saved. Any earlier words are kept as history."),
    "memory/reject": Action(
        lambda memory, id, form: reject(memory, USER, id), "Rejected: it will not be learned again."
    ),
    "memory/up": Action(
        lambda memory, id, form: give_feedback(memory, USER, "up", id, note=form.get("note")), "Marked helpful."
    ),
    "memory/down": Action(
        lambda memory, id, form: give_feedback(memory, USER, "down", id, note=form.get("note")), "Marked harmful."
    ),
    "memory/archive": Action(
        lambda memory, id, form: archive(memory, USER, id), "Archived: agents are no longer told it."
    ),
    "memory/forget": Action(lambda memory, id, form: forget(memory, USER, why(memory, id).id), "Forgotten for good."),
    "gate/lift": Action(
        lambda memory, id, form: lift_gate(memory, USER, id, duration=form.get("for") or None), "Lifted."
    ),
    "gate/restore": Action(lambda memory, id, form: end_lift(memory, USER, id), "The lift has ended."),
    "gate/off": Action(lambda memory, id, form: gate_off(memory, USER, id), "Turned off. The rule stays, as advice."),
    "gate/on": Action(lambda memory, id, form: gate_on(memory, USER, id), "Turned on."),
    "gate/confirm": Action(lambda memory, id, form: confirm_gate(memory, USER, id), "Confirmed: it now always blocks."),
}


def do(memory: Runtime, visit: Visit, form: Form, subject: str, id: str, verb: str) -> str:
    """Returns where to go next: the form's `back`, or else the page of what was changed."""
    if not (action := ACTIONS.get(name := f"{subject}/{verb}")):
        raise NotFound("The dashboard has no such action.")
    if (back := form.get("back", "")) and not re.fullmatch(r"/(?!/)[a-z/]*(?:\?[^#]*)?(?:#[\w-]*)?", back):
        raise InvalidInput("`back` must be a page of the dashboard.")
    result = action.run(memory, id, form)
    id = result.id if isinstance(result, Memory) else id
    if verb == "forget":
        return visit.url("/playbook", done=name)
    if not back:
        return visit.url(f"/{subject}", id, done=name)
    parts = urlsplit(back)
    return visit.url(parts.path, **dict(parse_qsl(parts.query), done=name, about=id)) + f"#{parts.fragment}"
