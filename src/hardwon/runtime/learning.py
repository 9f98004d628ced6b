"""Offers each session that has changed to every learner, the oldest first. The store records how far it got."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from hardwon import wiring
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.capture.tally_queries import TallyQueries
from hardwon.core.config import Config
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.runtime.learning_run import LearningRun
from hardwon.runtime.study import TALLIES_LAST, attempt, study
from hardwon.store import Store

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

_SESSIONS_A_PASS = 200
_POLL_SECONDS = 0.2


def learn(
    store: Store,
    config: Config,
    now: float,
    embedder: Callable[[], "Embedder"],
    *,
    wait: bool = True,
    stop: Callable[[], bool] = lambda: False,
) -> int:
    """Returns how many sessions were studied. Without `wait`, it leaves the work to a process already at it."""
    studied, taken = 0, set[str]()
    if not SessionQueries(store).unlearned(now, 1):
        return 0
    with locked(Home(config.home).learning_lock, wait=wait) as ours:
        while ours:
            if waiting := SessionQueries(store).unlearned(now, _SESSIONS_A_PASS, but=taken):
                project = _next_project(store, waiting)
                with store.exclusive(f"learning {project}") as claimed, store.within(project, and_global=True):
                    if claimed:
                        studied += _study(LearningRun(store, config, project, now, embedder), stop)
                    else:
                        taken.add(project)
            elif taken and wait:  # other machines are at all that is left
                time.sleep(_POLL_SECONDS)
                taken.clear()
            else:
                break
            if stop():
                break
    return studied


def _study(run: LearningRun, stop: Callable[[], bool]) -> int:
    """The sessions are looked up again here, since another machine may have learned from them by now."""
    store, done = run.store, []
    for session in SessionQueries(store).unlearned(run.now, _SESSIONS_A_PASS, project=run.project):
        ended = not is_running(session, run.now)
        study(run, session, ended=ended)
        done.append(session | {"closed": int(ended)})
        if stop():
            break
    for learner in map(load, wiring.LEARNERS) if done else ():
        if step := getattr(learner, "from_project", None):
            attempt(run.config, step, run)
    with store.transaction():
        SessionQueries(store).mark_learned(done)
        TallyQueries(store).finish([session["id"] for session in done])
        TallyQueries(store).drop(before=run.now - TALLIES_LAST)
    return len(done)


def _next_project(store: Store, waiting: list[SessionRow]) -> str:
    """One with a struggle that ended in success goes first. Its sessions keep their order, which learners need."""
    projects: dict[str, str] = {row["id"]: row["project"] for row in waiting}
    hardest = EventQueries(store).hardest_won(list(projects)) if len(set(projects.values())) > 1 else None
    return projects[hardest or waiting[0]["id"]]
