"""Runs the loop detector over stored events, as the hook would have at the time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hardwon.core.model import ToolCall
from hardwon.state import loops
from hardwon.store.database import Row


def loops_in(events: Sequence[Row], load: Callable[[Row], ToolCall | None]) -> Iterator[tuple[Row, loops.Loop]]:
    """Each call of one session that closed a loop, or went round one again."""
    trails: dict[str, list[loops.Beat]] = defaultdict(list)  # subagents work side by side
    for event in events:
        trail, failed = trails[event["subagent"]], event["status"] == "failed"
        if event["kind"] == "prompt":
            trail.append(loops.Beat(loops.ASKED, event["at"]))
        elif event["kind"] == "tool":
            call = load(event) if failed or event["action"] == "edit" else None
            call = call or ToolCall(event["tool"], event["action"], status=event["status"])
            if beat := loops.beat(call, event["text"], event["error"] if failed else None, event["at"]):
                trail.append(beat)
                if loop := loops.detect(trail):
                    yield event, loop
