"""The packet of each tool call: classifications of what the agent was seen to do. docs/interfaces.md has formulas."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

from hardwon.capture.event_queries import EventQueries, bare_call
from hardwon.capture.row_types import EventRow
from hardwon.core.times import iso
from hardwon.state import loops
from hardwon.state.efforts import BUILDING, NAVIGATION, TESTING, Effort, clears, efforts
from hardwon.state.records import Packet
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.failures import signature
from hardwon.text.plain import one_line

STATES = ("looping", "struggling", "setback", "recovering", "overloaded", "tiring", "steady")

_WINDOW = 12  # calls
_STANCE_WINDOW = 5
_FADE = 0.8  # for each later call
_REPEATED, _OVERCOME = 1.5, 0.25  # weights of a failure
_LONGEST_PAUSE = 300  # seconds that count as work
_HALF_ENERGY = 4 * 3600
_LOOKED_BACK = 3 * loops.WINDOW  # not every command or edit is a beat


def of_session(store: Store, events: Sequence[EventRow], start: int = 0, stop: int | None = None) -> list[Packet]:
    """Those of a part of the session's events, for the cost of that part. A packet depends on no later call."""
    wanted, found = {event["id"] for event in events[start:stop]}, dict[str, Packet]()
    for agent in {event["subagent"] for event in events[start:stop]}:  # subagents work side by side
        own = [event for event in events[:stop] if event["subagent"] == agent]
        found |= {packet.event: packet for packet in _of_agent(store, own, wanted)}
    return [found[event["id"]] for event in events[start:stop] if event["id"] in found]


def _of_agent(store: Store, events: Sequence[EventRow], wanted: Collection[str]) -> Iterator[Packet]:
    beats = [one for one in events if one["action"] in ("shell", "edit") or one["kind"] == "prompt" or one["error"]]
    latest = beats[-_LOOKED_BACK - sum(event["id"] in wanted for event in beats) :]
    looping = {event["id"] for event, _ in loops_in(store, latest)}
    calls = [event for event in events if event["kind"] == "tool"]
    pauses = (min(later["at"] - earlier["at"], _LONGEST_PAUSE) for earlier, later in pairwise(calls))
    for count, (call, seconds) in enumerate(zip(calls, accumulate(pauses, initial=0.0), strict=False), 1):
        if call["id"] in wanted:
            yield _packet(efforts(calls[max(0, count - _WINDOW) : count]), count, seconds, call["id"] in looping)


def loops_in(store: Store, events: Sequence[EventRow]) -> Iterator[tuple[EventRow, loops.Loop]]:
    """Each stored call of one agent that closed a loop, or went round one again, as the hook would have found."""
    trail = []
    for event in events:
        if event["kind"] == "prompt":
            trail.append(loops.Beat(loops.ASKED, event["at"]))
        elif event["kind"] == "tool":
            failed = event["status"] == "failed"
            call = EventQueries(store).call(event) if failed or event["action"] == "edit" else None
            if beat := loops.beat(call or bare_call(event), event["error"] if failed else None, event["at"]):
                trail.append(beat)
                if loop := loops.detect(trail):
                    yield event, loop


def _packet(window: Sequence[Effort], calls: int, seconds: float, looping: bool) -> Packet:
    """`calls` and `seconds` are the length of the session so far."""
    last, failed = window[-1], [index for index, one in enumerate(window) if one.failed]
    mended = {index: _mended_at(window, index) for index in failed}
    unmended = {window[index].work for index in failed if not mended[index]}
    files = {file for one in window for file in lines(one.event["files"])}
    retries = sum(
        any(window[n].work == one.work for n in failed if n < index and index <= (mended[n] or index))
        for index, one in enumerate(window)
    )
    streak = next((age for age, one in enumerate(reversed(window)) if not one.failed), len(window))
    pace = (len(window) - 1) / max((last.event["at"] - window[0].event["at"]) / 60, 1)

    causes = [signature(window[index].event["error"]) for index in failed]
    weight = sum(
        _FADE ** (len(window) - 1 - index)
        * (_REPEATED if cause in causes[:n] else 1)
        * (_OVERCOME if mended[index] else 1)
        for n, (index, cause) in enumerate(zip(failed, causes, strict=True))
    )
    frustration = 1 - math.exp(-weight / 4)
    load = 0.5 * _share(len(files), 8) + 0.25 * _share(len(unmended), 3) + 0.25 * _share(calls, 200)
    energy = (1 - len(failed) / _WINDOW) * 0.5 ** (seconds / _HALF_ENERGY)
    urgency = 0.5 * _share(streak, 4) + 0.3 * _share(retries, 4) + 0.2 * _share(pace, 11)
    # A look that finds its file is too little to be called a recovery.
    recovered = any(at >= len(window) - 3 and window[at].capability != NAVIGATION for at in mended.values() if at)
    set_back = last.failed or (frustration >= 0.25 and not recovered)
    holds = (looping, frustration >= 0.4, set_back, recovered, load >= 0.7, energy < 0.4, True)
    stance = "repairing" if unmended - {NAVIGATION} else _stance(window[-_STANCE_WINDOW:])
    event = last.event
    return Packet(
        event=event["id"],
        session=event["native_id"],
        agent=event["agent"],
        subagent=event["subagent"] or None,
        at=iso(event["at"]),
        tool=event["tool"],
        text=one_line(event["text"], 200),
        status=event["status"],
        load=round(load, 2),
        frustration=round(frustration, 2),
        energy=round(energy, 2),
        urgency=round(urgency, 2),
        stance=stance,
        state=STATES[holds.index(True)],
    )


def _mended_at(window: Sequence[Effort], failure: int) -> int:
    event, work = window[failure].event, window[failure].work
    return next((index for index in range(failure + 1, len(window)) if clears(window[index], event, work)), 0)


def _share(count: float, full: float) -> float:
    return min(1.0, count / full)


def _stance(latest: Sequence[Effort]) -> str:
    stances = [
        "verifying"
        if one.capability in (TESTING, BUILDING)
        else "changing"
        if one.changes
        else "exploring"
        if one.capability == NAVIGATION
        else "operating"
        for one in reversed(latest)
    ]
    return max(stances, key=stances.count)
