"""The last learner: acts on typed feedback, then gives the project's rules their gates."""

from collections.abc import Sequence

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.gates import arming, typed
from hardwon.runtime.learning_run import LearningRun


def from_session(study: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    if not session["parent"]:
        typed.take(study.store, events, study.now)


def from_project(study: LearningRun) -> None:
    arming.keep_up(study.store, study.now)
    arming.regrade(study.store, study.project)
