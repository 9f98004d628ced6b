"""Decides what is really left of a to-do list. Agents often do the work and never tick it off."""

from collections.abc import Sequence
from itertools import pairwise

from hardwon.capture.row_types import EventRow
from hardwon.shell.chores import chore
from hardwon.shell.steps import steps
from hardwon.tasks.records import UNFINISHED_STATES
from hardwon.tasks.todos import Items
from hardwon.text.terms import term_set

# Edits and commands since the list was last touched, past which it no longer describes the work.
_OUTRUN = 12
_PROMPTS_TO_MOVE_ON = 3


def still_open(items: Items, since: Sequence[EventRow]) -> list[str]:
    """The keys of the unfinished items. `since` holds the session's events after the last change to the list."""
    left = [key for key, item in items.items() if item.state in UNFINISHED_STATES]
    if _other_work(since) >= _PROMPTS_TO_MOVE_ON:
        return []
    work = [event for event in _finished_turns(since) if _is_work(event)]
    if len(work) >= _OUTRUN:
        return []
    if not work or work[-1]["status"] in ("failed", "rejected"):
        return left
    # It worked and then signed off: on the item in hand, or on the last one if the work is what that names.
    is_last_done = len(left) == 1 and not term_set(items[left[0]].title).isdisjoint(_subjects(work))
    return [] if is_last_done else [key for key in left if items[key].state != "active"]


def _other_work(events: Sequence[EventRow]) -> int:
    """How many new prompts led to edits. A question in between does not put the list aside."""
    kinds = [event["action"] or event["kind"] for event in events if event["action"] == "edit" or _is_typed(event)]
    return sum(pair == ("prompt", "edit") for pair in pairwise(kinds))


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


def _finished_turns(events: Sequence[EventRow]) -> Sequence[EventRow]:
    """Up to the last reply that ended a turn. Work that was cut short proves nothing."""
    end, next_kind = 0, "prompt"
    for position in reversed(range(len(events))):
        if not events[position]["subagent"]:
            if events[position]["kind"] == "reply" and next_kind in ("prompt", "request"):
                end = position
                break
            next_kind = events[position]["kind"]
    return events[:end]
