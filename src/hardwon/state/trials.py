"""The trials of each capability that one session holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.capture.event_queries import EventQueries, position
from hardwon.capture.row_types import EventRow
from hardwon.core.model import Json, digest
from hardwon.state import efforts
from hardwon.state.struggles import Setback
from hardwon.store import Store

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


@dataclass
class Trials:
    # By capability: how many worked, of how many, and the latest that did not.
    by_model: dict[str, Json] = field(default_factory=dict)
    failed_at: dict[str, float] = field(default_factory=dict)  # when that latest was
    turn_began: float = 0
    last_call: EventRow | None = None  # of this turn, as is the next
    last_rejected: EventRow | None = None

    def count(self, capability: str, event: EventRow, *, worked: bool) -> None:
        key, at = digest(event["model"]), event["at"]
        one = self.by_model.setdefault(key, {"agent": event["agent"], "model": event["model"], "counts": {}, "at": at})
        good, tried, failure = one["counts"].get(capability, (0, 0, ""))
        if not worked and at >= self.failed_at.get(key + capability, at):
            failure, self.failed_at[key + capability] = event["id"], at
        one["counts"][capability], one["at"] = [good + worked, tried + 1, failure], max(one["at"], at)

    def count_recovery(self, setback: Setback, *, worked: bool) -> None:
        """To give a command up for another is no failure to recover, so only work with one way to succeed counts."""
        if setback["capability"] not in ("", efforts.NAVIGATION):
            self.count(RECOVERY, setback["last"], worked=worked)

    def follow_turns(self, store: Store, event: EventRow, gated: Sequence[float]) -> None:
        """`gated` holds the times at which a gate warned of a call or blocked one."""
        if event["kind"] in ("prompt", "request") and not event["subagent"]:
            self.end_turn(store, [at for at in gated if self.turn_began <= at < event["at"]])
            self.turn_began, self.last_call, self.last_rejected = event["at"], None, None
        elif event["kind"] == "tool":
            self.last_call, self.last_rejected = event, event if event["status"] == "rejected" else self.last_rejected

    def end_turn(self, store: Store, gated: Sequence[float]) -> None:
        """A turn with tool calls keeps to the rules if no person, hook or gate objected to any of them."""
        if last := self.last_call:
            objected = self.last_rejected
            if gated:
                later = EventQueries(store).between(last["session"], (max(gated), 0), position(last))
                objected = next((event for event in later if event["kind"] == "tool"), last)
            self.count(RULES, objected or last, worked=not objected)
