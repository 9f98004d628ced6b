"""Runs the loop detector over stored events, as the hook would have at the time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hardwon.capture.row_types import EventRow
from hardwon.core.model import ToolCall
from hardwon.state import loops


def loops_in(
    events: Sequence[EventRow], load: Callable[[EventRow], ToolCall | None]
) -> Iterator[tuple[EventRow, loops.Loop]]:
    """Each call of one session that closed a loop, or went round one again."""
    trails: dict[str, list[loops.Beat]] = defaultdict(list)  # subagents work side by side
    for event in events:
        trail, failed = trails[event["subagent"]], event["status"] == "failed"
        if event["kind"] == "prompt":
            trail.append(loops.Beat(loops.ASKED, event["at"]))
        elif event["kind"] == "tool":
            call = load(event) if failed or event["action"] == "edit" else None
            call = call or ToolCall(event["tool"], event["action"] or "other", status=event["status"] or "unknown")
            if beat := loops.beat(call, event["text"], event["error"] if failed else None, event["at"]):
                trail.append(beat)
                if loop := loops.detect(trail):
                    yield event, loop
