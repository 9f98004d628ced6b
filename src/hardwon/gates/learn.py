"""The last learner: acts on typed feedback, then gives the project's rules their gates."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.gates import arming, typed
from hardwon.runtime.learning_run import EVERYTHING, LearnerTally, LearningRun


@dataclass
class Tally(LearnerTally):
    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        if not session["parent"]:
            typed.take(run.store, events, run.now)


def from_project(run: LearningRun) -> None:
    arming.keep_up(run.store, run.now)
    if run.has_changed(EVERYTHING):  # it counts all of the project's calls
        arming.regrade(run.store, run.project)
