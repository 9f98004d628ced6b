"""The packets of part of a session, for the cost of that part."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import ToolCall
from hardwon.core.times import iso
from hardwon.state import efforts, loops
from hardwon.state.packets import of_session
from hardwon.state.records import Packet
from hardwon.store import Store
from hardwon.text.plain import one_line

_LOOKED_BACK = 3 * loops.WINDOW  # not every command or edit is a beat


def packets(
    store: Store, session: SessionRow, events: Sequence[EventRow], start: int = 0, stop: int | None = None
) -> list[Packet]:
    """`events` are all of the session's."""
    earlier, wanted = events[:start], events[start:stop]
    leading_up = _leading_up(earlier, {event["subagent"] for event in wanted})
    looping = {event["id"] for event, _ in loops_in([*leading_up, *wanted], EventQueries(store).call)}
    calls_before = [event for event in earlier if event["kind"] == "tool"]
    return [
        Packet(
            event=one.event["id"],
            session=session["native_id"],
            agent=session["agent"],
            subagent=one.event["subagent"] or None,
            at=iso(one.event["at"]),
            tool=one.event["tool"],
            text=one_line(one.event["text"], 200),
            status=one.event["status"],
            **signals._asdict(),
        )
        for one, signals in of_session(efforts.efforts(wanted), looping, calls_before)
    ]


def loops_in(
    events: Sequence[EventRow], load: Callable[[EventRow], ToolCall | None]
) -> Iterator[tuple[EventRow, loops.Loop]]:
    """Each stored call of one session that closed a loop, or went round one again, as the hook would have found."""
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


def _leading_up(events: Sequence[EventRow], agents: set[str]) -> list[EventRow]:
    """Those that the loop detector may still look back on."""
    latest: dict[str, deque[EventRow]] = defaultdict(lambda: deque(maxlen=_LOOKED_BACK))
    for event in events:
        if event["kind"] == "prompt" or event["action"] in ("shell", "edit") or event["status"] == "failed":
            latest[event["subagent"]].append(event)
    return [event for agent in agents for event in latest[agent]]
