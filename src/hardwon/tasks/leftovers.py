"""Decides what is really left of a to-do list. Agents often do the work and never tick it off."""

from collections.abc import Sequence

from hardwon.capture.row_types import EventRow
from hardwon.tasks.records import UNFINISHED_STATES
from hardwon.tasks.todos import Items

# Edits and commands since the list was last touched, past which it no longer describes the work.
_OUTRUN = 12
_PROMPTS_TO_MOVE_ON = 3


def still_open(items: Items, since: Sequence[EventRow]) -> list[str]:
    """The keys of the unfinished items. `since` holds the session's events after the last change to the list."""
    left = [key for key, item in items.items() if item.state in UNFINISHED_STATES]
    own = [event for event in since if not event["subagent"]]
    if sum(event["kind"] == "prompt" for event in own) >= _PROMPTS_TO_MOVE_ON:
        return []
    work = [event for event in _finished_turns(since) if event["action"] in ("edit", "shell")]
    if len(work) >= _OUTRUN:
        return []
    if work and work[-1]["status"] not in ("failed", "rejected"):
        # It worked and then signed off: on the item in hand, or on the only one that there was left.
        return [key for key in left if items[key].state != "active" and len(left) > 1]
    return left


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
