"""Decides what is really left of a to-do list. Agents often do the work and never tick it off."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.capture.row_types import EventRow
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.tasks.records import UNFINISHED_STATES
from hardwon.tasks.todos import Items
from hardwon.text.terms import term_set

# Edits and commands since the list was last touched, past which it no longer describes the work.
_OUTRUN = 12
_PROMPTS_TO_MOVE_ON = 3


@dataclass
class WorkSince:
    """What a session has done since the last change to its list."""

    other_work: int = 0  # new prompts that led to edits. A question in between does not put the list aside
    is_prompted: bool = False
    work: list[EventRow] = field(default_factory=list)
    finished: int = 0  # how much of it lies in turns that ended. Work that was cut short proves nothing
    signed_off: int | None = None  # how much came before the agent's reply, while that is its last word

    def add(self, event: EventRow) -> None:
        if event["action"] == "edit" or _is_typed(event):
            self.other_work += self.is_prompted and event["action"] == "edit"
            self.is_prompted = event["action"] != "edit"
        if not event["subagent"]:
            if event["kind"] in ("prompt", "request") and self.signed_off is not None:
                self.finished = self.signed_off
            self.signed_off = len(self.work) if event["kind"] == "reply" else None
        if len(self.work) < _OUTRUN and _is_work(event):
            self.work.append(event)

    def still_open(self, items: Items) -> list[str]:
        """The keys of the unfinished items."""
        left = [key for key, item in items.items() if item.state in UNFINISHED_STATES]
        work = self.work[: self.finished if self.signed_off is None else self.signed_off]
        if self.other_work >= _PROMPTS_TO_MOVE_ON or len(work) >= _OUTRUN:
            return []
        if not work or work[-1]["status"] in ("failed", "rejected"):
            return left
        # It worked and then signed off: on the item in hand, or on the last one if the work is what that names.
        is_last_done = len(left) == 1 and not term_set(items[left[0]].title).isdisjoint(_subjects(work))
        return [] if is_last_done else [key for key in left if items[key].state != "active"]


def _is_typed(event: EventRow) -> bool:
    return event["kind"] == "prompt" and not event["subagent"]


def _is_work(event: EventRow) -> bool:
    if event["action"] == "shell":
        return not all(step.only_looks or step.piped for step in steps(event["text"]))
    return event["action"] == "edit"


def _subjects(work: Sequence[EventRow]) -> frozenset[int]:
    """The edited files, the programs that ran, and what those are for. A commit's message tells of earlier work."""
    ran = [step for event in work if event["action"] == "shell" for step in steps(event["text"])]
    named = [word for step in ran for word in step.core.split()[:2]]
    named += [f"{known.purpose} verify" for step in ran if (known := chore(step))]
    return term_set(" ".join([*named, *(event["files"] for event in work)]))
