"""The last learner: acts on typed feedback, then gives the project's rules their gates."""

from collections.abc import Sequence

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.gates import arming, typed
from hardwon.runtime.learning_run import LearningRun


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    if not session["parent"]:
        typed.take(run.store, events, run.now)


def from_project(run: LearningRun) -> None:
    arming.keep_up(run.store, run.now)
    arming.regrade(run.store, run.project)
