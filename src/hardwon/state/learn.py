"""Keeps what each session showed of capabilities and struggles."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import Json
from hardwon.runtime.learning_run import LearnerTally, LearningRun, keep_latest
from hardwon.state import efforts, notice, struggles, trials
from hardwon.state.efforts import CHECKS, Effort
from hardwon.state.queries import StateQueries
from hardwon.state.struggles import Setback
from hardwon.state.trials import Trials

_MAX_UNENDED = 50  # pieces of work. An older one has been given up


@dataclass
class Tally(LearnerTally):
    unended: dict[str, Setback] = field(default_factory=dict)  # by work. What a subagent takes up is the same work
    passes: dict[str, float] = field(default_factory=dict)  # the latest of each kind of check
    won: dict[str, Json] = field(default_factory=dict)
    tried: Trials = field(default_factory=Trials)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        gated = StateQueries(run.store).gated(session, self.tried.turn_began)
        for event in events:
            self.tried.follow_turns(run.store, event, gated)
            if event["kind"] == "tool":
                self._add_call(run, efforts.effort(event))

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        # A session that is still at it is not stuck, but a pass counts at once.
        tried, stuck = deepcopy(self.tried), list(self.unended.values()) if ended else []
        for setback in stuck:
            tried.count_recovery(setback, worked=False)
        tried.end_turn(run.store, StateQueries(run.store).gated(session, tried.turn_began))
        run.keep(session, trials.KIND, tried.by_model)
        run.keep(session, notice.STRUGGLE, self.won)
        run.keep(session, struggles.CHECKED, struggles.checked(run.store, self.passes, stuck, session["branch"]))

    def _add_call(self, run: LearningRun, one: Effort) -> None:
        event, is_retry = one.event, one.failed and one.work in self.unended
        if one.failed:
            first = Setback(work=one.work, capability=one.capability, first=event, last=event, times=[])
            setback = self.unended.setdefault(one.work, first)
            setback["last"] = event
            setback["times"].append(event["at"])
            for given_up in keep_latest(self.unended, _MAX_UNENDED, but=CHECKS):
                self.tried.count_recovery(given_up, worked=False)
        elif event["status"] == "ok":
            self.passes |= {one.work: event["at"]} if one.work in CHECKS else {}
            for work in [work for work, old in self.unended.items() if efforts.clears(one, old["first"], work)]:
                setback, is_retry = self.unended.pop(work), True
                self.tried.count_recovery(setback, worked=True)
                self.won |= struggles.won(run.store, setback, event)
        # A retry is no new trial: one stubborn fault would count as many.
        if one.capability and (one.failed or event["status"] == "ok") and not is_retry:
            self.tried.count(one.capability, event, worked=not one.failed)
