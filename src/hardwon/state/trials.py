"""The trials of each capability that one session holds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json, digest
from hardwon.state import efforts
from hardwon.state.efforts import Effort, Setback

KIND = "trials"  # of finding
RECOVERY, RULES = "error recovery", "following rules"
CAPABILITIES = (
    efforts.EDITING,
    efforts.TESTING,
    efforts.BUILDING,
    efforts.VERSIONING,
    efforts.NAVIGATION,
    efforts.DEPENDENCIES,
    RECOVERY,
    RULES,
)


class Trial(NamedTuple):
    capability: str
    event: EventRow
    worked: bool


def of_session(
    events: Sequence[EventRow],
    calls: Sequence[Effort],
    setbacks: Sequence[Setback],
    gated: Sequence[float],
    *,
    ended: bool,
) -> list[Trial]:
    """`gated` holds the times at which a gate warned of a call or blocked one."""
    # A retry is no new trial: one stubborn fault would count as many.
    retries = {one.event["id"] for setback in setbacks for one in (*setback.failures[1:], setback.success) if one}
    found = [
        Trial(one.capability, one.event, not one.failed)
        for one in calls
        if one.capability and (one.failed or one.event["status"] == "ok") and one.event["id"] not in retries
    ]
    # A command that was given up for another is not a failure to recover, so only work with one way to succeed counts.
    found += [
        Trial(RECOVERY, setback.failures[-1].event, bool(setback.success))
        for setback in setbacks
        if setback.failures[0].capability not in ("", efforts.NAVIGATION) and (ended or setback.success)
    ]
    return [*found, *_turns(events, gated)]


def tally(trials: Sequence[Trial], agent: str) -> dict[str, Json]:
    """For each model of the session, by capability: how many worked, of how many, and the latest that did not."""
    found: dict[str, Json] = {}
    for capability, event, worked in sorted(trials, key=lambda trial: trial.event["at"]):
        one = found.setdefault(digest(event["model"]), {"agent": agent, "model": event["model"], "counts": {}})
        good, tried, failure = one["counts"].get(capability, (0, 0, ""))
        one["counts"][capability], one["at"] = (
            [good + worked, tried + 1, failure if worked else event["id"]],
            event["at"],
        )
    return found


def _turns(events: Sequence[EventRow], gated: Sequence[float]) -> Iterator[Trial]:
    """A turn with tool calls keeps to the rules if no person, hook or gate objected to any of them."""
    turns: list[tuple[float, list[EventRow]]] = [(0, [])]
    for event in events:
        if event["kind"] in ("prompt", "request") and not event["subagent"]:
            turns.append((event["at"], []))
        elif event["kind"] == "tool":
            turns[-1][1].append(event)
    for (start, calls), (end, _) in zip(turns, [*turns[1:], (float("inf"), [])], strict=True):
        objected = [call for call in calls if call["status"] == "rejected"]
        objected += [
            next((call for call in calls if call["at"] >= at), calls[-1]) for at in gated if calls and start <= at < end
        ]
        if calls:
            yield Trial(RULES, (objected or calls)[-1], not objected)
