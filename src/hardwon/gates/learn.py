"""The last learner: acts on typed feedback, then gives the project's rules their gates."""

from collections.abc import Sequence

from hardwon.gates import arming, typed
from hardwon.runtime.learning_run import LearningRun
from hardwon.store.database import Row


def from_session(study: LearningRun, session: Row, events: Sequence[Row], *, ended: bool) -> None:
    if not session["parent"]:
        typed.take(study.store, events, study.now)


def from_project(study: LearningRun) -> None:
    arming.keep_up(study.store, study.now)
    arming.regrade(study.store, study.project)
