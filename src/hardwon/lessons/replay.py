"""Matches triggers against recorded events, as the hook would have at the time."""

from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries, bare_call
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import is_own
from hardwon.memories.triggers import Matcher, window
from hardwon.store import Store
from hardwon.store.queries import lines


class Scene(NamedTuple):
    """A prompt or a call."""

    event: EventRow
    error: str  # the output, if the call failed

    def matches(self, matcher: Matcher) -> set[str]:
        event = self.event
        if event["kind"] == "prompt":
            return matcher.in_text(event["text"])
        found = matcher.in_call(event["tool"], event["action"], event["text"], lines(event["files"]))
        return found | matcher.in_text(self.error) if self.error else found


def scene(store: Store, event: EventRow) -> Scene | None:
    """None for an event on which no trigger fires."""
    if event["kind"] not in ("prompt", "tool") or is_own(bare_call(event)):
        return None
    call = EventQueries(store).call(event) if event["status"] == "failed" else None
    return Scene(event, window(call.output) if call else "")
